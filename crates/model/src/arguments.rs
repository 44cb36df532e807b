//! Gives a model's arguments the types that the tool's schema asks for, wherever that loses nothing.
//!
//! Models often write `"2"` for 2, or an order's id as a number. Anything that cannot be converted is left
//! as it is, for the tool's validator to refuse.

use serde_json::{Number, Value};

/// A float holds every decimal number of this many digits.
const EXACT_DIGITS: usize = 15;

/// `schema` is one that [`portable`](crate::schema::portable) made.
pub(crate) fn conform(value: &mut Value, schema: &Value) {
    if !allows(schema, value)
        && let Some(converted) = converted(value).filter(|converted| allows(schema, converted))
    {
        *value = converted;
    }
    let fitting: Vec<_> = alternatives(schema).iter().filter(|schema| allows(schema, value)).collect();
    if let [only] = fitting[..] {
        conform(value, only);
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| conform(item, &schema["items"])),
        Value::Object(members) => {
            // Models write null for an optional argument that they mean to leave out.
            members.retain(|name, member| !member.is_null() || allows(&schema["properties"][name], member));
            members.iter_mut().for_each(|(name, member)| conform(member, &schema["properties"][name]));
        }
        _ => {}
    }
}

fn converted(value: &Value) -> Option<Value> {
    match value {
        // A float has lost its spelling already: 19.90 would become "19.9".
        Value::Number(number) if !number.is_f64() => Some(number.to_string().into()),
        Value::String(text) => match serde_json::from_str(text).ok()? {
            Value::Number(number) if !is_exact(&number, text) => None,
            Value::Null => None,
            parsed => Some(parsed),
        },
        _ => None,
    }
}

fn is_exact(number: &Number, text: &str) -> bool {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    !number.is_f64() || (digits <= EXACT_DIGITS && !text.contains(['e', 'E']))
}

fn alternatives(schema: &Value) -> &[Value] {
    schema["anyOf"].as_array().map_or(&[], Vec::as_slice)
}

/// Looks at the value's own type only, and not at what it holds.
fn allows(schema: &Value, value: &Value) -> bool {
    let has_type = match &schema["type"] {
        Value::Null => true,
        Value::Array(kinds) => kinds.iter().any(|kind| is_of(kind, value)),
        kind => is_of(kind, value),
    };
    let is_listed = schema["enum"].as_array().is_none_or(|values| values.contains(value));
    let alternatives = alternatives(schema);
    has_type && is_listed && (alternatives.is_empty() || alternatives.iter().any(|it| allows(it, value)))
}

fn is_of(kind: &Value, value: &Value) -> bool {
    match value {
        Value::Null => kind == "null",
        Value::Bool(_) => kind == "boolean",
        Value::Number(number) => {
            kind == "number" || (kind == "integer" && number.as_f64().is_some_and(|it| it.fract() == 0.0))
        }
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    }
}
