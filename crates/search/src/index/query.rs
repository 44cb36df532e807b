//! Turns what a shopper typed into look-ups.
//!
//! A query is a row of *units* (words, or characters where there are no spaces), each with a weight.
//! A *probe* is a set of indexed words that vouches for some units. A document's coverage is the
//! weight of the units that are vouched for in it.

use std::collections::HashSet;
use std::ops::Range;

use super::stopwords::{self, Language, Role, Votes};
use super::token::{Script, Token, grams, tokens, word_pairs};
use super::vocabulary::Vocabulary;
use crate::fold;

/// The weight of an ordinary word.
const WORD: u32 = 60;
/// Credits, in tenths of a unit's weight.
pub(crate) const FULL: u32 = 10;
const GUESSED: u32 = 8;
const STRAY_CHARACTER: u32 = 5;
/// The credit for a question's wording. It only orders hits of equal coverage.
const WORDING: u32 = 2;
/// At most this many unknown words are checked for typos.
const MAX_GUESSED_WORDS: usize = 8;
const MAX_WORD_PAIRS: usize = 16;
const CLOTHING_SIZES: [&str; 8] = ["xxs", "xs", "s", "m", "l", "xl", "xxl", "xxxl"];

pub(crate) struct Probe {
    /// Rows of the vocabulary.
    pub rows: Vec<usize>,
    /// The row spelled as typed, which ranks above its inflections.
    pub as_typed: Option<usize>,
    pub units: Range<usize>,
    pub credit: u32,
    /// Whether this alone makes a document a hit. A "2" or a stray character does not.
    pub leads: bool,
}

pub(crate) struct Query {
    pub weights: Vec<u32>,
    /// The first unit of each number and clothing size.
    pub sizes: Vec<usize>,
    pub probes: Vec<Probe>,
}

/// A word, or a stretch of a run without spaces, in plain form.
struct Piece {
    text: String,
    script: Script,
    role: Role,
    /// The index of its token.
    token: usize,
    /// The number of parts of the code that it belongs to, such as "ord-1001".
    code_parts: Option<u32>,
}

impl Query {
    /// `catalogue` is the language of the documents, assumed when the query does not show its own.
    pub fn new(tokens: &[Token], vocabulary: &Vocabulary, catalogue: Option<Language>) -> Self {
        let language = language_of(tokens);
        let mut pieces = pieces(tokens, language);
        // Weak words are searched for when nothing else can be, as "order" is in "order SO1001".
        let is_unknown_code =
            |piece: &Piece| piece.code_parts.is_some() && vocabulary.forms(&piece.text).is_empty();
        if pieces.iter().all(|piece| piece.role != Role::Meaningful || is_unknown_code(piece)) {
            for piece in pieces.iter_mut().filter(|piece| piece.role == Role::Weak) {
                piece.role = Role::Meaningful;
            }
        }
        let mut planner = Planner {
            query: Self { weights: Vec::new(), sizes: Vec::new(), probes: Vec::new() },
            vocabulary,
            english: language.or(catalogue) == Some(Language::English),
            guesses_left: MAX_GUESSED_WORDS,
        };
        planner.plan(&pieces);
        for pair in word_pairs(tokens).take(MAX_WORD_PAIRS) {
            planner.add_probe(&pair, 0..0, WORDING, false);
        }
        planner.query
    }
}

/// The role of the word in `text` that says most: [`Role::Stopword`] for "hello" or "thank you".
pub fn weightiest_role(text: &str) -> Role {
    let folded = fold(text);
    let tokens = tokens(&folded);
    pieces(&tokens, language_of(&tokens)).iter().map(|piece| piece.role).max().unwrap_or(Role::Stopword)
}

/// None if the text does not show its language, as a single word in Latin letters seldom does.
pub fn is_english(text: &str) -> Option<bool> {
    language_of(&tokens(&fold(text))).map(|language| language == Language::English)
}

pub(crate) fn language_of(tokens: &[Token]) -> Option<Language> {
    let mut votes = Votes::default();
    for token in tokens {
        votes.count(token);
    }
    votes.winner()
}

fn pieces(tokens: &[Token], language: Option<Language>) -> Vec<Piece> {
    let japanese = tokens.iter().any(|token| matches!(token.script, Script::Hiragana | Script::Katakana));
    let mut pieces = Vec::new();
    let mut at = 0;
    for tied in tokens.chunk_by(Token::is_tied_to) {
        let code_parts = tied.iter().any(|token| token.script == Script::Digits).then_some(tied.len() as u32);
        for token @ &Token { script, gap, .. } in tied {
            let text = token.plain();
            let roles = if code_parts.is_some() {
                vec![(&*text, Role::Meaningful)]
            } else if script.is_spaced() {
                vec![(&*text, stopwords::word_role(tokens, at, language))]
            } else {
                let follows = (at > 0 && gap.is_empty()).then(|| tokens[at - 1].script);
                stopwords::run_roles(&text, script, follows, japanese)
            };
            let roles = roles.into_iter().filter(|(text, _)| !text.is_empty());
            pieces.extend(roles.map(|(text, role)| Piece {
                text: text.into(),
                script,
                role,
                token: at,
                code_parts,
            }));
            at += 1;
        }
    }
    pieces
}

