//! The words of an index, and the ways in which a typed word reaches them.

use std::borrow::Cow;
use std::collections::HashMap;

use rust_stemmers::{Algorithm, Stemmer};

use super::stopwords::is_weak;
use super::table::Table;

/// Longer runs of letters are not words, and only match exactly.
const LONGEST_WORD: usize = 40;
/// The most words that one guess may stand for.
const MAX_GUESSES: usize = 8;

/// Endings of number and gender in German, Spanish, Portuguese and French, with the fewest letters
/// that must come before them. The English stemmer already removes their "s" and "es".
const ENDINGS: [(usize, &[&str]); 8] = [
    (4, &["", "e", "en", "er", "ern", "n"]),
    (3, &["o", "a", "os", "as"]),
    (3, &["ao", "oes", "aes"]),
    (3, &["al", "ais", "aux"]),
    (2, &["el", "eis"]),
    (2, &["m", "ns"]),
    (2, &["z", "ces"]),
    (2, &["u", "ux"]),
];

pub(crate) struct Vocabulary {
    /// Each word or character sequence, with its postings.
    pub words: Table,
    /// Each stem, with its rows in `words`.
    stems: Table,
    /// The rows of long words, sorted by their last letters.
    by_ending: Vec<u32>,
}

impl Vocabulary {
    pub fn new(postings: HashMap<String, Vec<u32>>) -> Self {
        let words = Table::new(postings);
        let mut stems = HashMap::<String, Vec<u32>>::new();
        let mut by_ending = Vec::new();
        for row in words.rows().filter(|&row| is_word(words.key(row))) {
            stems.entry(stem(words.key(row)).into_owned()).or_default().push(row as u32);
            if words.key(row).len() >= 8 {
                by_ending.push(row as u32);
            }
        }
        let backwards = |row: &u32| words.key(*row as usize).bytes().rev();
        by_ending.sort_unstable_by(|a, b| backwards(a).cmp(backwards(b)));
        Self { stems: Table::new(stems), words, by_ending }
    }

    /// The rows of `word` and its inflections.
    pub fn forms(&self, word: &str) -> Vec<usize> {
        if is_word(word) {
            self.stems.get(&stem(word)).iter().map(|&row| row as usize).collect()
        } else {
            self.words.find(word).into_iter().collect()
        }
    }

    /// The rows that are `word` with another of the [`ENDINGS`].
    pub fn continental_forms(&self, word: &str) -> Vec<usize> {
        let mut rows = Vec::new();
        for (shortest, endings) in ENDINGS {
            let stems = endings.iter().filter_map(|ending| word.strip_suffix(ending));
            for stem in stems.filter(|stem| stem.len() >= shortest) {
                rows.extend(endings.iter().filter_map(|ending| self.words.find(&format!("{stem}{ending}"))));
            }
        }
        rows
    }

    /// The rows that a word missing from the index may stand for.
    pub fn guesses(&self, word: &str) -> Vec<usize> {
        if !is_word(word) {
            return Vec::new();
        }
        // Arabic writes "and", "with" and "for" as a first letter.
        let unprefixed = word.strip_prefix(['و', 'ب', 'ل']).filter(|rest| rest.chars().count() >= 3);
        let mut rows = unprefixed.map_or(Vec::new(), |rest| self.forms(rest));
        if rows.is_empty() {
            rows = self.corrections(word);
        }
        if rows.is_empty() {
            rows = self.compounds(word);
        }
        rows
    }

