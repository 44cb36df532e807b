//! Finds the phrases of the model-written lists in `phrases/`, in any case, width or accents. Every
//! language counts, because shoppers do not always write in the page's.
//!
//! A line is `name: phrase, phrase`, and `#` at its start makes it a comment. Phrases in Latin letters match
//! whole words. Others match anywhere, since Chinese has no spaces and Arabic attaches its small words.
//!
//! | In a phrase | Meaning |
//! |---|---|
//! | `repair*` | The word may go on |
//! | `랑\|` | The word ends here, or starts here if the bar is in front |
//! | `?human` | Counts only in a message that says nothing else |
//! | `#` | A whole number, in digits or as a word |
//! | `$` | An amount, with or without its currency |
//! | A space | Spaces, a hyphen, or nothing |

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use rust_decimal::Decimal;
use webnav_search::{Role, fold, plain, weightiest_role};

const LISTS: [&str; 9] = [
    include_str!("../phrases/ar.txt"),
    include_str!("../phrases/de.txt"),
    include_str!("../phrases/en.txt"),
    include_str!("../phrases/es.txt"),
    include_str!("../phrases/fr.txt"),
    include_str!("../phrases/ja.txt"),
    include_str!("../phrases/ko.txt"),
    include_str!("../phrases/pt.txt"),
    include_str!("../phrases/zh.txt"),
];

static PHRASES: LazyLock<HashMap<&str, Vec<Phrase>>> = LazyLock::new(|| {
    let mut phrases = HashMap::<_, Vec<_>>::new();
    for (name, list) in LISTS.into_iter().flat_map(named_lines) {
        let parts = list.split(", ").map(|phrase| Phrase::new(phrase, name == "currency"));
        phrases.entry(name).or_default().extend(parts);
    }
    phrases
});

/// The lists that are named by a number hold the words for it.
static NUMBER_WORDS: LazyLock<Vec<(u32, &Phrase)>> = LazyLock::new(|| {
    let lists = PHRASES.iter().filter_map(|(name, phrases)| Some((name.parse::<u32>().ok()?, phrases)));
    lists.flat_map(|(number, phrases)| phrases.iter().map(move |phrase| (number, phrase))).collect()
});

pub(crate) fn named_lines(list: &str) -> impl Iterator<Item = (&str, &str)> {
    list.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(": "))
}

struct Phrase {
    pieces: Vec<Piece>,
    starts_word: bool,
    ends_word: bool,
    must_be_alone: bool,
}

#[derive(Clone, Copy)]
enum Piece {
    Letter(char),
    Gap,
    Count,
    Amount,
}

impl Phrase {
    fn new(written: &str, is_literal: bool) -> Self {
        let marked = written.trim_start_matches('?');
        let letters = Text::new(marked.trim_matches(['|', '*'])).plain;
        let piece = |&letter| match letter {
            ' ' => Piece::Gap,
            '#' => Piece::Count,
            '$' if !is_literal => Piece::Amount,
            _ => Piece::Letter(letter),
        };
        let is_latin = |letter: Option<&char>| letter.is_some_and(char::is_ascii_alphanumeric);
        Self {
            pieces: letters.iter().map(piece).collect(),
            starts_word: marked.starts_with('|') || is_latin(letters.first()),
            ends_word: marked.ends_with('|') || (is_latin(letters.last()) && !marked.ends_with('*')),
            must_be_alone: marked != written,
        }
    }
}

/// Where a phrase stands, and the numbers that filled its `#` and `$`.
#[derive(Clone, Default)]
pub(crate) struct Found {
    pub span: Range<usize>,
    pub numbers: Vec<Decimal>,
    pub has_currency: bool,
}

/// A text as letters, so that phrases are found in its plain form and cut out of its folded one.
#[derive(Clone)]
pub(crate) struct Text {
    folded: Vec<char>,
    plain: Vec<char>,
}

impl Text {
    pub fn new(text: &str) -> Self {
        let both = |letter: char| Some((letter, plain(letter.encode_utf8(&mut [0; 4])).chars().next()?));
        let (folded, plain) = fold(text).chars().filter_map(both).unzip();
        Self { folded, plain }
    }

    pub fn len(&self) -> usize {
        self.folded.len()
    }

    pub fn part(&self, span: Range<usize>) -> Self {
        Self { folded: self.folded[span.clone()].into(), plain: self.plain[span].into() }
    }

    pub fn letter(&self, at: usize) -> Option<char> {
        self.folded.get(at).copied()
    }

