//! Guided mode: a message is answered from the shop's products, help pages and tools, with no language
//! model. It quotes and offers, and writes no sentence of its own.

use anyhow::Result;
use webnav_cards::strings::{Lang, Strings};
use webnav_cards::{Listing, markdown};
use webnav_protocol::{Card, Entry, Mark, Pair, Speaker};
use webnav_understanding::{Excerpt, Grade, Intent, Scope, Seen, Understanding};

use super::own_tools::{numbered, source_button};
use super::understander::Reading;
use super::{Understander, tool_choice, unanswered};
use crate::base::clock;
use crate::button::ButtonCommand;
use crate::checkout::basket;
use crate::conversation::{Turn, note, paragraph, tool_button};
use crate::inbox::contact_form;
use crate::shop::call_log::Asker;
use crate::shop::confirmations::{self, Stage};
use crate::shop::{Shop, Tool};

/// A heading's button carries this much of its passage, since a long section has several under one heading.
const PASSAGE_START_CHARS: usize = 24;

/// What a shopper gets.
pub(super) enum Reply<'a> {
    Person,
    Basket,
    /// A greeting, thanks or a bare "yes".
    SmallTalk(Intent),
    /// The products and passages that were understood, and these tools.
    Found(Vec<&'a Tool>),
    Nothing,
}

impl<'a> Reply<'a> {
    /// Takes from `found` what is not to be shown.
    pub fn choose(shop: &'a Shop, found: &mut Understanding, text: &str, strings: Strings) -> Self {
        let tools = tool_choice::choose(shop, found, text, strings);
        match found.intents.first() {
            Some(Intent::Person) if tools.is_empty() => Self::Person,
            Some(Intent::Basket) if shop.tools.can_fill_basket() => Self::Basket,
            Some(&intent) if tools.is_empty() => Self::SmallTalk(intent),
            _ if tools.is_empty() && found.products.is_empty() && found.passages.is_empty() => Self::Nothing,
            _ => {
                // A tool that the message names is worth more than a near miss.
                if found.is_unanswered() && !tools.is_empty() {
                    found.products.clear();
                    found.passages.clear();
                }
                Self::Found(tools)
            }
        }
    }

    pub fn is_unanswered(&self, found: &Understanding) -> bool {
        found.is_unanswered() && !matches!(self, Self::Found(tools) if !tools.is_empty())
    }
}

/// A message, and what guided mode makes of it.
pub(super) struct Findings<'a> {
    pub text: &'a str,
    email: &'a Option<String>,
    pub found: Understanding<'a>,
    pub reply: Reply<'a>,
}

impl<'a> Findings<'a> {
    pub fn new(shop: &'a Shop, reading: &'a Reading, seen: Seen<'a>, text: &'a str, lang: Lang) -> Self {
        let mut found = reading.understand(seen, Scope::Anything);
        let reply = Reply::choose(shop, &mut found, text, shop.site.strings(lang));
        Self { text, email: &reading.message.email, found, reply }
    }
}

pub(super) async fn answer(turn: &mut Turn, findings: Findings<'_>) -> Result<()> {
    let Findings { text, found, reply, .. } = &findings;
    let shop = turn.shop.clone();
    let strings = shop.site.strings(turn.lang);
    if matches!(reply, Reply::Nothing | Reply::SmallTalk(_)) && awaits_confirmation(turn).await? {
        // An agent has no button, and its answer reminds it of the code.
        if turn.conversation().channel.is_chat() {
            turn.say(Speaker::Assistant, "chat.press_confirm");
        }
        return Ok(());
    }
    let is_unanswered = reply.is_unanswered(found);
    if let Some(code) = shop.outage()
        && (is_unanswered || !found.products.is_empty())
    {
        let sentence = strings.fill("chat.shop_unreachable", &[("code", &code)]);
        turn.add(Entry { text: paragraph(&sentence), ..Entry::default() }, &[]);
        if matches!(reply, Reply::Nothing) {
            return Ok(());
        }
    } else if is_unanswered {
        unanswered::record(turn, text);
    }
    match reply {
        Reply::Person => return contact_form::press(turn).await,
        Reply::Basket => return basket::open(turn).await,
        Reply::SmallTalk(Intent::Thanks) => turn.say(Speaker::Assistant, "chat.welcome"),
        Reply::SmallTalk(_) => turn.say(Speaker::Assistant, "chat.ask_for_words"),
        Reply::Nothing => decline(turn),
        Reply::Found(_) => show_found(turn, &findings),
    }
    Ok(())
}

pub(super) fn show_found(turn: &mut Turn, Findings { found, reply, email, .. }: &Findings) {
    let site = turn.site.clone();
    let strings = site.strings(turn.lang);
    show_products(turn, found, strings);
    show_passages(turn, found, strings);
    if let Reply::Found(tools) = reply {
        show_tools(turn, tools, &[("order_id", &found.order_number), ("email", email)], strings);
    }
}

/// Answers the press on an offered heading.
pub(super) async fn show_chosen(
    turn: &mut Turn,
    understander: &Understander,
    heading: &str,
    start: &str,
) -> Result<()> {
    let help = understander.help.of(&turn.site).await?;
    let under_heading = || help.excerpts().iter().filter(|excerpt| excerpt.heading == heading);
    match under_heading()
        .find(|excerpt| excerpt.markdown.starts_with(start))
        .or_else(|| under_heading().next())
    {
        Some(excerpt) => quote(turn, excerpt, Grade::Answer),
        None => decline(turn),
    }
    Ok(())
}

