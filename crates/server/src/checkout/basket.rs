//! Browsing, and the basket that turns several products into one order.

use anyhow::Result;
use serde_json::{Value, json};
use webnav_cards::form;
use webnav_protocol::{Card, Line, Pair, Speaker};

use super::{calling, forms, waiting};
use crate::button::ButtonCommand;
use crate::conversation::Turn;
use crate::conversation::tallies::Tally;
use crate::shop::confirmation::Confirmation;
use crate::shop::gate::Verdict;
use crate::shop::{CREATE_ORDER, LIST_PRODUCTS, Priced, Tool};

const PAGE: usize = 12;
const MAX_LINES: usize = 50;
const MAX_QUANTITY: u32 = 999;

/// Shows a page of the products as this shopper may see them.
pub async fn browse(turn: &mut Turn, from: usize, pressed: u32) -> Result<()> {
    let mut asked = calling::ask(turn, turn.visit.caller.asker, LIST_PRODUCTS, json!({}));
    let mut verdict = asked.verdict(turn).await?;
    if let Some(Verdict::Answered(answer)) = &mut verdict
        && answer.result.ok
        && answer.result.display.is_none()
        && let Some(all) = answer.listings.take().filter(|all| !all.is_empty())
    {
        let page = all.iter().skip(from).take(PAGE);
        let mut card = turn.shop.carousel(turn.lang, page.clone());
        if from.saturating_add(PAGE) < all.len() {
            card.buttons.push(
                ButtonCommand::Browse { from: from + PAGE }.button(turn.strings().get("chat.more_products")),
            );
        }
        answer.card = Some(card);
        // The model is told the page on screen, never the whole list.
        let skus: Vec<_> = page.map(|listing| &listing.sku).collect();
        (answer.result.data, answer.result.text) =
            (json!({ "skus_in_the_order_shown": skus }), String::new());
        turn.take_button(pressed, &ButtonCommand::Browse { from }).await?;
    }
    calling::show_pressed(turn, asked, verdict).await
}

pub async fn add(turn: &mut Turn, sku: &str, pressed: u32) -> Result<()> {
    if turn.shop.tools.basket_order.is_none() {
        let values = [("sku", sku), ("items/0/sku", sku), ("quantity", "1"), ("items/0/quantity", "1")];
        let values = values.map(|(name, value)| Pair { name: name.to_owned(), value: value.to_owned() });
        return forms::open(turn, CREATE_ORDER, values.into()).await;
    }
    add_from_card(turn, sku, 1, pressed).await
}

/// Adds what a message asked for, and shows the basket. The button goes, so that nothing is added twice.
pub async fn add_all(turn: &mut Turn, items: &[(String, u32)], pressed: u32) -> Result<()> {
    if !turn.take_button(pressed, &ButtonCommand::AddAll { items: items.to_vec() }).await? {
        return Ok(());
    }
    for (sku, quantity) in items {
        add_from_card(turn, sku, *quantity, pressed).await?;
    }
    open(turn).await
}

async fn add_from_card(turn: &mut Turn, sku: &str, quantity: u32, pressed: u32) -> Result<()> {
    let basket = &turn.memory().basket;
    if basket.iter().all(|item| item.sku != sku) {
        if basket.len() >= MAX_LINES {
            turn.say(Speaker::Notice, "chat.basket_full");
            return Ok(());
        }
        let Some(item) = shown_product(turn, sku, pressed).await? else { return Ok(()) };
        turn.memory_mut().basket.push(item);
    }
    change_quantity(turn, sku, quantity.cast_signed(), Vec::new()).await
}

/// The product as the pressed card shows it. The catalogue's price is used only where it is the one shown,
/// since a shop may have other prices for a signed-in shopper.
async fn shown_product(turn: &Turn, sku: &str, pressed: u32) -> Result<Option<Priced>> {
    let action = ButtonCommand::Add { sku: sku.to_owned() }.encode();
    let products = turn.entry(pressed).await?.and_then(|entry| entry.card).map(|card| card.products);
    let shown = products
        .into_iter()
        .flatten()
        .find(|product| product.button.iter().any(|button| button.action == action));
    let Some(shown) = shown else { return Ok(None) };
    let catalogue = turn.shop.catalogue().await;
    let listing = catalogue.as_ref().and_then(|catalogue| catalogue.find(sku));
    let same_price = |listing: &&_| {
        turn.shop.with_card_context(turn.lang, |context| context.product(listing)).price == shown.price
    };
    Ok(Some(match listing.filter(same_price) {
        Some(listing) => Priced::new(listing, 0, &turn.site.settings.currency),
        None => Priced {
            sku: sku.to_owned(),
            name: shown.name,
            image: shown.image,
            price_text: shown.price,
            ..Priced::default()
        },
    }))
}

pub async fn change_quantity(turn: &mut Turn, sku: &str, change: i32, values: Vec<Pair>) -> Result<()> {
    if change > 0 && turn.memory().basket.iter().any(|item| item.sku == sku) {
        turn.count(Tally::CartAddition);
    }
    turn.memory_mut().basket.retain_mut(|item| {
        if item.sku == sku {
            item.quantity = item.quantity.saturating_add_signed(change).min(MAX_QUANTITY);
        }
        item.quantity > 0
    });
    // "Add to basket" is pressed on another card, and brings none of the basket's values.
    if !values.is_empty() {
        turn.memory_mut().basket_values = values;
    }
    if waiting::withdraw_orders(turn).await? {
        turn.say(Speaker::Notice, "chat.basket_changed");
    }
    redraw(turn, &[]).await
}