    pub fn words(&self) -> String {
        self.folded.iter().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The words with a capital in front. The encoder reads that best, and case then makes no difference.
    pub fn sentence(&self) -> String {
        let words = self.words();
        let mut letters = words.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    }

    /// Whether the text has a word that could name a product or a subject.
    pub fn says_something(&self) -> bool {
        weightiest_role(&self.words()) == Role::Meaningful
    }

    pub fn erase(&mut self, span: Range<usize>) {
        self.folded[span.clone()].fill(' ');
        self.plain[span].fill(' ');
    }

    /// Erases the first phrase of a list, and returns it.
    pub fn take(&mut self, list: &str) -> Option<Found> {
        let found = self.find(list).next()?;
        self.erase(found.span.clone());
        Some(found)
    }

    /// At each place in turn, the longest phrase of a list that starts there.
    pub fn find(&self, list: &str) -> impl Iterator<Item = Found> {
        let phrases = PHRASES.get(list).map_or(&[][..], Vec::as_slice);
        (0..self.len()).filter_map(move |at| self.longest(phrases, at))
    }

    /// The phrase of a list that is the next thing from `at` on.
    pub fn next_is(&self, list: &str, at: usize) -> Option<Found> {
        self.longest(&PHRASES[list], self.after_gap(at))
    }

    pub fn is_all_it_says(&self, span: Range<usize>) -> bool {
        let mut rest = self.clone();
        rest.erase(span);
        !rest.says_something()
    }

    fn longest(&self, phrases: &[Phrase], at: usize) -> Option<Found> {
        phrases.iter().filter_map(|phrase| self.matches(phrase, at)).max_by_key(|found| found.span.end)
    }

    fn matches(&self, phrase: &Phrase, start: usize) -> Option<Found> {
        let (mut at, mut found) = (start, Found::default());
        for piece in &phrase.pieces {
            at = match *piece {
                Piece::Letter(letter) => (self.plain.get(at) == Some(&letter)).then_some(at + 1)?,
                Piece::Gap if self.plain.get(at) == Some(&'-') && self.is_letter(at + 1) => at + 1,
                Piece::Gap => self.after_gap(at),
                Piece::Count => {
                    let (count, end) = self.count(at)?;
                    found.numbers.push(count.into());
                    end
                }
                Piece::Amount => self.amount(at, &mut found)?,
            };
        }
        found.span = start..at;
        let is_cut = (phrase.starts_word && self.is_inside_word(start))
            || (phrase.ends_word && self.is_inside_word(at));
        (!is_cut && (!phrase.must_be_alone || self.is_all_it_says(start..at))).then_some(found)
    }

    /// A whole number that starts at `at`, and where it ends.
    pub fn count(&self, at: usize) -> Option<(u32, usize)> {
        if let Some(end) = self.digits_end(at) {
            return Some((self.plain[at..end].iter().collect::<String>().parse().ok()?, end));
        }
        NUMBER_WORDS
            .iter()
            .filter_map(|(number, word)| Some((*number, self.matches(word, at)?.span.end)))
            .max()
    }

    fn amount(&self, start: usize, found: &mut Found) -> Option<usize> {
        let before = self.longest(&PHRASES["currency"], start);
        let at = before.as_ref().map_or(start, |currency| self.after_gap(currency.span.end));
        let mut end = self.digits_end(at)?;
        let digits: String = self.plain[at..end].iter().collect();
        // A separator before the last three digits groups thousands, whichever it is.
        let (whole, cents) =
            digits.rsplit_once(['.', ',']).filter(|(_, last)| last.len() != 3).unwrap_or((&digits, "0"));
        let mut amount: Decimal = format!("{}.{cents}", whole.replace(['.', ','], "")).parse().ok()?;
        if let Some(factor @ ('千' | '천' | '万' | '만')) = self.plain.get(end) {
            amount = amount.checked_mul(if matches!(factor, '千' | '천') { 1_000 } else { 10_000 }.into())?;
            end += 1;
        }
        let after = if before.is_none() { self.next_is("currency", end) } else { None };
        found.numbers.push(amount);
        found.has_currency |= before.is_some() || after.is_some();
        Some(after.map_or(end, |currency| currency.span.end))
    }

    /// The end of a number that starts at `at`, with its separators.
    fn digits_end(&self, at: usize) -> Option<usize> {
        let is_digit = |at: usize| self.plain.get(at).is_some_and(char::is_ascii_digit);
        let is_part = |at: usize| {
            is_digit(at)
                || (matches!(self.plain.get(at), Some('.' | ','))
                    && at > 0
                    && is_digit(at - 1)
                    && is_digit(at + 1))
        };
        if !is_digit(at) || (at > 0 && is_part(at - 1)) {
            return None;
        }
        (at..).find(|&at| !is_part(at))
    }

    pub fn after_gap(&self, at: usize) -> usize {
        (at..self.len()).find(|&at| self.plain[at] != ' ').unwrap_or(self.len())
    }

    pub fn is_letter(&self, at: usize) -> bool {
        self.plain.get(at).is_some_and(|letter| letter.is_alphabetic())
    }

    /// Whether the letters before and at `at` are of one script.
    fn is_inside_word(&self, at: usize) -> bool {
        let script = |at: usize| match self.folded.get(at)? {
            letter if !letter.is_alphabetic() => None,
            ..='\u{24f}' => Some('a'),
            'ぁ'..='ゖ' => Some('ぁ'),
            '\u{600}'..='\u{6ff}' => Some('ا'),
            '가'..='힣' => Some('가'),
            _ => None,
        };
        at > 0 && script(at).is_some() && script(at) == script(at - 1)
    }
}
