//! English for the everyday goods that a text names in another language, from `glossary.txt`.
//!
//! A small encoder follows sentences across languages far better than it knows single nouns: it can tell
//! that 我想買馬克杯 asks for a product, and not that the product is a mug.

use std::collections::HashMap;
use std::sync::LazyLock;

use webnav_search::{fold, plain};

use crate::phrases::named_lines;

const MOST_WORDS: usize = 3;
/// No term of a script without spaces has more characters.
const LONGEST_TERM: usize = 9;
/// A word of this many letters may be a compound, as "Regenjacken" is.
const SHORTEST_COMPOUND: usize = 9;
const SHORTEST_PART: usize = 4;
const PREFIXES: [&str; 7] = ["", "ال", "و", "لل", "بال", "وال", "ب"];
const ENDINGS: [&str; 12] = ["", "s", "es", "x", "e", "n", "en", "er", "ات", "ي", "ه", "ا"];

static ENGLISH: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let lines = named_lines(include_str!("../glossary.txt"));
    lines
        .flat_map(|(english, terms)| terms.split(", ").map(move |term| (words(term).join(" "), english)))
        .collect()
});

fn words(text: &str) -> Vec<String> {
    let text = plain(&fold(text));
    text.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The English words, with spaces between them. Empty if the text names nothing that is known.
pub(crate) fn in_english(text: &str) -> String {
    let words = words(text);
    let (mut found, mut rest) = (Vec::new(), &words[..]);
    while let [word, ..] = rest {
        let mut lengths = (1..=rest.len().min(MOST_WORDS)).rev();
        let term = lengths.find_map(|length| Some((length, inflected(&rest[..length].join(" "))?)));
        match term {
            Some((_, english)) => found.push(english),
            None if word.chars().any(|letter| letter >= '\u{3000}') => found.extend(within_run(word)),
            None => found.extend(within_compound(word)),
        }
        rest = &rest[term.map_or(1, |(length, _)| length)..];
    }
    found.dedup();
    found.join(" ")
}

fn inflected(word: &str) -> Option<&'static str> {
    let stems = PREFIXES.iter().filter_map(|prefix| word.strip_prefix(prefix));
    let stems = stems.flat_map(|stem| ENDINGS.iter().filter_map(|ending| stem.strip_suffix(ending)));
    // Two letters are too few to trust once something has been cut off.
    stems.filter(|stem| *stem == word || stem.chars().count() > 2).find_map(|stem| ENGLISH.get(stem)).copied()
}

/// The longest term at each place, from left to right.
fn within_run(run: &str) -> Vec<&'static str> {
    let letters: Vec<_> = run.chars().collect();
    let (mut found, mut rest) = (Vec::new(), &letters[..]);
    while !rest.is_empty() {
        let mut lengths = (1..=rest.len().min(LONGEST_TERM)).rev();
        let term =
            lengths.find_map(|length| Some((length, *ENGLISH.get(&String::from_iter(&rest[..length]))?)));
        // One Korean syllable is part of too many words to count in the middle of one.
        let is_syllable =
            |length| length == 1 && matches!(rest[0], '가'..='힣') && rest.len() < letters.len();
        found.extend(
            term.filter(|(length, _)| !is_syllable(*length) && !rest[*length - 1].is_ascii()).map(|it| it.1),
        );
        rest = &rest[term.map_or(1, |(length, _)| length)..];
    }
    found
}

fn within_compound(word: &str) -> Vec<&'static str> {
    if !word.is_ascii() || !(SHORTEST_COMPOUND..40).contains(&word.len()) {
        return Vec::new();
    }
    let cuts = SHORTEST_PART..=word.len() - SHORTEST_PART;
    let head = cuts.clone().rev().find_map(|at| ENGLISH.get(&word[..at]).copied());
    head.into_iter().chain(cuts.filter_map(|at| inflected(&word[at..])).take(1)).collect()
}

#[cfg(test)]
mod tests {
    use super::in_english;

    #[test]
    fn terms_are_found_inflected_joined_and_without_spaces() {
        for (text, english) in [
            ("des chaussettes en laine", "socks wool"),
            ("un sac à dos", "backpack"),
            ("Ledergürtel", "leather belt"),
            ("أبحث عن الحقيبة", "bag"),
            ("有没有蓝色的帐篷", "blue tent"),
            ("防水のテントはありますか", "waterproof tent"),
            ("가죽지갑이 필요해요", "leather wallet"),
            ("muchas gracias", ""),
        ] {
            assert_eq!(in_english(text), english, "{text}");
        }
    }
}
