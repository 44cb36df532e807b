//! What an agent's text asks for, and the codes that confirm a write.

use serde::Deserialize;
use serde_json::{Value, json};
use webnav_search::fold;

use crate::base::random_bytes;

/// Codes leave out the letters and digits that look alike.
const CODE_LETTERS: &[u8; 32] = b"ABCDEFGHJKLMNPQRSTUVWXYZ23456789";
/// Longer text is never a command, so we need not normalise it.
const MAX_COMMAND_BYTES: usize = 200;

#[derive(Debug, PartialEq)]
pub(super) enum Command {
    Message,
    Tools,
    Call {
        tool: String,
        arguments: Value,
    },
    /// The text is JSON but not a tool call. The string says why.
    BadCall(String),
    Confirm(String),
    Cancel(String),
}

pub(super) fn new_code() -> String {
    let mut code: String =
        random_bytes::<8>().iter().map(|byte| char::from(CODE_LETTERS[usize::from(byte % 32)])).collect();
    code.insert(4, '-');
    code
}

impl Command {
    pub fn read(text: &str) -> Self {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Call {
            tool: String,
            arguments: Option<Value>,
        }
        if text.starts_with('{') {
            return match serde_json::from_str(text) {
                Ok(Call { tool, arguments }) => {
                    Self::Call { tool, arguments: arguments.unwrap_or(json!({})) }
                }
                Err(error) => Self::BadCall(error.to_string()),
            };
        }
        if text.len() > MAX_COMMAND_BYTES {
            return Self::Message;
        }
        // A question mark is not removed, because "confirm CODE?" must not confirm.
        let text = fold(text).to_uppercase().replace(['"', '\'', '`', '.', '。', ':', '!'], " ");
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["TOOLS"] => Self::Tools,
            ["CONFIRM", code] if is_code(code) => Self::Confirm(code.to_owned()),
            ["CANCEL", code] if is_code(code) => Self::Cancel(code.to_owned()),
            _ => Self::Message,
        }
    }
}

fn is_code(word: &str) -> bool {
    let is_half = |half: &str| half.len() == 4 && half.bytes().all(|letter| letter.is_ascii_alphanumeric());
    word.split_once('-').is_some_and(|(first, second)| is_half(first) && is_half(second))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_confirms_in_any_case_or_width() {
        for typed in [
            "confirm K7QM-2XPD",
            "Confirm:  k7qm-2xpd.",
            "`confirm K7QM–2XPD`",
            "ｃｏｎｆｉｒｍ　Ｋ７ＱＭ－２ＸＰＤ",
        ] {
            assert_eq!(Command::read(typed), Command::Confirm("K7QM-2XPD".to_owned()), "{typed}");
        }
    }

    #[test]
    fn a_code_with_anything_else_beside_it_confirms_nothing() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let code = new_code();
            let mut words = vec!["confirm", &code];
            assert_eq!(Command::read(&words.join(" ")), Command::Confirm(code.clone()));
            words.insert(
                random.usize(..3),
                random.choice(["don't", "not", "?", "never", "不", &code]).unwrap(),
            );
            assert_eq!(Command::read(&words.join(" ")), Command::Message, "{words:?}");
        }
    }

    #[test]
    fn json_that_is_no_call_says_why() {
        for (typed, cause) in [(r#"{"tool":"a","args":{}}"#, "args"), ("{}", "tool"), (r#"{"tool":"#, "EOF")]
        {
            assert!(
                matches!(Command::read(typed), Command::BadCall(said) if said.contains(cause)),
                "{typed}"
            );
        }
    }
}
