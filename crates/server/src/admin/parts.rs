//! Small pieces that several pages show.

use maud::{Markup, html};
use url::form_urlencoded;

use crate::base::clock::Millis;

/// A titled box, with `lead` as the sentence under its title.
pub fn panel(title: &str, lead: &str, body: Markup) -> Markup {
    html! { section.panel { header { h2 { (title) } @if !lead.is_empty() { p { (lead) } } } (body) } }
}

/// What stands in for a list with nothing in it.
pub fn empty(title: &str, advice: &str) -> Markup {
    html! { div.empty { strong { (title) } p { (advice) } } }
}

/// Code with a button that copies it.
pub fn snippet(what: &str, code: &str) -> Markup {
    html! {
        div.snippet {
            pre { code { (code) } }
            button type="button" data-copy=(code) aria-label={ "Copy " (what) } { "Copy" }
        }
    }
}

/// In UTC, until the script puts it in the browser's zone.
pub fn time(at: Millis) -> Markup {
    let at = jiff::Timestamp::from_millisecond(at).unwrap_or_default();
    html! { time datetime=(at) { (at.strftime("%b %-d, %Y, %H:%M:%S UTC")) } }
}

/// `path` with those of the fields that have a value.
pub fn with_query(path: &str, fields: &[(&str, &str)]) -> String {
    let given = fields.iter().filter(|(_, value)| !value.is_empty());
    match form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish() {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

/// An error's text as a sentence. A first word that is a name or an address keeps its spelling.
pub fn sentence(cause: &str) -> String {
    let mut sentence = cause.to_owned();
    let first_word = cause.split(' ').next().unwrap_or_default();
    if !first_word.is_empty() && first_word.bytes().all(|letter| letter.is_ascii_lowercase()) {
        sentence[..1].make_ascii_uppercase();
    }
    if !sentence.ends_with(['.', '?', '!']) {
        sentence.push('.');
    }
    sentence
}

/// `1,234,567`
pub fn grouped(number: i64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 tool`, `2 tools`
pub fn counted(number: i64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}