fn decline(turn: &mut Turn) {
    let strings = turn.strings();
    let card =
        Card { buttons: vec![ButtonCommand::Person.button(strings.get("inbox.ask"))], ..Card::default() };
    let text = paragraph(strings.get("chat.found_nothing"));
    turn.add(Entry { text, card: Some(card), ..Entry::default() }, &[]);
}

fn show_products(turn: &mut Turn, found: &Understanding, strings: Strings) {
    let Some(first) = found.products.first() else { return };
    let key = match (found.product_grade, found.asks_for_stock, first.is_in_stock) {
        (Grade::Answer, true, Some(true)) => "chat.in_stock",
        (Grade::Answer, true, Some(false)) => "chat.sold_out",
        (Grade::Answer, true, None) => "chat.stock_unknown",
        (Grade::Answer, ..) => "chat.found_products",
        _ => "chat.found_partly",
    };
    let card = product_card(turn, found);
    let text = paragraph(&strings.fill(key, &[("name", &first.name)]));
    let for_model = note(&format!("A search showed these products:\n{}", numbered(&found.products)));
    turn.add(Entry { text, card: Some(card), ..Entry::default() }, &[for_model]);
}

pub(super) fn product_card(turn: &Turn, found: &Understanding) -> Card {
    let mut card = turn.shop.carousel(turn.lang, found.products.iter().copied());
    if !found.order.is_empty() && turn.shop.tools.can_fill_basket() {
        let line = |(listing, quantity): &(&Listing, u32)| format!("{quantity} × {}", listing.name);
        let lines = found.order.iter().map(line).collect::<Vec<_>>().join(", ");
        let items = found.order.iter().map(|(listing, quantity)| (listing.sku.clone(), *quantity)).collect();
        card.buttons.push(
            ButtonCommand::AddAll { items }
                .primary(&turn.strings().fill("chat.add_all", &[("items", &lines)])),
        );
    }
    card
}

fn show_passages(turn: &mut Turn, found: &Understanding, strings: Strings) {
    // An agent reads text and presses nothing, so it gets the passages themselves.
    if found.passages.len() < 2 || turn.visit.caller.asker != Asker::Button {
        return found.passages.iter().for_each(|excerpt| quote(turn, excerpt, found.passage_grade));
    }
    let button = |excerpt: &&Excerpt| {
        let start = excerpt.markdown.chars().take(PASSAGE_START_CHARS).collect();
        let is_ambiguous =
            found.passages.iter().filter(|it| it.own_heading() == excerpt.own_heading()).count() > 1;
        let label = if is_ambiguous { &excerpt.heading } else { excerpt.own_heading() };
        ButtonCommand::Passage { heading: excerpt.heading.clone(), start }.button(label)
    };
    let card = Card { buttons: found.passages.iter().map(button).collect(), ..Card::default() };
    turn.add(
        Entry { text: paragraph(strings.get("chat.choose_heading")), card: Some(card), ..Entry::default() },
        &[],
    );
}

fn quote(turn: &mut Turn, excerpt: &Excerpt, grade: Grade) {
    let strings = turn.strings();
    let mut text = paragraph(&match grade {
        Grade::Answer => strings.fill("chat.found_help", &[("page", &excerpt.heading)]),
        _ => format!("{}\n{}", strings.get("chat.found_partly"), excerpt.heading),
    });
    text.push(Mark::Close);
    text.extend(markdown::render(&excerpt.markdown));
    let card = source_button(excerpt).map(|source| Card { buttons: vec![source], ..Card::default() });
    let for_model = note(&format!("A search showed this from the help pages:\n{}", excerpt.markdown));
    turn.add(Entry { text, card, ..Entry::default() }, &[for_model]);
}

/// `typed` fills each input whose name ends as given, such as `customer_email`.
fn show_tools(turn: &mut Turn, tools: &[&Tool], typed: &[(&str, &Option<String>)], strings: Strings) {
    if tools.is_empty() {
        return;
    }
    let button = |tool: &&Tool| {
        let inputs =
            tool.spec.input_schema["properties"].as_object().into_iter().flat_map(|inputs| inputs.keys());
        let values = inputs.filter_map(|name| {
            let (_, value) = typed.iter().find(|(ending, _)| name.to_lowercase().ends_with(ending))?;
            Some(Pair { name: name.clone(), value: (*value).clone()? })
        });
        tool_button(&turn.shop, tool, values.collect(), strings)
    };
    let card = Some(Card { buttons: tools.iter().map(button).collect(), ..Card::default() });
    turn.add(Entry { text: paragraph(strings.get("chat.found_tools")), card, ..Entry::default() }, &[]);
}

async fn awaits_confirmation(turn: &Turn) -> Result<bool> {
    let pending = confirmations::in_stage(turn.db(), &turn.conversation().id, Stage::Pending).await?;
    Ok(pending.iter().any(|card| card.expires_at > clock::now() && card.turn + 2 >= turn.conversation().turn))
}
