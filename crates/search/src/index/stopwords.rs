//! Stopwords: question words and other small ones, read from the model-written lists in `stopwords/`.
//!
//! Entries are separated by white space, and `#` starts a comment line.
//!
//! | Entry | Meaning |
//! |---|---|
//! | `word` | Counts for nothing |
//! | `how_long` | These two words count for nothing when they stand together |
//! | `?hat` | Means something elsewhere, so it is a stopword only in a query in this language |
//! | `~price` | Says little in a shop: see [`Role::Weak`] |
//! | `+有機` | Meaningful, although it holds a stopword |
//! | `-은` | A Korean ending |

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use super::token::{Script, Token, is_clitic};
use crate::fold::{fold, plain};

/// In the order of [`LISTS`]; the first wins a tie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    English,
    Spanish,
    French,
    German,
    Portuguese,
    Arabic,
    Chinese,
    Japanese,
    Korean,
}

const LISTS: [(Language, &str); 9] = [
    (Language::English, include_str!("../../stopwords/en.txt")),
    (Language::Spanish, include_str!("../../stopwords/es.txt")),
    (Language::French, include_str!("../../stopwords/fr.txt")),
    (Language::German, include_str!("../../stopwords/de.txt")),
    (Language::Portuguese, include_str!("../../stopwords/pt.txt")),
    (Language::Arabic, include_str!("../../stopwords/ar.txt")),
    (Language::Chinese, include_str!("../../stopwords/zh.txt")),
    (Language::Japanese, include_str!("../../stopwords/ja.txt")),
    (Language::Korean, include_str!("../../stopwords/ko.txt")),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Stopword,
    /// Helps to rank, and counts only in a query that has nothing meaningful.
    Weak,
    Meaningful,
}

/// The languages in which a word has each role, as one bit for each language.
#[derive(Clone, Copy, Default)]
struct Entry {
    stopword: u16,
    stopword_at_home: u16,
    weak: u16,
    kept: u16,
}

#[derive(Default)]
struct Lists {
    words: HashMap<Box<str>, Entry>,
    pairs: HashSet<Box<str>>,
    endings: HashSet<Box<str>>,
}

static ENTRIES: LazyLock<Lists> = LazyLock::new(|| {
    let mut lists = Lists::default();
    for (language, list) in LISTS {
        for entry in list.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace) {
            lists.add(language, &fold(entry));
        }
    }
    lists
});

impl Lists {
    fn add(&mut self, language: Language, entry: &str) {
        let word = entry.trim_start_matches(['?', '~', '+', '-']);
        let mark = &entry[..entry.len() - word.len()];
        let plain = plain(word);
        if mark == "-" {
            self.endings.insert(plain.into());
        } else if word.contains('_') {
            self.pairs.insert(plain.into());
        } else {
            // People leave accents out, but "für" must not take "fur" away from English.
            let plain_mark = if mark.is_empty() && plain != word && plain.len() < 4 { "?" } else { mark };
            for (word, mark) in [(word, mark), (&plain, plain_mark)] {
                let entry = self.words.entry(word.into()).or_default();
                *match mark {
                    "?" => &mut entry.stopword_at_home,
                    "~" => &mut entry.weak,
                    "+" => &mut entry.kept,
                    _ => &mut entry.stopword,
                } |= language.bit();
            }
        }
    }
}

impl Language {
    fn bit(self) -> u16 {
        1 << self as u16
    }
}

/// Latin words are looked up with their accents, since "thé" is not "the".
fn entry(word: &str) -> Entry {
    let find = |word: &str| ENTRIES.words.get(word).copied();
    let found = if is_arabic(word) {
        let word = plain(word);
        find(&word).or_else(|| find(word.strip_prefix('و').filter(|rest| rest.chars().count() > 1)?))
    } else {
        find(word)
    };
    found.unwrap_or_default()
}

fn is_arabic(word: &str) -> bool {
    word.starts_with(|c| matches!(c, '\u{600}'..='\u{6ff}'))
}

pub(crate) fn is_weak(word: &str) -> bool {
    entry(word).weak != 0
}

/// Counts stopwords and scripts to tell which language a text is in.
#[derive(Default)]
pub(crate) struct Votes([usize; LISTS.len()]);

impl Votes {
    /// Counts `token`, and says whether it is a stopword wherever it stands.
    pub fn count(&mut self, token: &Token) -> bool {
        // Japanese has Chinese characters too, so its kana count double.
        let by_script = match token.script {
            Script::Han => Some((Language::Chinese, 1)),
            Script::Hiragana | Script::Katakana => Some((Language::Japanese, 2)),
            Script::Hangul => Some((Language::Korean, 1)),
            _ if is_arabic(token.text) => Some((Language::Arabic, 1)),
            _ => None,
        };
        if let Some((language, votes)) = by_script {
            self.0[language as usize] += votes;
        }
        let stopword = if token.script.is_spaced() { entry(token.text).stopword } else { 0 };
        for (votes, (language, _)) in self.0.iter_mut().zip(LISTS) {
            *votes += usize::from(stopword & language.bit() != 0);
        }
        stopword != 0
    }

    pub fn winner(&self) -> Option<Language> {
        let (votes, (language, _)) = self.0.iter().zip(LISTS).rev().max_by_key(|(votes, _)| **votes)?;
        (*votes > 0).then_some(language)
    }
}

