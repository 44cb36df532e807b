//! Whether a typed message only calls off the card that is waiting.

use std::sync::LazyLock;

use crate::{Lang, Replacements, Strings, words};

/// A longer message says more than "cancel", and is left to the assistant.
const MAX_BYTES: usize = 160;

static WITHDRAWING: LazyLock<Vec<String>> = LazyLock::new(|| phrases("chat.words_withdraw"));
static AROUND: LazyLock<Vec<String>> = LazyLock::new(|| phrases("chat.words_around_withdraw"));

/// Takes the phrases of all languages, since people do not always type in their browser's.
fn phrases(key: &str) -> Vec<String> {
    let built_in = Replacements::new();
    let lists = Lang::ALL.map(|lang| Strings::new(lang, &built_in).get(key));
    lists.iter().flat_map(|list| list.split(',')).map(letters).filter(|phrase| !phrase.is_empty()).collect()
}

/// Chinese and Japanese have no spaces, so no language's are compared.
fn letters(text: &str) -> String {
    words(text).concat()
}

/// True for "cancel" and "Please cancel this order", and false for "cancel order SO-1", "don't cancel" and
/// "can I cancel later?": the message must consist of a withdrawing phrase and of words that add nothing.
pub fn asks_to_withdraw(message: &str) -> bool {
    if message.len() > MAX_BYTES {
        return false;
    }
    let text = letters(message);
    // For each position that whole phrases reach: whether a withdrawing one can be among them.
    let mut reached = vec![None; text.len() + 1];
    reached[0] = Some(false);
    for (start, _) in text.char_indices() {
        let Some(has_withdrawn) = reached[start] else { continue };
        for (phrases, withdraws) in [(&*WITHDRAWING, true), (&*AROUND, has_withdrawn)] {
            for phrase in phrases.iter().filter(|phrase| text[start..].starts_with(*phrase)) {
                let end = start + phrase.len();
                reached[end] = reached[end].max(Some(withdraws));
            }
        }
    }
    reached[text.len()] == Some(true)
}
