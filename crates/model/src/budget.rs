//! How much of a history fits in a prompt.

use std::collections::HashMap;

use crate::Message;

/// Each message costs this many tokens for its role marker and delimiters.
const TOKENS_PER_MESSAGE: usize = 4;

/// Counts one token for four ASCII characters, two Arabic or Cyrillic letters, or one CJK character.
pub fn estimate_tokens(text: &str) -> usize {
    quarter_tokens(text.as_bytes()).div_ceil(4)
}

pub(crate) fn quarter_tokens(utf8: &[u8]) -> usize {
    // Only a character that takes three bytes or more starts with 0xE0 or above.
    utf8.len() + utf8.iter().filter(|&&byte| byte >= 0xE0).count()
}

fn message_tokens(message: &Message) -> usize {
    TOKENS_PER_MESSAGE
        + match message {
            Message::User(text) => estimate_tokens(text),
            Message::Assistant { text, calls } => calls.iter().fold(estimate_tokens(text), |sum, call| {
                sum + estimate_tokens(&call.name) + estimate_tokens(&call.arguments.to_string())
            }),
            Message::Result { name, content, .. } => estimate_tokens(name) + estimate_tokens(content),
        }
}

/// The newest whole turns that fit the budget, and always the last turn.
///
/// A history that outgrows the budget is cut to half the budget. It then keeps the same first message
/// until the budget is full again, so that providers' prompt caches work. Pass the whole history each
/// time, because the earlier cuts are worked out again from its first message.
pub fn trim(messages: &[Message], budget_tokens: usize) -> &[Message] {
    let starts = turn_starts(messages);
    let mut tokens_before = vec![0];
    for message in messages {
        tokens_before.push(tokens_before[tokens_before.len() - 1] + message_tokens(message));
    }
    let mut first = 0;
    for last in 0..starts.len() {
        let end = tokens_before[starts.get(last + 1).copied().unwrap_or(messages.len())];
        if end - tokens_before[starts[first]] > budget_tokens {
            while first < last && end - tokens_before[starts[first]] > budget_tokens / 2 {
                first += 1;
            }
        }
    }
    &messages[starts[first]..]
}

/// Where the history may be cut: before a user's message, unless a call is answered after it.
fn turn_starts(messages: &[Message]) -> Vec<usize> {
    let mut starts = vec![0];
    let mut called_at = HashMap::new();
    for (at, message) in messages.iter().enumerate() {
        match message {
            Message::User(_) if at > 0 => starts.push(at),
            Message::User(_) => {}
            Message::Assistant { calls, .. } => called_at.extend(calls.iter().map(|call| (&call.id, at))),
            Message::Result { call_id, .. } => {
                if let Some(call) = called_at.remove(call_id) {
                    starts.truncate(starts.partition_point(|&start| start <= call));
                }
            }
        }
    }
    starts
}
