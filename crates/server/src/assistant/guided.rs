//! Guided mode: typed text is searched for in the products, the help pages and the tools' titles, and
//! whatever matches is offered. It runs no tool by itself and never pretends to understand.

use anyhow::Result;
use webnav_cards::strings::Strings;
use webnav_cards::{Listing, humanise, markdown};
use webnav_protocol::{Button, Card, Entry, Pair, Speaker};
use webnav_search::{Document, Hit, Index, WORTH_SHOWING};

use super::note;
use super::own_tools::{numbered, source_button};
use crate::clock;
use crate::conversation::{Turn, paragraph, tool_button};
use crate::site::{Catalogue, Site};
use crate::store::confirmations::Stage;
use crate::store::help::record_unanswered;

const PRODUCTS_SHOWN: usize = 10;
const TOOLS_SHOWN: usize = 3;
/// A match is shown beside a better one only if it covers this share of what that one covers.
const NEARLY_AS_GOOD: f32 = 0.75;

pub(super) async fn answer(turn: &mut Turn, text: &str) -> Result<()> {
    if crate::inbox::asks_for_person(text) {
        return crate::inbox::press(turn).await;
    }
    let (site, lang) = (turn.site.clone(), turn.visit.caller.lang);
    let strings = site.strings(lang);
    let catalogue = turn.app.catalogue(&site).await;
    let (mut products, product_match) = catalogue
        .as_ref()
        .map(|catalogue| best_products(catalogue, text, PRODUCTS_SHOWN))
        .unwrap_or_default();
    let (mut excerpts, help_match) = best(site.help(&turn.app.store).await?.search(text, 1));
    let (buttons, tool_match) = matching_tools(&site, text, strings);
    let bar = product_match.max(help_match).max(tool_match) * NEARLY_AS_GOOD;
    products.retain(|_| product_match >= bar);
    excerpts.retain(|_| help_match >= bar && help_match > product_match * NEARLY_AS_GOOD);
    if products.is_empty() && excerpts.is_empty() && buttons.is_empty() {
        return admit_nothing_found(turn, text).await;
    }
    if !products.is_empty() {
        let told = note(&format!("A search showed these products:\n{}", numbered(&products)));
        let card = Some(site.carousel(lang, products));
        turn.add(
            Entry { text: paragraph(strings.get("chat.found_products")), card, ..Entry::default() },
            &[told],
        );
    }
    if let Some(excerpt) = excerpts.first() {
        let source = strings.fill("chat.found_help", &[("page", &excerpt.heading)]);
        let mut quoted = paragraph(&source);
        quoted.push(webnav_protocol::Mark::Close);
        quoted.extend(markdown::render(&excerpt.markdown));
        let card = source_button(excerpt).map(|source| Card { buttons: vec![source], ..Card::default() });
        let told = note(&format!("A search showed this from the help pages:\n{}", excerpt.markdown));
        turn.add(Entry { text: quoted, card, ..Entry::default() }, &[told]);
    }
    if !buttons.is_empty() {
        let card = Some(Card { buttons, ..Card::default() });
        turn.add(Entry { text: paragraph(strings.get("chat.found_tools")), card, ..Entry::default() }, &[]);
    }
    Ok(())
}

pub(super) fn best_products<'a>(
    catalogue: &'a Catalogue,
    query: &str,
    limit: usize,
) -> (Vec<&'a Listing>, f32) {
    let mut hits = catalogue.search(query, limit);
    if hits.iter().any(|(_, hit)| hit.exact_key) {
        hits.retain(|(_, hit)| hit.exact_key);
        return (hits.into_iter().map(|(listing, _)| listing).collect(), 1.0);
    }
    best(hits)
}

/// The matches worth showing, and how much of the query the best of them covers.
fn best<T>(hits: Vec<(T, Hit)>) -> (Vec<T>, f32) {
    let top = hits.iter().map(|(_, hit)| hit.coverage).fold(0.0, f32::max);
    let bar = WORTH_SHOWING.max(top * NEARLY_AS_GOOD);
    (hits.into_iter().filter(|(_, hit)| hit.coverage >= bar).map(|(found, _)| found).collect(), top)
}

fn matching_tools(site: &Site, text: &str, strings: Strings) -> (Vec<Button>, f32) {
    let tools: Vec<_> = site.tools.enabled().collect();
    let titles: Vec<_> = tools
        .iter()
        .map(|tool| {
            let synonyms =
                if tool.is_known() { strings.get(&format!("chat.words_{}", tool.name())) } else { "" };
            format!("{} {} {synonyms}", tool.title(strings), humanise(tool.name()))
        })
        .collect();
    let index = Index::build(titles.iter().map(|title| Document { key: "", title, body: "" }));
    let order_id = order_id_in(text);
    let words = order_id.map_or_else(|| text.to_owned(), |id| text.replace(id, " "));
    let hits = index.search(&words, TOOLS_SHOWN).into_iter().map(|hit| (tools[hit.position], hit));
    let (mut matching, coverage) = best(hits.collect());
    if matching.is_empty() && order_id == Some(text) {
        matching.extend(
            tools.iter().filter(|tool| tool.spec.input_schema["properties"].get("order_id").is_some()),
        );
    }
    let values: Vec<_> =
        order_id.iter().map(|&id| Pair { name: "order_id".to_owned(), value: id.to_owned() }).collect();
    (matching.into_iter().map(|tool| tool_button(site, tool, values.clone(), strings)).collect(), coverage)
}

/// The one word that looks like an order's id. It only fills in a form, where the shopper sees it.
fn order_id_in(text: &str) -> Option<&str> {
    let is_full_width = |letter| matches!(letter, '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' | '－');
    let words = text.split(|letter: char| {
        !(letter.is_ascii_alphanumeric() || "-_".contains(letter) || is_full_width(letter))
    });
    let mut ids = words.filter(|word| word.chars().filter(|letter| letter.is_numeric()).count() >= 4);
    ids.next().filter(|_| ids.next().is_none())
}

async fn admit_nothing_found(turn: &mut Turn, text: &str) -> Result<()> {
    let pending = turn.app.store.confirmations_in(&turn.conversation.id, Stage::Pending).await?;
    if pending.iter().any(|card| card.expires_at > clock::now() && card.turn + 2 >= turn.conversation.turn) {
        turn.say(Speaker::Assistant, "chat.press_confirm");
        return Ok(());
    }
    let strings = turn.strings();
    let outage = turn.site.connection.as_ref().and_then(|connection| connection.discovery_error());
    let sentence = match outage {
        Some(code) => strings.fill("chat.shop_unreachable", &[("code", &code)]),
        None => strings.get("chat.found_nothing").to_owned(),
    };
    turn.add(Entry { text: paragraph(&sentence), ..Entry::default() }, &[]);
    turn.also(record_unanswered(&turn.conversation, text, clock::now()));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::order_id_in;

    #[test]
    fn only_a_single_word_with_four_digits_is_taken_for_an_order_id() {
        assert_eq!(order_id_in("where is #SO-20260613?"), Some("SO-20260613"));
        assert_eq!(order_id_in("訂單ＳＯ２０２６到哪了"), Some("ＳＯ２０２６"));
        assert_eq!(order_id_in("2 pairs in size 44"), None);
        assert_eq!(order_id_in("SO1001 or SO1002"), None);
    }
}
