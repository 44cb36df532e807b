//! When two writes are the same request, so that a repeat may carry the first one's idempotency key.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::order::{PRICE, QUANTITY, places_order};
use crate::{loose, number};

/// A text that is equal for two sets of arguments exactly when they ask the tool for the same thing.
///
/// It leaves out what a shopper or a model may well change on a second try: the order of members and of
/// items, empty members, spacing, the names and prices of products, and the wording of a refund's reason.
pub fn canonical(tool: &str, arguments: &Value) -> String {
    let mut members = stated_members(arguments);
    if members.contains_key("order_id") {
        members.remove("reason");
    }
    if let Some(items) =
        arguments["items"].as_array().filter(|items| items.iter().all(|it| it.get("sku").is_some()))
    {
        members.insert("items".to_owned(), merged(items, places_order(tool)));
    } else if places_order(tool) && members.contains_key("sku") {
        members.retain(|name, _| !loose::is_any(name, PRICE));
    }
    json!(members).to_string()
}

/// The items in a fixed order, with the quantities of equal ones added up.
fn merged(items: &[Value], has_catalogue_prices: bool) -> Value {
    let mut quantities: BTreeMap<String, [u64; 2]> = BTreeMap::new();
    for item in items {
        let mut members = stated_members(item);
        members.retain(|name, _| name != "name" && !(has_catalogue_prices && loose::is_any(name, PRICE)));
        let stated =
            QUANTITY.iter().find_map(|name| Some((*name, members.get(*name)?.as_str()?.parse().ok()?)));
        if let Some((name, _)) = stated {
            members.remove(name);
        }
        let counts = quantities.entry(json!(members).to_string()).or_default();
        // An item without a quantity is counted apart, since nobody knows how many it stands for.
        match stated {
            Some((_, quantity)) => counts[0] = counts[0].saturating_add(quantity),
            None => counts[1] += 1,
        }
    }
    json!(quantities)
}

fn stated_members(object: &Value) -> BTreeMap<String, Value> {
    let stated = object.as_object().into_iter().flatten().filter(|(_, value)| !loose::is_blank(value));
    stated.map(|(name, value)| (name.clone(), normalised(value))).collect()
}

fn normalised(value: &Value) -> Value {
    match value {
        Value::Object(_) => json!(stated_members(value)),
        Value::Array(entries) => entries.iter().map(normalised).collect(),
        Value::String(text) => normalised_text(text).into(),
        // `2`, `2.0` and `"2"` are one quantity.
        _ => loose::scalar(value).into(),
    }
}

/// An address that is typed again differs in case, commas and line ends. In one word, such as an
/// identifier, case may matter.
fn normalised_text(text: &str) -> String {
    let text = number::to_ascii_forms(text);
    let words: Vec<&str> = text.split_whitespace().collect();
    if words.len() == 1 {
        return words.concat();
    }
    let words = words.iter().map(|word| word.trim_end_matches([',', '.'])).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}