/// The role of the spaced word at `at`, in a query in `language`.
pub(crate) fn word_role(tokens: &[Token], at: usize, language: Option<Language>) -> Role {
    let paired = |first: usize| match tokens.get(first..first + 2) {
        Some([a, b]) => ENTRIES.pairs.contains(plain(&format!("{}_{}", a.text, b.text)).as_str()),
        _ => false,
    };
    let entry = entry(tokens[at].text);
    let at_home = language.is_some_and(|language| entry.stopword_at_home & language.bit() != 0);
    if entry.stopword != 0 || at_home || is_clitic(tokens, at) || paired(at) || (at > 0 && paired(at - 1)) {
        Role::Stopword
    } else if entry.weak != 0 {
        Role::Weak
    } else {
        Role::Meaningful
    }
}

/// No entry of a language without spaces has more characters.
const LONGEST_ENTRY: usize = 8;
/// On one Korean word: 양말 + 들 + 에 + 는.
const MOST_ENDINGS: usize = 4;

fn listed_role(text: &str, language: Language) -> Option<Role> {
    let entry = ENTRIES.words.get(text)?;
    [(entry.kept, Role::Meaningful), (entry.stopword, Role::Stopword), (entry.weak, Role::Weak)]
        .into_iter()
        .find_map(|(languages, role)| (languages & language.bit() != 0).then_some(role))
}

fn prefixes_longest_first(text: &str) -> impl Iterator<Item = &str> {
    let end = text.char_indices().nth(LONGEST_ENTRY).map_or(text.len(), |(at, _)| at);
    text[..end].char_indices().rev().map(|(at, c)| &text[..at + c.len_utf8()])
}

fn suffixes_longest_first(text: &str) -> impl Iterator<Item = &str> {
    let start = text.char_indices().nth_back(LONGEST_ENTRY - 1).map_or(0, |(at, _)| at);
    text[start..].char_indices().map(move |(at, _)| &text[start + at..])
}

/// Divides the plain form of a Chinese, Japanese or Korean run by role. `follows` is the script
/// that touches its start. Stopwords may be left out.
pub(crate) fn run_roles(
    run: &str,
    script: Script,
    follows: Option<Script>,
    japanese: bool,
) -> Vec<(&str, Role)> {
    let (word, language) = match script {
        Script::Han => return han_roles(run, if japanese { Language::Japanese } else { Language::Chinese }),
        Script::Hiragana => (without_grammar(run, follows), Language::Japanese),
        Script::Hangul => (without_endings(run, follows.is_some()), Language::Korean),
        // Katakana spells names, also ones that sound like grammar.
        _ => {
            let weak = listed_role(run, Language::Japanese) == Some(Role::Weak);
            return vec![(run, if weak { Role::Weak } else { Role::Meaningful })];
        }
    };
    if word.is_empty() {
        Vec::new()
    } else {
        vec![(word, listed_role(word, language).unwrap_or(Role::Meaningful))]
    }
}

fn han_roles(run: &str, language: Language) -> Vec<(&str, Role)> {
    let mut pieces: Vec<(&str, Role)> = Vec::new();
    let mut at = 0;
    while let Some(c) = run[at..].chars().next() {
        let listed = prefixes_longest_first(&run[at..])
            .find_map(|text| Some((text.len(), listed_role(text, language)?)));
        let (length, role) = listed.unwrap_or((c.len_utf8(), Role::Meaningful));
        let joined = pieces.pop_if(|last| last.1 == role).map_or(0, |last| last.0.len());
        pieces.push((&run[at - joined..at + length], role));
        at += length;
    }
    pieces
}

/// Hiragana spells grammar, and some names. What is left of the name after peeling is still found,
/// because documents are indexed whole.
fn without_grammar(run: &str, follows: Option<Script>) -> &str {
    let is_stopword = |text: &&str| listed_role(text, Language::Japanese) == Some(Role::Stopword);
    let length = |text: &str| text.chars().count();
    let mut word = run;
    // One kana can be a particle only where there is a word for it to follow.
    while listed_role(word, Language::Japanese) != Some(Role::Meaningful)
        && let Some(end) = suffixes_longest_first(word).find(is_stopword)
        && (length(end) > 1 || length(word) != 2 || follows.is_some())
    {
        word = &word[..word.len() - end.len()];
    }
    let mut after_word = follows.is_some();
    while let Some(start) = prefixes_longest_first(word).find(is_stopword)
        && (length(start) > 1 || after_word)
    {
        after_word = length(start) > 1 && !after_word;
        word = &word[start.len()..];
    }
    let is_verb_ending = follows == Some(Script::Han) && run.starts_with(word) && length(word) <= 2;
    if is_verb_ending || length(word) < 2 { "" } else { word }
}

/// `attached` is true for the particle in "USB는".
fn without_endings(run: &str, attached: bool) -> &str {
    let mut word = run;
    for _ in 0..MOST_ENDINGS {
        if listed_role(word, Language::Korean).is_some() {
            break;
        }
        let stem =
            suffixes_longest_first(word).filter(|end| ENTRIES.endings.contains(*end)).find_map(|end| {
                let stem = &word[..word.len() - end.len()];
                // Most one-syllable endings also end nouns: 사과 is not 사 with 과.
                let is_safe = attached || end.chars().count() > 1 || "은는을를".contains(end);
                (stem.chars().count() > 1 || (is_safe && (attached || !stem.is_empty()))).then_some(stem)
            });
        match stem {
            Some(stem) => word = stem,
            None => break,
        }
    }
    word
}
