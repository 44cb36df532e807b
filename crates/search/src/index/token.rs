//! Cuts folded text into runs of one script.

use unicode_normalization::char::is_combining_mark;

use crate::fold::plain;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Script {
    /// Any alphabet that puts spaces between words.
    Letters,
    Digits,
    Han,
    Hiragana,
    Katakana,
    Hangul,
}

impl Script {
    fn of(c: char) -> Option<Self> {
        Some(match c {
            'a'..='z' => Self::Letters,
            '0'..='9' => Self::Digits,
            ..='\u{7f}' => return None,
            '々' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}' if c.is_alphabetic() => Self::Han,
            'ぁ'..='ゖ' => Self::Hiragana,
            'ァ'..='ヺ' => Self::Katakana,
            '가'..='힣' => Self::Hangul,
            'ー' => return None,
            _ if c.is_alphanumeric() => Self::Letters,
            _ => return None,
        })
    }

    /// Whether a run is one word. Other runs are searched by their character sequences.
    pub fn is_spaced(self) -> bool {
        matches!(self, Self::Letters | Self::Digits)
    }

    /// The shortest and longest sequences that are indexed. Kana are sounds, so it takes more of
    /// them to mean something.
    pub fn gram_lengths(self) -> (usize, usize) {
        if matches!(self, Self::Hiragana | Self::Katakana) { (2, 3) } else { (1, 2) }
    }

    /// A decimal such as "0.5" is one run, so that it is not found among fives.
    fn run_length(self, text: &str) -> usize {
        let length = text.find(|c| !self.goes_on_with(c)).unwrap_or(text.len());
        match text[length..]
            .strip_prefix(['.', ','])
            .map(|rest| rest.bytes().take_while(u8::is_ascii_digit).count())
        {
            Some(decimals @ 1..) if self == Self::Digits => length + 1 + decimals,
            _ => length,
        }
    }

    fn goes_on_with(self, c: char) -> bool {
        Self::of(c) == Some(self)
            || match self {
                Self::Letters => !c.is_ascii() && is_combining_mark(c),
                Self::Hiragana | Self::Katakana => c == 'ー',
                _ => false,
            }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub script: Script,
    /// What stands between the previous token and this one.
    pub gap: &'a str,
}

impl Token<'_> {
    /// The form in which the token is indexed. "0,50" is "0.5", and "1,000" is "1000".
    pub fn plain(&self) -> String {
        match self.text.split_once(['.', ',']) {
            Some((whole, part)) if part.len() == 3 && whole != "0" => format!("{whole}{part}"),
            Some((whole, part)) => {
                format!("{whole}.{}", part.trim_end_matches('0')).trim_end_matches('.').into()
            }
            None => plain(self.text),
        }
    }

    /// Whether this and `next` are parts of one word or code, as in "t-shirt", "500ml" or "ws_1.2".
    pub fn is_tied_to(&self, next: &Token) -> bool {
        self.script.is_spaced()
            && next.script.is_spaced()
            && matches!(next.gap, "" | "-" | "_" | "." | "/" | "ー")
    }
}

pub(crate) fn tokens(folded: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = folded;
    while let Some((start, script)) = rest.char_indices().find_map(|(at, c)| Some((at, Script::of(c)?))) {
        let (gap, run) = rest.split_at(start);
        let (text, after) = run.split_at(script.run_length(run));
        tokens.push(Token { text, script, gap });
        rest = after;
    }
    tokens
}

/// Whether the token at `at` is a scrap left by an apostrophe: the "s" of "men's", the "l" of "l'eau".
pub(crate) fn is_clitic(tokens: &[Token], at: usize) -> bool {
    let apostrophe = |at: usize| at > 0 && tokens.get(at).is_some_and(|token| token.gap == "'");
    let token = &tokens[at];
    token.script == Script::Letters && token.text.len() <= 2 && (apostrophe(at) || apostrophe(at + 1))
}

/// Every two neighbouring words, with a space between them.
pub(crate) fn word_pairs<'a>(tokens: &'a [Token]) -> impl Iterator<Item = String> + 'a {
    let pairs = tokens.windows(2).filter(|pair| pair.iter().all(|token| token.script == Script::Letters));
    pairs.map(|pair| plain(&format!("{} {}", pair[0].text, pair[1].text)))
}

/// Every sequence of `length` characters in `text`.
pub(crate) fn grams(text: &str, length: usize) -> impl Iterator<Item = &str> {
    let edges = || text.char_indices().map(|(at, _)| at).chain([text.len()]);
    edges().zip(edges().skip(length)).map(|(start, end)| &text[start..end])
}