struct Planner<'a> {
    query: Query,
    vocabulary: &'a Vocabulary,
    english: bool,
    guesses_left: usize,
}

impl Planner<'_> {
    fn plan(&mut self, pieces: &[Piece]) {
        let mut seen = HashSet::new();
        let mut previous: Option<(&Piece, usize)> = None;
        for piece in pieces {
            let first_unit = self.query.weights.len();
            match piece.role {
                Role::Stopword if piece.script == Script::Han => {
                    grams(&piece.text, 2).for_each(|gram| self.add_probe(gram, 0..0, WORDING, false));
                }
                Role::Stopword => {}
                _ if !seen.insert(&piece.text) => {}
                _ if piece.script.is_spaced() => self.add_word(piece),
                _ => self.add_run(piece),
            }
            if let Some((before, start)) = previous {
                self.add_bridge(before, piece, start..self.query.weights.len());
            }
            previous = Some((piece, first_unit));
        }
    }

    /// Looks for two neighbours written as one.
    fn add_bridge(&mut self, before: &Piece, after: &Piece, units: Range<usize>) {
        if units.is_empty() {
            return;
        }
        if before.token == after.token {
            // What was taken for a stopword may be part of a name, which then ranks first.
            let pair: String =
                before.text.chars().last().into_iter().chain(after.text.chars().next()).collect();
            self.add_probe(&pair, 0..0, FULL, false);
        } else if [before, after].iter().all(|piece| piece.script.is_spaced() && piece.role != Role::Stopword)
            && before.token + 1 == after.token
        {
            let numbers = before.script == Script::Digits && after.script == Script::Digits;
            if !numbers {
                self.add_probe(&format!("{}{}", before.text, after.text), units, FULL, true);
            }
        }
    }

    fn add_word(&mut self, piece: &Piece) {
        let word = &*piece.text;
        if piece.role == Role::Weak {
            self.add_probe(word, 0..0, FULL, false);
            return;
        }
        let length = word.chars().count();
        // Quantities, sizes and order numbers are often in a question and not in its answer.
        let (weight, leads) = match piece.code_parts {
            Some(parts) => ((WORD / 2 / parts).max(1), length > 2),
            None if length == 1 => (WORD / 2, false),
            None => (WORD, true),
        };
        // A word has two units, so that each half of a compound can be matched by itself.
        let units = self.add_units(2, weight.div_ceil(2));
        if piece.script == Script::Digits || CLOTHING_SIZES.contains(&word) {
            self.query.sizes.push(units.start);
        }
        let mut rows = self.vocabulary.forms(word);
        if !self.english && piece.code_parts.is_none() {
            rows.extend(self.vocabulary.continental_forms(word));
        }
        if !rows.is_empty() {
            self.push(rows, word, units, FULL, leads);
        } else if self.guesses_left > 0 && piece.code_parts.is_none() {
            self.guesses_left -= 1;
            let guesses = self.vocabulary.guesses(word);
            if !guesses.is_empty() {
                self.push(guesses, word, units, GUESSED, true);
            } else if let Some([head, tail]) = self.vocabulary.halves(word) {
                let middle = if stopwords::is_weak(tail) { units.end } else { units.start + 1 };
                self.add_probe(head, units.start..middle, GUESSED, true);
                self.add_probe(tail, middle..units.end, GUESSED, middle < units.end);
            }
        }
    }

    fn add_run(&mut self, piece: &Piece) {
        let length = piece.text.chars().count();
        let gram_length = piece.script.gram_lengths().1.min(length);
        if piece.role == Role::Weak {
            grams(&piece.text, gram_length).for_each(|gram| self.add_probe(gram, 0..0, FULL, false));
            return;
        }
        let characters_in_a_word = if matches!(piece.script, Script::Han | Script::Hangul) { 2 } else { 4 };
        let units = self.add_units(length, WORD / length.min(characters_in_a_word) as u32);
        for (gram, unit) in grams(&piece.text, gram_length).zip(units.clone()) {
            self.add_probe(gram, unit..unit + gram_length, FULL, true);
        }
        // 羊毛襪 is in 羊毛保暖襪, though not in one piece.
        if piece.script == Script::Han && length > 1 {
            for (character, unit) in grams(&piece.text, 1).zip(units) {
                self.add_probe(character, unit..unit + 1, STRAY_CHARACTER, false);
            }
        }
    }

    fn add_units(&mut self, count: usize, weight: u32) -> Range<usize> {
        let start = self.query.weights.len();
        self.query.weights.resize(start + count, weight);
        start..start + count
    }

    fn add_probe(&mut self, word: &str, units: Range<usize>, credit: u32, leads: bool) {
        self.push(self.vocabulary.forms(word), word, units, credit, leads);
    }

    fn push(&mut self, mut rows: Vec<usize>, typed: &str, units: Range<usize>, credit: u32, leads: bool) {
        if !rows.is_empty() {
            rows.sort_unstable();
            rows.dedup();
            let as_typed = self.vocabulary.words.find(typed);
            self.query.probes.push(Probe { rows, as_typed, units, credit, leads });
        }
    }
}
