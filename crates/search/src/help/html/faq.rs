//! Completes an FAQ whose answers a script would fill in.

use std::collections::HashMap;

use super::element::is_question;
use crate::fold::fold;

/// A page with less text than this, and none of its questions, is an empty frame for a script.
const MAX_FRAME_CHARS: usize = 300;

pub(super) struct Answer {
    pub question: String,
    pub markdown: String,
}

/// Puts each answer under its question where the page shows none, and drops questions that stay
/// without one. An answer that the page shows wins, because its JSON-LD may be out of date.
pub(super) fn complete(markdown: &str, answers: &[Answer]) -> String {
    let by_question: HashMap<_, _> = answers.iter().map(|answer| (key(&answer.question), answer)).collect();
    let blocks: Vec<_> = markdown.split("\n\n").filter(|block| !block.is_empty()).collect();
    let asked: Vec<_> = blocks.iter().map(|block| by_question.get(&key(block))).collect();
    let mut completed = Vec::new();
    let mut is_filling = false;
    let last_asked = asked.iter().rposition(Option::is_some);
    for (index, block) in blocks.iter().enumerate() {
        let is_bare = blocks.get(index + 1).is_none_or(|next| {
            asked[index + 1].is_some() || level(next).is_some_and(|next| next <= level(block).unwrap_or(6))
        });
        match asked[index] {
            // What follows the last question of an empty FAQ is the page's closing text.
            Some(answer) if is_bare || (is_filling && last_asked == Some(index)) => {
                completed.push(format!("{block}\n\n{}", answer.markdown));
                is_filling = true;
            }
            Some(_) => {
                completed.push((*block).to_owned());
                is_filling = false;
            }
            None if is_bare && level(block).is_some() && is_question(block) => {}
            None => completed.push((*block).to_owned()),
        }
    }
    if last_asked.is_none() && markdown.chars().count() < MAX_FRAME_CHARS {
        completed
            .extend(answers.iter().map(|answer| format!("## {}\n\n{}", answer.question, answer.markdown)));
    }
    completed.join("\n\n")
}

fn key(text: &str) -> String {
    fold(text).chars().filter(|c| c.is_alphanumeric()).collect()
}

fn level(block: &str) -> Option<usize> {
    let text = block.trim_start_matches('#');
    (text.len() < block.len() && text.starts_with(' ')).then_some(block.len() - text.len())
}
