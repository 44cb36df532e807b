//! Questions that several steps ask about an element.

use dom_query::NodeRef;

pub(super) const HEADINGS: &str = "h1, h2, h3, h4, h5, h6";

pub(super) fn is_heading(node: &NodeRef) -> bool {
    HEADINGS.split(", ").any(|name| node.has_name(name))
}

/// The element's classes and id, in lower case.
pub(super) fn names(node: &NodeRef) -> String {
    format!("{} {}", node.attr_or("class", ""), node.attr_or("id", "")).to_ascii_lowercase()
}

/// Whether a class or the id has one of `words` as a part: `faq` in `shop-faq__item`.
pub(super) fn is_named(node: &NodeRef, words: &str) -> bool {
    let names = names(node);
    names.split(|c: char| !c.is_ascii_alphabetic()).any(|part| words.split(' ').any(|word| word == part))
}

/// The element's text on one line, unless it has more than `max_chars` characters.
pub(super) fn short_text(node: &NodeRef, max_chars: usize) -> Option<String> {
    let mut text = String::new();
    // Without a bound on the nodes, asking this of every element would take quadratic time.
    for (index, part) in node.descendants_it().enumerate() {
        if part.is_text() {
            text += &part.text();
        }
        if index > max_chars || text.len() > 16 * max_chars {
            return None;
        }
    }
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    (text.chars().count() <= max_chars).then_some(text)
}

/// Whether `text` ends with a question mark, before any "+" or arrow that shows that it opens.
pub(super) fn is_question(text: &str) -> bool {
    text.chars().rev().take_while(|c| !c.is_alphanumeric()).any(|c| "?？؟".contains(c))
}

/// Whether `text` has a currency's sign or code.
pub(super) fn names_money(text: &str) -> bool {
    const CODES: &str = "USD EUR GBP CHF CAD AUD NZD SEK NOK DKK PLN CZK BRL MXN AED SAR kr zł Kč Fr";
    text.contains(|c| matches!(c, '$' | '¢'..='¥' | '₠'..='\u{20cf}' | '￥' | '円' | '元' | '원'))
        || text.split(|c: char| !c.is_alphabetic()).any(|word| CODES.split(' ').any(|code| code == word))
}
