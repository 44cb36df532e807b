//! The items in an order's arguments.

use serde_json::Value;

use crate::{Listing, loose, words};

const MAX_ITEMS: usize = 100;
const MAX_QUANTITY: u32 = 1_000_000;
pub(super) const QUANTITY: &[&str] = &["quantity", "qty"];
pub(super) const PRICE: &[&str] = &["price", "unit_price"];

/// One item as the asker gave it.
#[derive(Debug, PartialEq)]
pub struct Wanted {
    pub sku: String,
    pub name: String,
    /// None where the arguments do not state it as `quantity` or `qty`. It is never guessed.
    pub quantity: Option<u32>,
}

/// A refund may name a product that the shop no longer lists, so only orders are checked against the catalogue.
pub fn places_order(tool: &str) -> bool {
    let words = words(tool);
    let words: Vec<&str> = words.iter().map(|word| word.trim_end_matches('s')).collect();
    let makes = |verb| ["add", "create", "make", "new", "place", "submit"].contains(&verb);
    match words[..] {
        ["buy" | "purchase", ..] | ["order" | "checkout"] | ["order", "product" | "item"] => true,
        [.., verb, "order" | "checkout" | "purchase"] | [.., "order", verb] => makes(verb),
        _ => false,
    }
}

pub fn names_skus(arguments: &Value) -> bool {
    items(arguments).iter().any(|item| item.get("sku").is_some())
}

/// An order lists its items, or is its own only item.
fn items(arguments: &Value) -> &[Value] {
    arguments["items"].as_array().map_or(std::slice::from_ref(arguments), Vec::as_slice)
}

/// Reads the items, and names the cause if there is one that nobody can order. A tool's own schema may let
/// such an item through.
pub fn wanted_items(schema: &Value, arguments: &Value) -> Result<Vec<Wanted>, String> {
    let items = items(arguments);
    if !(1..=MAX_ITEMS).contains(&items.len()) {
        return Err(format!("items must list from 1 to {MAX_ITEMS} products"));
    }
    let members =
        if arguments["items"].is_array() { &schema["properties"]["items"]["items"] } else { schema };
    let read = |item: &Value| {
        let sku = match &item["sku"] {
            Value::String(sku) => sku.clone(),
            Value::Number(sku) => sku.to_string(),
            _ => return Err("each item needs a sku".to_owned()),
        };
        Ok(Wanted {
            sku,
            name: item["name"].as_str().unwrap_or_default().to_owned(),
            quantity: quantity(&members["properties"], item)?,
        })
    };
    items.iter().map(read).collect()
}

/// `declared` has the schema of each of the item's members.
fn quantity(declared: &Value, item: &Value) -> Result<Option<u32>, String> {
    let mut stated = Vec::new();
    for (name, value) in
        item.as_object().into_iter().flatten().filter(|(name, _)| loose::is_any(name, QUANTITY))
    {
        // Text and fractions pass only where the tool asks for them: elsewhere the shop may read them otherwise.
        let number = match value {
            Value::String(text) if declared[name]["type"] == "string" => text.trim().parse().ok(),
            _ => value.as_f64(),
        };
        match number.filter(|number| *number > 0.0 && *number <= f64::from(MAX_QUANTITY)) {
            Some(whole) if whole.fract() == 0.0 => stated.push(whole as u32),
            Some(_) if declared[name]["type"] == "number" => return Ok(None),
            _ => return Err(format!("each quantity must be a whole number from 1 to {MAX_QUANTITY}")),
        }
    }
    // Of two that differ, only the shop knows which it reads.
    stated.dedup();
    Ok(if stated.len() == 1 { stated.pop() } else { None })
}

/// Replaces what the asker said about each product with what the catalogue says. `listings` are in the order
/// of the items.
pub fn take_from_catalogue(arguments: &mut Value, listings: &[&Listing]) {
    match arguments.get_mut("items") {
        Some(Value::Array(items)) => {
            for (item, listing) in items.iter_mut().zip(listings) {
                correct(item, listing);
                if let Some(name) = item.get_mut("name") {
                    *name = listing.name.as_str().into();
                }
            }
        }
        // Beside the order's other arguments, `name` may well be the shopper's, so it stays.
        _ => listings.iter().for_each(|listing| correct(arguments, listing)),
    }
}

fn correct(item: &mut Value, listing: &Listing) {
    let Some(members) = item.as_object_mut() else { return };
    members.retain(|name, value| {
        if name == "sku" && value.is_string() {
            *value = listing.sku.as_str().into();
        } else if loose::is_any(name, PRICE) {
            let Some(price) = listing.price.map(|price| price.to_string()) else { return false };
            *value = match price.parse() {
                Ok(number) if value.is_number() => Value::Number(number),
                _ => price.into(),
            };
        }
        true
    });
}
