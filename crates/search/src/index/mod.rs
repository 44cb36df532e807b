//! The in-memory index and its ranking.

mod filler;
mod keys;
mod phrases;
mod postings;
mod query;
mod table;
mod token;
mod vocabulary;

use std::cmp::Reverse;

use self::filler::Language;
pub use self::filler::Role;
use self::keys::{Keys, KeysBuilder};
pub use self::phrases::Phrases;
use self::postings::{MAX_POSITIONS, Postings, unpack};
pub use self::query::weightiest_role;
use self::query::{FULL, Probe, Query};
use self::vocabulary::Vocabulary;
use crate::fold;

/// The least [`Hit::coverage`] to show a shopper as an answer.
pub const WORTH_SHOWING: f32 = 0.6;

/// A search reads this many characters of a query.
pub const MAX_QUERY_CHARS: usize = 8_000;

/// Bounds the time of a search. With the 64 bits of a [`Tally`], it means that the first 32 or so
/// of a query's known words are looked up, and further ones count as not matched.
const MAX_PROBES: usize = 40;

/// A product, help passage or tool.
#[derive(Clone, Copy, Debug, Default)]
pub struct Document<'a> {
    /// A SKU. May be empty.
    pub key: &'a str,
    pub title: &'a str,
    /// Plain text or Markdown.
    pub body: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The document's position in the input of [`Index::build`].
    pub position: usize,
    /// How much of the query's meaningful words the document matches, from 0 to 1.
    ///
    /// Show a shopper the hits from [`WORTH_SHOWING`] up: every word (1.0), a word with a typo
    /// (0.8), two words of three (0.67). One word of two (0.5) is "wool hat" for "wool socks", or
    /// "we ship to France" for "the capital of France". Such hits suit a model, which can judge them.
    pub coverage: f32,
    /// The query is this document's SKU, or names it. Coverage is then 1.
    pub exact_key: bool,
}

pub struct Index {
    vocabulary: Vocabulary,
    keys: Keys,
    language: Option<Language>,
    documents: usize,
}

/// What a search has found of one document.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// The units that are vouched for, one bit each.
    units: u64,
    matched_weight: u32,
    score: f32,
    /// The last probe that scored, and its score: of a word's forms, only the best counts.
    probe: u8,
    probe_score: f32,
}

impl Index {
    /// Indexes the documents, up to 16 million of them. Blocks the calling thread and starts no other.
    pub fn build<'a>(documents: impl IntoIterator<Item = Document<'a>>) -> Self {
        let mut postings = Postings::default();
        let mut keys = KeysBuilder::default();
        let mut count = 0;
        for document in documents.into_iter().take(MAX_POSITIONS) {
            postings.add(&document, count);
            keys.add(document.key, count);
            count += 1;
        }
        Self {
            language: postings.votes.winner(),
            vocabulary: Vocabulary::new(postings.by_word),
            keys: keys.finish(),
            documents: count as usize,
        }
    }

    /// The best `limit` documents: named SKUs first, then by coverage, then by how rare the matched
    /// words are and how prominently they stand. A query of only question and filler words has no hits.
    pub fn search(&self, query: &str, limit: usize) -> Vec<Hit> {
        let end = query.char_indices().nth(MAX_QUERY_CHARS).map_or(query.len(), |(at, _)| at);
        let folded = fold(&query[..end]);
        let tokens = token::tokens(&folded);
        let named = self.keys.named_in(&folded, &tokens);
        let query = Query::new(&tokens, &self.vocabulary, self.language);
        if named.is_empty() && !query.probes.iter().any(|probe| probe.leads) {
            return Vec::new();
        }

        let whole = query.weights.iter().sum::<u32>() * FULL;
        let mut tallies = self.tally(query);
        for position in named {
            tallies[position as usize].matched_weight = u32::MAX;
        }
        // The bits of a positive float sort as the float does.
        let mut ranked: Vec<_> = (tallies.iter().zip(0u32..))
            .filter(|(tally, _)| tally.matched_weight > 0)
            .map(|(tally, position)| (Reverse((tally.matched_weight, tally.score.to_bits())), position))
            .collect();
        if limit < ranked.len() {
            ranked.select_nth_unstable(limit);
            ranked.truncate(limit);
        }
        ranked.sort_unstable();
        let hits = ranked.into_iter().map(|(Reverse((weight, _)), position)| Hit {
            position: position as usize,
            coverage: (weight as f32 / whole as f32).min(1.0),
            exact_key: weight == u32::MAX,
        });
        hits.collect()
    }

    fn tally(&self, Query { weights, mut probes }: Query) -> Vec<Tally> {
        // The first probe to vouch for a unit sets its credit.
        probes.sort_by_key(|probe| Reverse((probe.leads, probe.credit)));
        let mut tallies = vec![Tally::default(); self.documents];
        let mut units = Vec::new();
        for (probe, number) in probes.iter().take(MAX_PROBES).zip(1..) {
            let mut bits = 0;
            for unit in probe.units.clone() {
                let bit = units.iter().position(|&known| known == unit).unwrap_or_else(|| {
                    units.push(unit);
                    units.len() - 1
                });
                bits |= 1u64.unbounded_shl(bit as u32);
            }
            let weight_of = |mut bits: u64| {
                let mut weight = 0;
                while bits != 0 {
                    weight += weights[units[bits.trailing_zeros() as usize]];
                    bits &= bits - 1;
                }
                weight * probe.credit
            };
            self.run(probe, number, bits, weight_of, &mut tallies);
        }
        tallies
    }

    fn run(
        &self,
        probe: &Probe,
        number: u8,
        bits: u64,
        weight_of: impl Fn(u64) -> u32,
        tallies: &mut [Tally],
    ) {
        let words = &self.vocabulary.words;
        let mentions: usize = probe.rows.iter().map(|&row| words.values(row).len()).sum();
        let rarity = (1.0 + self.documents as f32 / mentions as f32).ln() * probe.credit as f32;
        let whole_weight = weight_of(bits);
        for &row in &probe.rows {
            let factor = if probe.as_typed == Some(row) { rarity } else { rarity * 0.8 };
            for &posting in words.values(row) {
                let (position, prominence) = unpack(posting);
                let tally = &mut tallies[position];
                if !probe.leads && tally.matched_weight == 0 {
                    continue;
                }
                let new = bits & !tally.units;
                tally.matched_weight += if new == bits { whole_weight } else { weight_of(new) };
                tally.units |= bits;
                let counted = if tally.probe == number { tally.probe_score } else { 0.0 };
                tally.probe_score = counted.max(factor * prominence);
                tally.score += tally.probe_score - counted;
                tally.probe = number;
            }
        }
    }
}
