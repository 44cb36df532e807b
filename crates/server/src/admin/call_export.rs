//! The call log as a CSV file, written as it is read.

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, TryStreamExt, stream};
use http::header;

use crate::db::{Cursor, Db};
use crate::shop::call_log::{self, Call, Filter};

const BATCH: i64 = 500;
/// Excel reads UTF-8 only after a byte order mark.
const HEADINGS: &str = "\u{feff}time,tool,write,outcome,error_code,order_id,duration_ms,asked_by,conversation,arguments,notes\r\n";

pub fn download(db: Db, filter: Filter) -> Response {
    let batches = stream::try_unfold((db, filter), async |(db, mut filter)| {
        let calls = call_log::find(&db, &filter, BATCH).await?;
        let Some(last) = calls.last() else { return anyhow::Ok(None) };
        filter.before = Cursor { at: last.at, id: last.id.clone() };
        Ok(Some((calls.iter().map(line).collect(), (db, filter))))
    });
    // An error breaks the connection, so a browser never takes half a file for the whole.
    let batches = batches.inspect_err(|error| tracing::error!("cannot export the call log: {error:#}"));
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, r#"attachment; filename="webnav-calls.csv""#),
    ];
    (headers, Body::from_stream(stream::iter([Ok(HEADINGS.to_owned())]).chain(batches))).into_response()
}

fn line(call: &Call) -> String {
    let at = jiff::Timestamp::from_millisecond(call.at).unwrap_or_default();
    let cells: [&str; 11] = [
        &format!("{at:.3}"),
        &call.tool,
        if call.is_write { "yes" } else { "no" },
        call.outcome.name(),
        &call.error_code,
        &call.order_id,
        &call.duration_ms.to_string(),
        call.asker.name(),
        &call.conversation_id,
        &call.arguments,
        &call.notes,
    ];
    cells.map(cell).join(",") + "\r\n"
}

/// Quotes the text, and puts an apostrophe before whatever could start a formula. That includes the places
/// where a spreadsheet that splits at semicolons or tabs would begin a cell.
fn cell(text: &str) -> String {
    let (mut cell, mut may_start) = (String::from('"'), true);
    for letter in text.chars() {
        if may_start && "=+-@＝＋－＠".contains(letter) {
            cell.push('\'');
        }
        let is_skipped = letter.is_whitespace() || letter.is_control() || letter == '"';
        may_start = matches!(letter, ';' | '\t' | '\r' | '\n') || may_start && is_skipped;
        if letter == '"' {
            cell.push('"');
        }
        cell.push(letter);
    }
    cell + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_is_only_quoted() {
        assert_eq!(
            cell(r#"{"id":"SO-1","to":"a@b","n":-1}"#),
            r#""{""id"":""SO-1"",""to"":""a@b"",""n"":-1}""#
        );
    }

    #[test]
    fn no_piece_of_a_cell_starts_a_formula_and_only_apostrophes_are_added() {
        let mut random = fastrand::Rng::with_seed(6);
        let letters: Vec<char> = "=+-@＝;,\t\r\n \"a1".chars().collect();
        for _ in 0..5000 {
            let text: String = (0..random.usize(..8)).map(|_| *random.choice(&letters).unwrap()).collect();
            let cell = cell(&text);
            for piece in cell.split([';', '\t', '\r', '\n']) {
                assert!(
                    !piece.trim_start_matches(['"', ' ']).starts_with(['=', '+', '-', '@', '＝']),
                    "{cell:?}"
                );
            }
            assert_eq!(cell[1..cell.len() - 1].replace("\"\"", "\"").replace('\'', ""), text);
        }
    }
}
