//! Guided mode: typed text is searched for in the products, the help pages and the tools' titles, and
//! whatever matches is offered. It runs no tool by itself and never pretends to understand.

use anyhow::Result;
use webnav_cards::strings::Strings;
use webnav_cards::{Listing, markdown};
use webnav_protocol::{Card, Entry, Mark, Pair, Speaker};
use webnav_search::{Role, weightiest_role};

use super::own_tools::{numbered, source_button};
use super::retrieval::{self, Found, NO_TYPO};
use super::{intents, unanswered};
use crate::base::clock;
use crate::conversation::{Turn, note, paragraph, tool_button};
use crate::help::{Excerpt, Help, HelpIndexes};
use crate::inbox::{self, contact_form};
use crate::shop::confirmations::{self, Stage};
use crate::shop::{Catalogue, Shop, Tool};

const PRODUCTS_SHOWN: usize = 10;
const TOOLS_SHOWN: usize = 3;

/// All that a message gets.
#[derive(Default)]
struct Offer<'a> {
    products: Vec<&'a Listing>,
    excerpt: Option<&'a Excerpt>,
    tools: Vec<&'a Tool>,
    order_id: Option<&'a str>,
    /// What is offered, if anything, is only the closest there is.
    is_unanswered: bool,
}

pub(super) async fn answer(turn: &mut Turn, help: &HelpIndexes, text: &str) -> Result<()> {
    if inbox::asks_for_person(text) {
        return contact_form::press(turn).await;
    }
    let shop = turn.shop.clone();
    let strings = shop.site.strings(turn.lang);
    let catalogue = shop.catalogue().await;
    let help = help.of(&turn.site).await?;
    let offer = choose(&shop, catalogue.as_deref(), &help, text, strings);
    let has_match = !offer.products.is_empty() || offer.excerpt.is_some();
    if !has_match && offer.tools.is_empty() && awaits_confirmation(turn).await? {
        turn.say(Speaker::Assistant, "chat.press_confirm");
        return Ok(());
    }
    if let Some(code) = shop.outage()
        && (offer.is_unanswered || !offer.products.is_empty())
    {
        let sentence = strings.fill("chat.shop_unreachable", &[("code", &code)]);
        turn.add(Entry { text: paragraph(&sentence), ..Entry::default() }, &[]);
        if offer.is_unanswered {
            return Ok(());
        }
    }
    if offer.is_unanswered {
        unanswered::record(turn, text);
    }
    if !has_match && (offer.is_unanswered || offer.tools.is_empty()) {
        turn.say(
            Speaker::Assistant,
            if offer.is_unanswered { "chat.found_nothing" } else { "chat.ask_for_words" },
        );
    } else {
        show(turn, offer, strings);
    }
    Ok(())
}

fn choose<'a>(
    shop: &'a Shop,
    catalogue: Option<&'a Catalogue>,
    help: &'a Help,
    text: &'a str,
    strings: Strings,
) -> Offer<'a> {
    let is_sku = |id: &str| catalogue.is_some_and(|it| it.search(id, 1).iter().any(|(_, hit)| hit.exact_key));
    let order_id = intents::order_id_in(text).filter(|id| !is_sku(id));
    let words = order_id.map_or_else(|| text.to_owned(), |id| text.replace(id, " "));
    let role = weightiest_role(&words);
    let says_more = role == Role::Meaningful;

    let mut tools = intents::order_tools(shop, &words);
    let is_about_an_order = !tools.is_empty();
    let by_title = intents::tools_by_title(shop, &words, strings);
    if order_id.is_some() && !is_about_an_order && !says_more {
        tools.extend(shop.tools.enabled().map(AsRef::as_ref).filter(|tool| takes_order_id(tool)));
    } else if is_about_an_order {
        tools.extend(by_title.into_iter().filter(|tool| !tool.is_known()));
    } else {
        tools = by_title;
    }
    if let Some(tool) = intents::shopping_tool(shop, &words).filter(|_| !is_about_an_order) {
        return Offer { tools: vec![tool], ..Offer::default() };
    }
    tools.truncate(TOOLS_SHOWN);
    if !tools.is_empty() && (!says_more || (order_id.is_some() && is_about_an_order)) {
        return Offer { tools, order_id, ..Offer::default() };
    }

    let products = catalogue.map_or_else(Found::nothing, |it| retrieval::products(it, text, PRODUCTS_SHOWN));
    let mut excerpts = retrieval::excerpts(help, text, 1);
    // One word somewhere in a passage's text makes it no near miss.
    if !excerpts.is_good()
        && !excerpts.matches.iter().any(|excerpt| intents::is_named(&excerpt.heading, text))
    {
        excerpts = Found::nothing();
    }
    let is_good = products.is_good() || excerpts.is_good();
    if !is_good && tools.is_empty() && says_more {
        tools = intents::tools_by_description(shop, &words, strings);
    }
    if !is_good && !tools.is_empty() {
        return Offer { tools, order_id, ..Offer::default() };
    }
    // "Return my jacket" is no wish to see jackets.
    let shows_products = !is_about_an_order && are_meant(&products, &excerpts, text);
    let shows_excerpt = excerpts.is_good() == is_good && (!shows_products || products.leaves_clauses);
    Offer {
        excerpt: excerpts.matches.first().copied().filter(|_| shows_excerpt),
        products: if shows_products { products.matches } else { Vec::new() },
        tools,
        order_id,
        is_unanswered: !is_good && role != Role::Filler,
    }
}