/// Moves the basket's card to the end of the transcript.
pub async fn open(turn: &mut Turn) -> Result<()> {
    if turn.memory().basket.is_empty() {
        turn.say(Speaker::Assistant, "chat.basket_empty");
        return browse(turn, 0, 0).await;
    }
    hide(turn).await?;
    if let Some(card) = card(turn, &[]) {
        turn.memory_mut().basket_entry = turn.add_card(card);
    }
    Ok(())
}

pub async fn check_out(turn: &mut Turn, values: Vec<Pair>) -> Result<()> {
    let memory = turn.memory();
    let is_on_screen = memory.basket_entry > 0 && !memory.basket.is_empty();
    let (true, Some(tool)) = (is_on_screen, turn.shop.tools.basket_order.clone()) else { return Ok(()) };
    // Even if this review goes no further, the earlier one's address is no longer what the shopper wants.
    waiting::withdraw_orders(turn).await?;
    turn.memory_mut().basket_values = values;
    let memory = turn.memory();
    let mut arguments = match form::arguments(&without_items(&tool), &memory.basket_values, turn.strings()) {
        Ok(arguments) => arguments,
        Err(errors) => return redraw(turn, &errors).await,
    };
    arguments["items"] =
        memory.basket.iter().map(|item| json!({ "sku": item.sku, "quantity": item.quantity })).collect();
    let mut asked = calling::ask(turn, turn.visit.caller.asker, tool.name(), arguments);
    let verdict = asked.verdict(turn).await?;
    if calling::needs_mending(verdict.as_ref()) {
        redraw(turn, &[]).await?;
    } else {
        hide(turn).await?;
    }
    calling::show_pressed(turn, asked, verdict).await
}

pub(super) async fn remove_ordered(turn: &mut Turn, write: &Confirmation) -> Result<()> {
    let ordered = if write.tool == CREATE_ORDER { write.arguments["items"].as_array() } else { None };
    turn.memory_mut().basket.retain_mut(|item| {
        for line in ordered.into_iter().flatten().filter(|line| line["sku"] == *item.sku) {
            let quantity = line["quantity"].as_u64().and_then(|quantity| quantity.try_into().ok());
            item.quantity = item.quantity.saturating_sub(quantity.unwrap_or(u32::MAX));
        }
        item.quantity > 0
    });
    if ordered.is_some() && turn.memory().basket.is_empty() {
        turn.memory_mut().basket_values.clear();
    }
    redraw(turn, &[]).await
}

/// Gives the basket the names and prices that an order's card is about to show, so that the two agree.
pub(super) async fn take_prices(turn: &mut Turn, quote: &[Priced]) -> Result<()> {
    let mut has_changed = false;
    for item in &mut turn.memory_mut().basket {
        if let Some(quoted) = quote.iter().find(|quoted| quoted.sku == item.sku) {
            let quoted = Priced { quantity: item.quantity, ..quoted.clone() };
            has_changed |= *item != quoted;
            *item = quoted;
        }
    }
    if has_changed { redraw(turn, &[]).await } else { Ok(()) }
}

/// Updates the basket's card where it stands.
async fn redraw(turn: &mut Turn, errors: &[Pair]) -> Result<()> {
    if let Some(entry) = turn.entry(turn.memory().basket_entry).await? {
        let card = card(turn, errors);
        turn.replace_card(entry, card);
    }
    Ok(())
}

async fn hide(turn: &mut Turn) -> Result<()> {
    let shown = std::mem::take(&mut turn.memory_mut().basket_entry);
    if let Some(entry) = turn.entry(shown).await? {
        turn.replace_card(entry, None);
    }
    Ok(())
}

fn card(turn: &Turn, errors: &[Pair]) -> Option<Card> {
    let (memory, strings) = (turn.memory(), turn.strings());
    let tool = turn.shop.tools.basket_order.as_ref()?;
    if memory.basket.is_empty() {
        return None;
    }
    let line = |item: &Priced| {
        let step = |change, key| {
            Some(
                ButtonCommand::Quantity { sku: item.sku.clone(), change }
                    .button(&strings.fill(key, &[("name", &item.name)])),
            )
        };
        Line { less: step(-1, "chat.one_fewer"), more: step(1, "chat.one_more"), ..item.line(strings) }
    };
    Some(Card {
        title: strings.get("chat.basket").to_owned(),
        lines: memory.basket.iter().map(line).collect(),
        total: Priced::total(&memory.basket, strings),
        buttons: vec![ButtonCommand::Checkout.primary(strings.get("chat.review_order"))],
        // The card moves to a new entry when it is opened, and the widget keeps what was typed under this key.
        form_key: "basket".to_owned(),
        ..forms::fields(tool, &without_items(tool), &memory.basket_values, errors, strings)
    })
}

/// The order's other arguments, such as the address.
fn without_items(tool: &Tool) -> Value {
    let mut schema = tool.spec.input_schema.clone();
    if let Some(Value::Object(members)) = schema.get_mut("properties") {
        members.shift_remove("items");
    }
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|name| name != "items");
    }
    schema
}
