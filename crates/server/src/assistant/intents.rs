//! What guided mode can read in a message: the phrases that point to a tool, an order's id, and clauses.

use std::sync::LazyLock;

use webnav_cards::{Lang, Replacements, Strings, humanise};
use webnav_search::{Document, Index, Phrases, Role, weightiest_role};

use super::retrieval::Found;
use crate::shop::{CREATE_ORDER, LIST_PRODUCTS, Shop, Tool};

const MAX_CLAUSES: usize = 6;
const TITLES_READ: usize = 3;
const DESCRIPTION_CHARS: usize = 160;

/// The most particular first: "refund my order" also says "my order".
const ABOUT_AN_ORDER: [&str; 3] = ["create_refund", "query_logistics", "query_order"];
const ABOUT_SHOPPING: [&str; 2] = [CREATE_ORDER, LIST_PRODUCTS];

static CUES: LazyLock<Vec<(&str, Phrases)>> = LazyLock::new(|| {
    ABOUT_AN_ORDER.into_iter().chain(ABOUT_SHOPPING).map(|tool| (tool, phrases(tool))).collect()
});
static CONJUNCTIONS: LazyLock<Phrases> = LazyLock::new(|| phrases("and"));

/// In all languages, since people do not always type in their browser's.
fn phrases(name: &str) -> Phrases {
    let (key, built_in) = (format!("chat.words_{name}"), Replacements::new());
    Phrases::new(Lang::ALL.iter().flat_map(|&lang| Strings::new(lang, &built_in).get(&key).split(',')))
}

fn cued(text: &str, among: &[&str]) -> impl Iterator<Item = &'static (&'static str, Phrases)> {
    CUES.iter().filter(move |(tool, phrases)| among.contains(tool) && phrases.occur_in(text))
}

pub(super) fn order_tools<'a>(shop: &'a Shop, text: &str) -> Vec<&'a Tool> {
    cued(text, &ABOUT_AN_ORDER).filter_map(|(tool, _)| shop.tools.get(tool).map(AsRef::as_ref)).collect()
}

/// For "what do you sell" or "checkout", and not for "do you sell tents".
pub(super) fn shopping_tool<'a>(shop: &'a Shop, text: &str) -> Option<&'a Tool> {
    let (tool, phrases) = cued(text, &ABOUT_SHOPPING).next()?;
    let says_more = phrases.split(text).iter().any(|rest| weightiest_role(rest) == Role::Meaningful);
    shop.tools.get(tool).filter(|_| !says_more).map(AsRef::as_ref)
}

/// Whether a product's name or a passage's heading has a word of the message.
pub(super) fn is_named(title: &str, text: &str) -> bool {
    !Index::build([Document { title, ..Document::default() }]).search(text, 1).is_empty()
}

pub(super) fn tools_by_title<'a>(shop: &'a Shop, text: &str, strings: Strings) -> Vec<&'a Tool> {
    tools_by(shop, text, |tool| (tool.title(strings), humanise(tool.name())))
}

/// A description is written for a model and names many things, so this is the last resort.
pub(super) fn tools_by_description<'a>(shop: &'a Shop, text: &str, strings: Strings) -> Vec<&'a Tool> {
    let description = |tool: &Tool| tool.spec.description.chars().take(DESCRIPTION_CHARS).collect();
    let mut tools = tools_by(shop, text, |tool| (tool.title(strings), description(tool)));
    tools.retain(|tool| !tool.is_known());
    tools
}

fn tools_by<'a>(
    shop: &'a Shop,
    text: &str,
    title_and_body: impl Fn(&Tool) -> (String, String),
) -> Vec<&'a Tool> {
    let tools: Vec<_> = shop.tools.enabled().collect();
    let titles: Vec<_> = tools.iter().map(|tool| title_and_body(tool)).collect();
    let index = Index::build(titles.iter().map(|(title, body)| Document { key: "", title, body }));
    let hits = index.search(text, TITLES_READ).into_iter().map(|hit| (&**tools[hit.position], hit));
    let found = Found::best_of(hits.collect());
    if found.is_good() { found.matches } else { Vec::new() }
}

/// The one word that looks like an order's id. It only fills in a form, where the shopper sees it.
pub(super) fn order_id_in(text: &str) -> Option<&str> {
    let is_full_width = |letter| matches!(letter, '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' | '－');
    let words = text.split(|letter: char| {
        !(letter.is_ascii_alphanumeric() || "-_".contains(letter) || is_full_width(letter))
    });
    let mut ids = words.filter(|word| word.chars().filter(|letter| letter.is_numeric()).count() >= 4);
    ids.next().filter(|_| ids.next().is_none())
}

/// The parts of `text` that say something, between its punctuation and conjunctions. None if it is one part.
pub(super) fn clauses(text: &str) -> Vec<String> {
    let sentences =
        text.split(|letter| ",;?!&+\n，。、；？！،؛؟".contains(letter)).flat_map(|part| part.split(". "));
    let parts = sentences.flat_map(|sentence| CONJUNCTIONS.split(sentence));
    let clauses: Vec<_> =
        parts.filter(|part| weightiest_role(part) == Role::Meaningful).take(MAX_CLAUSES).collect();
    if clauses.len() > 1 { clauses } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::{clauses, order_id_in};

    #[test]
    fn only_a_single_word_with_four_digits_is_taken_for_an_order_id() {
        assert_eq!(order_id_in("where is #SO-20260613?"), Some("SO-20260613"));
        assert_eq!(order_id_in("訂單ＳＯ２０２６到哪了"), Some("ＳＯ２０２６"));
        assert_eq!(order_id_in("2 pairs in size 44"), None);
        assert_eq!(order_id_in("SO1001 or SO1002"), None);
    }

    #[test]
    fn a_greeting_is_no_clause() {
        assert_eq!(clauses("Hi, a mug and a 1.5 l kettle. Thanks!"), ["a mug", "a 1.5 l kettle"]);
        assert!(clauses("Hi, a mug please").is_empty());
    }
}
