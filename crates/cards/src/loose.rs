//! Tolerant access to JSON that a merchant wrote.

use serde_json::Value;

/// Whether a key is this `snake_case` name in any naming style.
pub(crate) fn is_named(key: &str, name: &str) -> bool {
    let key = key.bytes().filter(|byte| !matches!(byte, b'_' | b'-' | b' '));
    key.map(|byte| byte.to_ascii_lowercase()).eq(name.bytes().filter(|byte| *byte != b'_'))
}

pub(crate) fn is_any(key: &str, names: &[&str]) -> bool {
    names.iter().any(|name| is_named(key, name))
}

/// The first of these members that is neither null nor blank.
pub(crate) fn member<'v>(object: &'v Value, names: &[&str]) -> Option<&'v Value> {
    let members = object.as_object()?;
    let named = |name| members.iter().find(|(key, value)| is_named(key, name) && !is_blank(value));
    names.iter().find_map(|name| named(name)).map(|(_, value)| value)
}

pub(crate) fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// A string, number or boolean as text.
pub(crate) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Number(number) if number.is_f64() => number.as_f64().map(|number| number.to_string()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// The text of the first of these members that is a scalar. It is empty if there is none.
pub(crate) fn text(object: &Value, names: &[&str]) -> String {
    names.iter().find_map(|name| scalar(member(object, &[name])?)).unwrap_or_default()
}

pub(crate) const CURRENCY: &[&str] = &["currency", "currency_code"];

pub(crate) fn currency(object: &Value) -> Option<String> {
    member(object, CURRENCY)?.as_str().map(str::to_owned)
}

/// The entries of a list. Null has none, and anything else stands for a list of one.
pub(crate) fn entries(value: &Value) -> &[Value] {
    match value {
        Value::Array(entries) => entries,
        Value::Null => &[],
        lone => std::slice::from_ref(lone),
    }
}

/// Whether this is an object such as `{amount, currency}` and nothing more.
pub(crate) fn is_money(value: &Value) -> bool {
    let Some(members) = value.as_object() else { return false };
    let has = |names| members.keys().any(|key| is_any(key, names));
    members.len() == 2 && has(&["amount", "value"]) && has(CURRENCY)
}

/// Looks inside a wrapper such as `{"order": {…}}`.
pub(crate) fn unwrapped(data: &Value) -> &Value {
    match data.as_object().map(|members| (members.len(), members.values().next())) {
        Some((1, Some(inner @ Value::Object(_)))) if !is_money(inner) => inner,
        _ => data,
    }
}

/// The object or list that a text holds as JSON.
pub(crate) fn embedded(text: &str) -> Option<Value> {
    let text = text.trim_start_matches('\u{feff}').trim();
    text.starts_with(['{', '[']).then(|| webnav_json::parse(text.as_bytes()).ok())?
}
