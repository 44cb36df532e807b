//! The in-memory index and its ranking.

mod keys;
mod postings;
mod query;
mod stopwords;
mod table;
mod token;
mod vocabulary;

use std::cmp::Reverse;

use self::keys::{Keys, KeysBuilder};
use self::postings::{IN_TITLE, MAX_POSITIONS, Postings, unpack};
use self::query::{FULL, Probe, Query, language_of};
pub use self::query::{is_english, weightiest_role};
use self::stopwords::Language;
pub use self::stopwords::Role;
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
    /// The part of `coverage` that the title gives.
    pub title_coverage: f32,
    /// Grows with how rare the matched words are and how prominently they stand. One word that only
    /// this document's title has gives about 1.
    pub strength: f32,
    /// The query is this document's SKU, or names it. Coverage is then 1.
    pub exact_key: bool,
    /// The query has this document's SKU, or the start of it.
    pub is_by_key: bool,
    /// The query has a number or a clothing size that this document does not.
    pub lacks_size: bool,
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
    title_weight: u32,
    /// The query has this document's SKU, or the start of it.
    is_named: bool,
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

    /// The best `limit` documents: named SKUs first, then by coverage, then by strength.
    pub fn search(&self, query: &str, limit: usize) -> Vec<Hit> {
        let mut hits = self.hits(query);
        // The bits of a positive float sort as the float does.
        let rank = |hit: &Hit| {
            (Reverse((hit.exact_key, hit.coverage.to_bits(), hit.strength.to_bits())), hit.position)
        };
        if limit < hits.len() {
            hits.select_nth_unstable_by_key(limit, rank);
            hits.truncate(limit);
        }
        hits.sort_unstable_by_key(rank);
        hits
    }

    /// Every document that matches, in order of position. A query of only stopwords has no hits.
    pub fn hits(&self, query: &str) -> Vec<Hit> {
        let folded = fold_query(query);
        let tokens = token::tokens(&folded);
        let mut named = self.keys.named_in(&folded, &tokens);
        let exact_key = !named.is_empty();
        if !exact_key {
            named.extend(self.keys.started_in(&tokens));
        }
        let query = Query::new(&tokens, &self.vocabulary, self.language);
        if named.is_empty() && !query.probes.iter().any(|probe| probe.leads) {
            return Vec::new();
        }

        let whole = (query.weights.iter().sum::<u32>() * FULL).max(1) as f32;
        let rare_title_word = (1.0 + self.documents as f32).ln() * FULL as f32 * 2.0 * IN_TITLE;
        let (mut tallies, sizes) = self.tally(query);
        for position in named {
            tallies[position as usize].is_named = true;
        }
        let matched =
            tallies.iter().enumerate().filter(|(_, tally)| tally.is_named || tally.matched_weight > 0);
        let hits = matched.map(|(position, tally)| {
            let share = |weight| if tally.is_named { 1.0 } else { (weight as f32 / whole).min(1.0) };
            Hit {
                position,
                coverage: share(tally.matched_weight),
                title_coverage: share(tally.title_weight),
                strength: tally.score / rare_title_word,
                exact_key: tally.is_named && exact_key,
                is_by_key: tally.is_named,
                lacks_size: !tally.is_named && sizes.is_none_or(|sizes| tally.units & sizes != sizes),
            }
        });
        hits.collect()
    }

    /// Whether `query` shows itself to be in another language than the documents.
    pub fn is_foreign(&self, query: &str) -> bool {
        let language = language_of(&token::tokens(&fold_query(query)));
        language.is_some_and(|language| language != self.language.unwrap_or(Language::English))
    }

    /// Also returns the bits of the query's sizes, or None if one of them is in no document.
    fn tally(&self, Query { weights, sizes, mut probes }: Query) -> (Vec<Tally>, Option<u64>) {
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
        let bit = |size| Some(1u64.unbounded_shl(units.iter().position(|unit| unit == size)? as u32));
        (tallies, sizes.iter().try_fold(0, |bits, size| Some(bits | bit(size)?)))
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
                let weight = if new == bits { whole_weight } else { weight_of(new) };
                tally.matched_weight += weight;
                if prominence > IN_TITLE {
                    tally.title_weight += weight;
                }
                tally.units |= bits;
                let counted = if tally.probe == number { tally.probe_score } else { 0.0 };
                tally.probe_score = counted.max(factor * prominence);
                tally.score += tally.probe_score - counted;
                tally.probe = number;
            }
        }
    }
}

fn fold_query(query: &str) -> String {
    fold(&query[..query.char_indices().nth(MAX_QUERY_CHARS).map_or(query.len(), |(at, _)| at)])
}
