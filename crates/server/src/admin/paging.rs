//! Pages of a list that runs from new to old. A page starts after a row, so the last is as quick as the first.

use maud::{Markup, html};

use super::form::FormValues;
use super::parts::with_query;
use crate::base::clock::Millis;
use crate::db::Cursor;

const ROWS: usize = 50;
/// One more than is shown, to learn whether there is another page.
pub const FETCHED: i64 = ROWS as i64 + 1;

/// Where the query says to go on, or else everything before `end`.
pub fn cursor(query: &FormValues, end: Millis) -> Cursor {
    let given = query.get("before").split_once('.').and_then(|(at, id)| Some((at.parse().ok()?, id)));
    let (at, id) = given.filter(|(at, _)| *at < end).unwrap_or((end, ""));
    Cursor { at, id: id.to_owned() }
}

/// Cuts `rows` to a page, and gives the links to the others.
pub fn links<T>(
    rows: &mut Vec<T>,
    place: impl Fn(&T) -> (Millis, &str),
    path: &str,
    query: &FormValues,
    kept: &[(&str, &str)],
) -> Markup {
    let older = (rows.len() > ROWS).then(|| place(&rows[ROWS - 1])).map(|(at, id)| format!("{at}.{id}"));
    let is_first = query.get("before").is_empty();
    rows.truncate(ROWS);
    html! {
        @if older.is_some() || !is_first {
            nav.buttons.paging aria-label="Pages" {
                @if !is_first { a.button href=(with_query(path, kept)) { "Newest" } }
                @if let Some(older) = older {
                    a.button rel="next" href=(with_query(path, &[kept, &[("before", &older)]].concat())) { "Older" }
                }
            }
        }
    }
}