/// Of equal matches a name wins: "a jacket" is the product, and "what size" is the size guide.
fn are_meant(products: &Found<&Listing>, excerpts: &Found<&Excerpt>, text: &str) -> bool {
    let is_named = products.matches.first().is_some_and(|listing| intents::is_named(&listing.name, text));
    let is_heading =
        || excerpts.matches.first().is_some_and(|excerpt| intents::is_named(&excerpt.heading, text));
    products.coverage >= excerpts.coverage * NO_TYPO
        && (is_named || (products.is_good() && (products.coverage > excerpts.coverage || !is_heading())))
}

fn takes_order_id(tool: &Tool) -> bool {
    tool.spec.input_schema["properties"].get("order_id").is_some()
}

fn show(turn: &mut Turn, offer: Offer, strings: Strings) {
    let shop = turn.shop.clone();
    if !offer.products.is_empty() {
        let told = note(&format!("A search showed these products:\n{}", numbered(&offer.products)));
        let text = paragraph(strings.get(if offer.is_unanswered {
            "chat.found_partly"
        } else {
            "chat.found_products"
        }));
        let card = Some(shop.carousel(strings.lang(), offer.products));
        turn.add(Entry { text, card, ..Entry::default() }, &[told]);
    }
    if let Some(excerpt) = offer.excerpt {
        let mut text = paragraph(&if offer.is_unanswered {
            format!("{}\n{}", strings.get("chat.found_partly"), excerpt.heading)
        } else {
            strings.fill("chat.found_help", &[("page", &excerpt.heading)])
        });
        text.push(Mark::Close);
        text.extend(markdown::render(&excerpt.markdown));
        let card = source_button(excerpt).map(|source| Card { buttons: vec![source], ..Card::default() });
        let told = note(&format!("A search showed this from the help pages:\n{}", excerpt.markdown));
        turn.add(Entry { text, card, ..Entry::default() }, &[told]);
    }
    if !offer.tools.is_empty() {
        let button = |tool| {
            let order_id = offer.order_id.filter(|_| takes_order_id(tool));
            let values = order_id.map(|id| Pair { name: "order_id".to_owned(), value: id.to_owned() });
            tool_button(&shop, tool, values.into_iter().collect(), strings)
        };
        let card = Some(Card { buttons: offer.tools.into_iter().map(button).collect(), ..Card::default() });
        turn.add(Entry { text: paragraph(strings.get("chat.found_tools")), card, ..Entry::default() }, &[]);
    }
}

async fn awaits_confirmation(turn: &Turn) -> Result<bool> {
    let pending = confirmations::in_stage(turn.db(), &turn.conversation().id, Stage::Pending).await?;
    Ok(pending.iter().any(|card| card.expires_at > clock::now() && card.turn + 2 >= turn.conversation().turn))
}
