//! Finds fixed phrases in a sentence, in any case, width or accents.

use super::token::{Script, tokens};
use crate::fold::{fold, plain};

/// Phrases in Latin letters match whole words. Others match anywhere, since Chinese has no spaces and
/// Arabic and Korean attach their small words.
pub struct Phrases(Vec<String>);

impl Phrases {
    pub fn new<'a>(phrases: impl IntoIterator<Item = &'a str>) -> Self {
        let pattern = |phrase| {
            let spaced = spaced(phrase);
            let is_one_arabic_letter = spaced.trim().len() == 2 && !spaced.is_ascii();
            let is_whole = spaced.contains(|c: char| c.is_ascii_alphabetic()) || is_one_arabic_letter;
            if is_whole { spaced } else { spaced.trim().to_owned() }
        };
        Self(phrases.into_iter().map(pattern).filter(|pattern| !pattern.is_empty()).collect())
    }

    pub fn occur_in(&self, text: &str) -> bool {
        let text = spaced(text);
        self.0.iter().any(|phrase| text.contains(phrase))
    }

    /// The stretches of `text` between the phrases, in a form that is only good for searching.
    pub fn split(&self, text: &str) -> Vec<String> {
        let cut = self.0.iter().fold(spaced(text), |text, phrase| text.replace(phrase, " \n "));
        cut.lines().map(str::trim).filter(|part| !part.is_empty()).map(str::to_owned).collect()
    }
}

/// The words of `text` with one space between them and at both ends. Codes such as "ws-100" stay whole.
fn spaced(text: &str) -> String {
    let folded = fold(text);
    let tokens = tokens(&folded);
    let mut spaced = String::from(" ");
    for (at, token) in tokens.iter().enumerate() {
        if let Some(before) = at.checked_sub(1).map(|at| &tokens[at]) {
            let is_one_run =
                token.gap.is_empty() && ![before, token].iter().any(|it| it.script == Script::Letters);
            spaced += if before.is_tied_to(token) || is_one_run { token.gap } else { " " };
        }
        spaced += &plain(token.text);
    }
    spaced + " "
}

#[cfg(test)]
mod tests {
    use super::Phrases;

    #[test]
    fn latin_phrases_match_whole_words_and_others_match_anywhere() {
        let phrases = Phrases::new(["cart", " where's my", "dónde está", "退貨", "إرجاع", "取り消", ""]);
        for text in
            ["MY ＣＡＲＴ!", "where’s  my hat", "donde esta", "我要退货", "سياسة الارجاع", "取り消したい"]
        {
            assert!(phrases.occur_in(text), "{text}");
        }
        for text in ["a carton", "la carte", "退，貨", ""] {
            assert!(!phrases.occur_in(text), "{text}");
        }
    }

    #[test]
    fn splitting_keeps_codes_and_longer_words_whole() {
        let phrases = Phrases::new(["and", "和", "و"]);
        assert_eq!(phrases.split("Sandals and WS-100"), ["sandals", "ws-100"]);
        assert_eq!(phrases.split("杯子和水"), ["杯子", "水"]);
        assert_eq!(phrases.split("كوب و صوف"), ["كوب", "صوف"]);
    }
}
