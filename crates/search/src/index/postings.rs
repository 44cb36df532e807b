//! Reads documents into postings: for each word, where it stands and how prominently.

use std::collections::HashMap;

use super::Document;
use super::stopwords::Votes;
use super::token::{Script, Token, grams, is_clitic, tokens, word_pairs};
use crate::fold;

/// A posting packs a position above one byte of prominence.
pub(crate) const MAX_POSITIONS: usize = 1 << 24;

/// The prominence of any mention in a title is above this, and that of any in a body is below.
pub(crate) const IN_TITLE: f32 = 100.0;

pub(crate) fn unpack(posting: u32) -> (usize, f32) {
    ((posting >> 8) as usize, f32::from(posting as u8))
}

#[derive(Default)]
pub(crate) struct Postings {
    pub by_word: HashMap<String, Vec<u32>>,
    pub votes: Votes,
}

impl Postings {
    /// Any mention in a title outranks any in a body, and short texts outrank long ones.
    pub fn add(&mut self, document: &Document, position: u32) {
        let mut title = self.words(document.title);
        let mut body = self.words(&without_link_targets(document.body));
        // The "6" of the SKU "SL-6" is no size.
        body.extend(
            tokens(&fold(document.key)).iter().map(Token::plain).filter(|part| !is_short_number(part)),
        );
        let in_title = IN_TITLE + 380.0 / (3.0 + title.len() as f32);
        let saturation = 0.6 + body.len() as f32 / 60.0;
        // "How long does shipping take?" should come first for those who ask it in those words.
        if document.title.contains(['?', '؟']) {
            title.extend(word_pairs(&tokens(&fold(document.title))));
        }

        let mut mentions = HashMap::<String, (bool, f32)>::with_capacity(title.len() + body.len());
        for word in title {
            mentions.entry(word).or_default().0 = true;
        }
        for word in body {
            mentions.entry(word).or_default().1 += 1.0;
        }
        for (word, (titled, count)) in mentions {
            let prominence = if titled { in_title } else { 0.0 } + 60.0 * count / (count + saturation);
            self.by_word.entry(word).or_default().push(position << 8 | u32::from((prominence as u8).max(1)));
        }
    }

    fn words(&mut self, text: &str) -> Vec<String> {
        let folded = fold(text);
        let tokens = tokens(&folded);
        let mut words = Vec::with_capacity(tokens.len());
        for (at, token) in tokens.iter().enumerate() {
            let word = token.plain();
            let is_stopword = self.votes.count(token);
            if !token.script.is_spaced() {
                let (shortest, longest) = token.script.gram_lengths();
                for length in shortest.min(word.chars().count())..=longest {
                    words.extend(grams(&word, length).map(str::to_owned));
                }
                continue;
            }
            let tied =
                at.checked_sub(1).map(|before| &tokens[before]).filter(|before| before.is_tied_to(token));
            if let Some(before) =
                tied.filter(|before| [before.script, token.script].contains(&Script::Letters))
            {
                words.push(before.plain() + &word);
            }
            if !is_clitic(&tokens, at) && !is_stopword {
                words.push(word);
            }
        }
        words
    }
}

fn is_short_number(word: &str) -> bool {
    word.len() <= 2 && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The addresses of Markdown links are not words that a reader sees.
fn without_link_targets(markdown: &str) -> String {
    let mut parts = markdown.split("](");
    let first = parts.next();
    first.into_iter().chain(parts.map(|part| &part[part.find(')').unwrap_or(0)..])).collect()
}
