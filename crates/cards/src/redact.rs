//! Removing tokens and header values from a result that echoes them.

use serde_json::Value;

const REDACTED: &str = "[redacted]";
/// A header value such as `2` or `en` is no secret, and removing it would garble prices and names.
const MIN_BYTES: usize = 4;
/// A shorter secret could be part of an ordinary word, so it is removed only where it stands alone.
const DISTINCT_BYTES: usize = 8;
/// JSON inside JSON doubles the backslashes at each level.
const MAX_BACKSLASHES: usize = 16;
/// After a near miss, only this much of it is searched again. Shoppers choose their tokens, and one such
/// as `aaa…b` would otherwise cost its own length at every place in the text.
const MAX_OVERLAP: usize = 64;

/// Removes each secret from strings, keys and numbers: as written, JSON-escaped or percent-encoded.
/// For a secret such as `Bearer x`, the bare `x` is removed too.
pub fn redact(value: &mut Value, secrets: &[&str]) {
    let whole = secrets.iter().map(|secret| secret.trim());
    let bare = whole.clone().filter_map(|secret| Some(secret.split_once(' ')?.1.trim()));
    let mut secrets: Vec<&str> = whole.chain(bare).filter(|secret| secret.len() >= MIN_BYTES).collect();
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    if !secrets.is_empty() {
        walk(value, &secrets);
    }
}

fn walk(value: &mut Value, secrets: &[&str]) {
    match value {
        Value::String(text) => {
            if let Some(clean) = without_all(text, secrets) {
                *text = clean;
            }
        }
        Value::Number(number) => {
            let numeric = |secret: &&&str| secret.bytes().all(|byte| byte.is_ascii_digit());
            if secrets.iter().filter(numeric).any(|secret| *secret == number.to_string()) {
                *value = REDACTED.into();
            }
        }
        Value::Array(entries) => entries.iter_mut().for_each(|entry| walk(entry, secrets)),
        Value::Object(members) => {
            if members.keys().any(|key| without_all(key, secrets).is_some()) {
                let clean = |(key, member): (String, _)| (without_all(&key, secrets).unwrap_or(key), member);
                *members = std::mem::take(members).into_iter().map(clean).collect();
            }
            members.values_mut().for_each(|member| walk(member, secrets));
        }
        Value::Null | Value::Bool(_) => {}
    }
}

/// The text without the secrets, if it held any.
fn without_all(text: &str, secrets: &[&str]) -> Option<String> {
    secrets.iter().fold(None, |clean, secret| without(clean.as_deref().unwrap_or(text), secret).or(clean))
}

fn without(text: &str, secret: &str) -> Option<String> {
    let (bytes, first) = (text.as_bytes(), secret.as_bytes()[0]);
    let (mut clean, mut copied, mut searched) = (String::new(), 0, 0);
    for start in 0..(bytes.len() + 1).saturating_sub(secret.len()) {
        if start < copied.max(searched) || ![first, b'%', b'\\'].contains(&bytes[start]) {
            continue;
        }
        let rest = match after_secret(&text[start..], secret) {
            Ok(rest) => rest,
            Err(unmatched) => {
                searched = (text.len() - unmatched.len()).saturating_sub(MAX_OVERLAP);
                continue;
            }
        };
        let end = text.len() - rest.len();
        if end > start && (secret.len() >= DISTINCT_BYTES || stands_alone(&bytes[..start], rest.as_bytes())) {
            clean.extend([&text[copied..start], REDACTED]);
            copied = end;
        }
    }
    let clean = (copied > 0).then(|| clean + &text[copied..]);
    // A secret that repeats itself may have begun inside a near miss.
    let rest = clean.as_deref().unwrap_or(text);
    if secret.len() > MAX_OVERLAP && rest.contains(secret) {
        Some(rest.replace(secret, REDACTED))
    } else {
        clean
    }
}

fn stands_alone(before: &[u8], after: &[u8]) -> bool {
    let after_escape = matches!(before, [.., b'\\', _] | [.., b'%', _, _]);
    (after_escape || !before.last().is_some_and(u8::is_ascii_alphanumeric))
        && !after.first().is_some_and(u8::is_ascii_alphanumeric)
}

/// What follows the secret if the text starts with it, or else the text from where they differ. Encoders
/// differ in which characters they escape, so each character may come in any spelling.
fn after_secret<'t>(text: &'t str, secret: &str) -> Result<&'t str, &'t str> {
    let spelled = |rest: &'t str, letter: char| {
        after_percent(rest, letter)
            .or_else(|| after_backslash(rest, letter))
            .or_else(|| rest.strip_prefix(letter))
            .or_else(|| if letter == ' ' { rest.strip_prefix('+') } else { None })
            .ok_or(rest)
    };
    text.strip_prefix(secret).map_or_else(|| secret.chars().try_fold(text, spelled), Ok)
}

fn after_percent(text: &str, letter: char) -> Option<&str> {
    letter.encode_utf8(&mut [0; 4]).bytes().try_fold(text, |rest, byte| {
        let rest = rest.strip_prefix('%')?;
        // An address inside an address is encoded twice.
        let twice = rest.strip_prefix("25").and_then(|rest| after_hex(rest, 2, byte.into()));
        twice.or_else(|| after_hex(rest, 2, byte.into()))
    })
}

fn after_backslash(text: &str, letter: char) -> Option<&str> {
    let coded = letter
        .encode_utf16(&mut [0; 2])
        .iter()
        .try_fold(text, |rest, unit| after_hex(after_backslashes(rest)?.strip_prefix('u')?, 4, *unit));
    coded.or_else(|| match letter {
        '\\' => Some(after_own_backslashes(text)),
        '\t' => after_backslashes(text)?.strip_prefix('t'),
        _ if letter.is_alphanumeric() => None,
        _ => after_backslashes(text)?.strip_prefix(letter),
    })
}

/// Skips a run of backslashes of any length, since each level of escaping doubles the secret's own.
/// The last one stays if it starts a `\u` escape, which belongs to the next character.
fn after_own_backslashes(text: &str) -> &str {
    let Some(rest) = after_backslashes(text) else { return text };
    let code = rest.strip_prefix('u').and_then(|rest| rest.get(..4));
    let starts_code = code.is_some_and(|hex| u16::from_str_radix(hex, 16).is_ok());
    &text[text.len() - rest.len() - usize::from(starts_code)..]
}

fn after_backslashes(text: &str) -> Option<&str> {
    let count = text.bytes().take(MAX_BACKSLASHES).take_while(|byte| *byte == b'\\').count();
    (count > 0).then(|| &text[count..])
}

fn after_hex(text: &str, digits: usize, wanted: u16) -> Option<&str> {
    let (hex, rest) = text.split_at_checked(digits)?;
    (u16::from_str_radix(hex, 16) == Ok(wanted)).then_some(rest)
}
