//! The 2026 revision repeats a call's name and marked arguments in headers, for routers to read.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

const MARK: &str = "x-mcp-header";

/// Text as a header value, in base64 wherever HTTP would change or refuse it.
pub fn header_value(text: &str) -> HeaderValue {
    let plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !(text.starts_with("=?base64?") && text.ends_with("?="));
    let value = if plain { text.to_owned() } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)) };
    HeaderValue::try_from(value).expect("printable ASCII is a header value")
}

/// The `Mcp-Param-*` headers of a call, or `None` if the schema's marks break the specification's rules.
pub fn param_headers(schema: &Value, arguments: &Value) -> Option<HeaderMap> {
    let mut marked = HeaderMap::default();
    collect(schema, arguments, &mut marked)?;
    let given = marked.iter().filter_map(|(name, value)| {
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Bool(flag) => flag.to_string(),
            // A model may write the integer 2 as 2.0.
            Value::Number(number) if number.is_f64() => number.as_f64()?.to_string(),
            Value::Number(number) => number.to_string(),
            _ => return None,
        };
        Some((name.clone(), header_value(&text)))
    });
    Some(given.collect())
}

fn collect<'a>(schema: &Value, arguments: &'a Value, marked: &mut HeaderMap<&'a Value>) -> Option<()> {
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        if let Some(mark) = property.get(MARK) {
            let mark = mark.as_str().filter(|mark| !mark.is_empty())?;
            let name = HeaderName::try_from(format!("mcp-param-{mark}")).ok()?;
            let primitive = matches!(property["type"].as_str(), Some("string" | "integer" | "boolean"));
            if !primitive || marked.try_insert(name, &arguments[key]).ok()?.is_some() {
                return None;
            }
        }
        collect(property, &arguments[key], marked)?;
    }
    Some(())
}
