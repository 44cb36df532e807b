//! The products and help passages that match what was typed, for the shopper or for the model.

use webnav_cards::Listing;
use webnav_search::{Hit, WORTH_SHOWING};

use super::intents;
use crate::help::{Excerpt, Help};
use crate::shop::Catalogue;

/// One word of two. Such a match is shown only as "the closest", and only when there is no better.
const PARTLY: f32 = 0.45;
/// A match is listed after a better one only if it covers this share of what that one covers.
const NEARLY_AS_GOOD: f32 = 0.75;
/// Above the credit for a typo, so that "shipping" is not taken for a product's "shopping".
pub(super) const NO_TYPO: f32 = 0.85;

pub(super) struct Found<T> {
    pub matches: Vec<T>,
    /// How much of the text the best match covers; zero without one.
    pub coverage: f32,
    /// Some clauses matched, and others did not.
    pub leaves_clauses: bool,
}

impl<T> Found<T> {
    pub fn nothing() -> Self {
        Self { matches: Vec::new(), coverage: 0.0, leaves_clauses: false }
    }

    pub fn best_of(mut hits: Vec<(T, Hit)>) -> Self {
        if hits.iter().any(|(_, hit)| hit.exact_key) {
            hits.retain(|(_, hit)| hit.exact_key);
        }
        let coverage = hits.iter().map(|(_, hit)| hit.coverage).fold(0.0, f32::max);
        let floor = if coverage >= WORTH_SHOWING { WORTH_SHOWING } else { PARTLY };
        hits.retain(|(_, hit)| hit.coverage >= floor.max(coverage * NEARLY_AS_GOOD));
        if hits.is_empty() {
            return Self::nothing();
        }
        Self { matches: hits.into_iter().map(|(found, _)| found).collect(), coverage, leaves_clauses: false }
    }

    pub fn is_good(&self) -> bool {
        self.coverage >= WORTH_SHOWING
    }
}

pub(super) fn products<'a>(catalogue: &'a Catalogue, text: &str, limit: usize) -> Found<&'a Listing> {
    by_clauses(text, limit, |query| catalogue.search(query, limit))
}

pub(super) fn excerpts<'a>(help: &'a Help, text: &str, limit: usize) -> Found<&'a Excerpt> {
    by_clauses(text, limit, |query| help.search(query, limit))
}

/// No one product is "a mug and a lantern", so where the whole text finds little its clauses are tried.
fn by_clauses<'a, T>(text: &str, limit: usize, search: impl Fn(&str) -> Vec<(&'a T, Hit)>) -> Found<&'a T> {
    let whole = Found::best_of(search(text));
    if whole.coverage >= 1.0 {
        return whole;
    }
    let mut parts: Vec<_> =
        intents::clauses(text).iter().map(|clause| Found::best_of(search(clause))).collect();
    let clauses = parts.len();
    parts.retain(|part| part.coverage >= NO_TYPO && part.coverage > whole.coverage);
    let Some(coverage) = parts.iter().map(|part| part.coverage).reduce(f32::max) else { return whole };
    // Each clause's best comes before any clause's second best.
    let ranked = (0..limit).flat_map(|rank| parts.iter().filter_map(move |part| part.matches.get(rank)));
    let mut matches: Vec<&T> = Vec::new();
    for &found in whole.matches.first().filter(|_| whole.is_good()).into_iter().chain(ranked) {
        if matches.len() < limit && !matches.iter().any(|&earlier| std::ptr::eq(earlier, found)) {
            matches.push(found);
        }
    }
    Found { matches, coverage, leaves_clauses: parts.len() < clauses }
}