    /// Two words that make up `word`: "powerbank", "versandkosten". The first is known, and the second
    /// is known or weak.
    pub fn halves<'a>(&self, word: &'a str) -> Option<[&'a str; 2]> {
        if !word.is_ascii() || !is_word(word) {
            return None;
        }
        let cuts = (4..=word.len().saturating_sub(4)).map(|at| <[&str; 2]>::from(word.split_at(at)));
        let is_known = |half: &str| !self.forms(half).is_empty();
        cuts.rev().find(|[head, tail]| is_known(head) && (is_known(tail) || is_weak(tail)))
    }

    /// The first letter is trusted: "weather" is no typo of "leather".
    fn corrections(&self, word: &str) -> Vec<usize> {
        let mut found = Vec::new();
        for (table, typed) in [(&self.words, Cow::from(word)), (&self.stems, stem(word))] {
            let typed = Spelling::of(&typed);
            let first = typed.text.chars().next().map_or(0, char::len_utf8);
            let known = table.starting_with(&typed.text[..first]).map(|row| table.key(row));
            found.extend(known.filter_map(|known| Some((typed.typos(known)?, stem(known), known))));
        }
        found.sort_unstable();
        let closest = found.iter().take_while(|other| other.0 == found[0].0).take(MAX_GUESSES);
        let rows =
            closest.flat_map(|(_, stem, known)| self.stems.get(stem).iter().chain(self.stems.get(known)));
        rows.map(|&row| row as usize).collect()
    }

    /// Compounds that start or end with `word`: "socken" in "wollsocken".
    fn compounds(&self, word: &str) -> Vec<usize> {
        if !word.is_ascii() || word.len() < 5 {
            return Vec::new();
        }
        let key = |row: usize| self.words.key(row);
        let first =
            self.by_ending.partition_point(|&row| key(row as usize).bytes().rev().lt(word.bytes().rev()));
        let ending = self.by_ending[first..].iter().map(|&row| row as usize);
        let ending = ending.take_while(|&row| key(row).ends_with(word));
        let rows = ending.chain(self.words.starting_with(word));
        rows.filter(|&row| key(row).len() >= word.len() + 4).take(MAX_GUESSES).collect()
    }
}

fn is_word(text: &str) -> bool {
    text.len() <= LONGEST_WORD && text.chars().all(|c| c.is_alphabetic() && c < '\u{2000}')
}

fn stem(word: &str) -> Cow<'_, str> {
    if word.is_ascii() { Stemmer::create(Algorithm::English).stem(word) } else { arabic_stem(word).into() }
}

/// Removes the article and one ending. Snowball's Arabic stemmer cuts to near the root, which joins
/// the names of unrelated products.
fn arabic_stem(word: &str) -> &str {
    let keeps = |letters: usize| move |rest: &&str| rest.chars().count() >= letters;
    let articles = ["وال", "بال", "كال", "فال", "لل", "ال"];
    let word =
        articles.iter().find_map(|article| word.strip_prefix(article).filter(keeps(2))).unwrap_or(word);
    // "ألعاب" loses what looks like an article, so "الألعاب" must lose it too.
    let word = word.strip_prefix("ال").filter(keeps(2)).unwrap_or(word);
    let endings =
        ["اتكم", "اتي", "تكم", "تها", "ات", "ان", "ون", "ين", "ها", "كم", "تي", "يه", "ه", "ي", "ا"];
    endings.iter().find_map(|ending| word.strip_suffix(ending).filter(keeps(3))).unwrap_or(word)
}

struct Spelling<'a> {
    text: &'a str,
    length: usize,
    letters: u64,
}

impl<'a> Spelling<'a> {
    fn of(text: &'a str) -> Self {
        let letters = text.chars().fold(0, |set, c| set | 1 << (c as u32 % 64));
        Self { text, length: text.chars().count(), letters }
    }

    fn undoubled(&self) -> Vec<char> {
        let mut letters: Vec<_> = self.text.chars().collect();
        letters.dedup();
        letters
    }

    /// How many slips turn `known` into this, if few enough to believe. Short words are one letter
    /// from many others ("shirt", "short", "skirt"), so they get only the slips that rarely make a word.
    fn typos(&self, known: &str) -> Option<usize> {
        if self.text.len().abs_diff(known.len()) > 2 {
            return None;
        }
        let known = Spelling::of(known);
        let both_plural = self.text.ends_with('s') && known.text.ends_with('s');
        let shorter = self.length.min(known.length) - usize::from(both_plural);
        let allowed = if shorter >= 9 { 2 } else { 1 };
        let other_letters = (self.letters ^ known.letters).count_ones() as usize;
        let believable = match shorter {
            ..=3 => false,
            4 => other_letters == 0,
            5 => other_letters == 0 || self.length != known.length,
            _ => true,
        };
        if !believable || other_letters > 2 * allowed || !is_word(known.text) {
            return None;
        }
        // "baterry" doubles the wrong letter, which is one slip though two edits.
        if other_letters == 0 && shorter > 5 && self.undoubled() == known.undoubled() {
            return Some(1);
        }
        Some(strsim::osa_distance(self.text, known.text)).filter(|&typos| typos <= allowed)
    }
}
