//! muretai's canonical JSON. It is not RFC 8785, which sorts keys by UTF-16 unit.

use serde_json::{Number, Value};

use crate::Error;

/// The largest integer that JavaScript holds exactly.
pub(crate) const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// The text that a signature covers: keys sorted by code point, no spaces, literal UTF-8.
///
/// A number that Python and JavaScript would write differently is refused.
pub fn canonical_json(value: &Value) -> Result<String, Error> {
    let mut text = String::new();
    write(value, &mut text)?;
    Ok(text)
}

fn write(value: &Value, text: &mut String) -> Result<(), Error> {
    match value {
        Value::Object(members) => {
            // UTF-8 bytes sort as their code points do.
            let mut members: Vec<_> = members.iter().collect();
            members.sort_unstable_by_key(|&(key, _)| key);
            text.push('{');
            for (at, (key, member)) in members.into_iter().enumerate() {
                if at > 0 {
                    text.push(',');
                }
                text.push_str(&Value::from(key.as_str()).to_string());
                text.push(':');
                write(member, text)?;
            }
            text.push('}');
        }
        Value::Array(items) => {
            text.push('[');
            for (at, item) in items.iter().enumerate() {
                if at > 0 {
                    text.push(',');
                }
                write(item, text)?;
            }
            text.push(']');
        }
        Value::Number(number) if !is_portable(number) => {
            return Err(Error::UnportableNumber(number.to_string()));
        }
        // serde_json escapes exactly what muretai does.
        scalar => text.push_str(&scalar.to_string()),
    }
    Ok(())
}

fn is_portable(number: &Number) -> bool {
    match number.as_i64() {
        Some(integer) => integer.unsigned_abs() <= MAX_SAFE_INTEGER,
        // Python writes a whole float with `.0`, and a small one with an exponent.
        None => number.as_f64().is_some_and(|float| float.fract() != 0.0 && float.abs() >= 1e-4),
    }
}
