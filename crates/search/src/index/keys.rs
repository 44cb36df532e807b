//! Finds SKUs in a query.

use std::collections::HashMap;

use super::table::Table;
use super::token::{Script, Token, tokens};
use crate::fold;

/// A SKU typed with spaces has at most this many parts.
const MAX_PARTS: usize = 5;
const SHORTEST_START: usize = 4;
const MAX_STARTS: usize = 8;

/// Rows are "letters and digits only, a space, the folded SKU", so one prefix finds every spelling.
pub(crate) struct Keys(Table);

#[derive(Default)]
pub(crate) struct KeysBuilder(HashMap<String, Vec<u32>>);

impl KeysBuilder {
    pub fn add(&mut self, key: &str, position: u32) {
        let folded = fold(key);
        if !folded.is_empty() {
            self.0.entry(format!("{} {folded}", bare(&tokens(&folded)))).or_default().push(position);
        }
    }

    pub fn finish(self) -> Keys {
        Keys(Table::new(self.0))
    }
}

impl Keys {
    /// The positions of the documents whose SKU is the folded query, or stands in it.
    pub fn named_in(&self, query: &str, tokens: &[Token]) -> Vec<u32> {
        let whole = self.spelled(&bare(tokens), query, |key| !tokens.is_empty() || key == query);
        if !whole.is_empty() {
            return whole;
        }
        // A code is never cut: "ws-100-xl" does not name "ws-100".
        let codes: Vec<_> = tokens.chunk_by(Token::is_tied_to).collect();
        let mut positions = Vec::new();
        let mut rest = &codes[..];
        while !rest.is_empty() {
            let longest = (1..=rest.len().min(MAX_PARTS))
                .rev()
                .map(|parts| (parts, self.in_sentence(&rest[..parts])))
                .find(|(_, found)| !found.is_empty());
            let (parts, found) = longest.unwrap_or((1, Vec::new()));
            positions.extend(found);
            rest = &rest[parts..];
        }
        positions
    }

    /// The positions of the documents whose SKU starts with a code in the query: "gk204" for "GK204418".
    pub fn started_in(&self, tokens: &[Token]) -> impl Iterator<Item = u32> {
        let codes = tokens.chunk_by(Token::is_tied_to).filter(|code| {
            let has = |script| code.iter().any(|token| token.script == script);
            // A word or a number alone starts many SKUs by chance.
            let is_code = has(Script::Letters) && has(Script::Digits);
            let is_whole_query = code.len() == tokens.len() && (code.len() > 1 || has(Script::Digits));
            (is_code || is_whole_query) && bare(code).len() >= SHORTEST_START
        });
        let rows = codes.take(MAX_STARTS).flat_map(|code| self.0.starting_with(&bare(code)));
        rows.flat_map(|row| self.0.values(row)).copied()
    }

    /// Inside a sentence, the SKUs "2" and "HAT" are more likely a quantity and a word.
    fn in_sentence(&self, codes: &[&[Token]]) -> Vec<u32> {
        let tokens = codes.concat();
        let bare = bare(&tokens);
        if self.0.starting_with(&bare).is_empty() {
            return Vec::new();
        }
        let typed: String = tokens.iter().flat_map(|token| [token.gap, token.text]).skip(1).collect();
        let digits = bare.bytes().filter(u8::is_ascii_digit).count();
        let one_code = codes.len() == 1;
        self.spelled(&bare, &typed, |key| match digits {
            0 => one_code && key != bare,
            _ if digits == bare.len() => digits >= 4 && (one_code || key == typed),
            _ => one_code || bare.len() >= 4,
        })
    }

    /// "ab-1-23" and "ab-12-3" share their letters and digits, so the one spelled as typed wins.
    fn spelled(&self, bare: &str, typed: &str, is_meant: impl Fn(&str) -> bool) -> Vec<u32> {
        let prefix = format!("{bare} ");
        let key = |row: usize| &self.0.key(row)[prefix.len()..];
        let rows = self.0.starting_with(&prefix).filter(|&row| is_meant(key(row)));
        let as_typed = rows.clone().find(|&row| key(row) == typed);
        let rows = rows.filter(|&row| as_typed.is_none_or(|only| only == row));
        rows.flat_map(|row| self.0.values(row)).copied().collect()
    }
}

fn bare(tokens: &[Token]) -> String {
    tokens.iter().flat_map(|token| token.text.split(['.', ','])).collect()
}
