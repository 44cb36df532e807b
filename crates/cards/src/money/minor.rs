//! Amounts that a shop states in minor units, such as cents.

use std::borrow::Cow;

use rust_decimal::Decimal;
use serde_json::{Map, Value, json};

use super::currency;
use crate::{loose, words};

/// WooCommerce and commercetools state the power of ten beside the amounts.
const EXPONENT: &[&str] = &["currency_minor_unit", "minor_unit", "fraction_digits"];
/// These members only say how to write an amount.
const NOTATION: &[&str] = &[
    "currency_symbol",
    "currency_decimal_separator",
    "currency_thousand_separator",
    "currency_prefix",
    "currency_suffix",
    "precision",
    "ucp",
];
const MINOR_ENDINGS: &[&str] = &["_in_cents", "_cents", "_minor_units", "_minor"];
const MONEY_WORDS: &[&str] = &["amount", "price", "subtotal", "fee", "cost", "tax"];
const MAX_EXPONENT: u64 = 18;

/// What the objects around a value say about its amounts.
#[derive(Clone, Copy, Default)]
struct Scope<'v> {
    currency: &'v str,
    /// Every amount is in minor units.
    is_minor: bool,
    /// Without one, the currency's own serves.
    exponent: Option<u32>,
}

/// The data with each amount in minor units rewritten as `{amount, currency}` in whole units.
/// `currency` serves where the data names none.
pub(crate) fn in_major_units<'v>(data: &'v Value, currency: &str) -> Cow<'v, Value> {
    if !mentions_minor_units(data) {
        return Cow::Borrowed(data);
    }
    Cow::Owned(convert(data, Scope { currency, ..Scope::default() }))
}

fn mentions_minor_units(value: &Value) -> bool {
    // This sees every key of a large catalogue, so it looks at a key's words only if the key might fit.
    let might_fit = |key: &str| {
        let ending = key.get(key.len().saturating_sub(5)..).unwrap_or_default();
        key.len() > 6 && loose::is_any(ending, &["cents", "minor", "units", "mount"])
    };
    match value {
        Value::Array(entries) => entries.iter().any(mentions_minor_units),
        Value::Object(members) => members.iter().any(|(key, member)| {
            key == "ucp"
                || loose::is_any(key, EXPONENT)
                || might_fit(key) && major_name(key).is_some()
                || mentions_minor_units(member)
        }),
        _ => false,
    }
}

/// `price_cents` gives `price`.
fn major_name(key: &str) -> Option<String> {
    let name = words(key).join("_");
    if name == "cent_amount" {
        return Some("amount".to_owned());
    }
    let name = MINOR_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending))?;
    let last_word = name.rsplit('_').next()?;
    let is_money = MONEY_WORDS.contains(&last_word) || ["total", "balance"].contains(&last_word);
    (is_money || key.to_ascii_lowercase().ends_with("cents")).then(|| name.to_owned())
}

fn convert(value: &Value, scope: Scope) -> Value {
    match value {
        Value::Array(entries) => entries.iter().map(|entry| convert(entry, scope)).collect(),
        Value::Object(members) => convert_object(value, members, scope),
        _ => value.clone(),
    }
}

fn convert_object<'v>(object: &'v Value, members: &Map<String, Value>, mut scope: Scope<'v>) -> Value {
    let exponent_in = |names| loose::member(object, names)?.as_u64().filter(|it| *it <= MAX_EXPONENT);
    let own_exponent = match exponent_in(EXPONENT) {
        // WooCommerce's `raw_prices` have more digits than the prices around them.
        None if scope.is_minor => exponent_in(&["precision"]),
        stated => stated,
    };
    if let Some(currency) = loose::member(object, loose::CURRENCY).and_then(Value::as_str) {
        scope = Scope { currency, exponent: None, ..scope };
    }
    scope.exponent = own_exponent.map(|exponent| exponent as u32).or(scope.exponent);
    // Every amount of the Universal Commerce Protocol is in minor units.
    scope.is_minor |= own_exponent.is_some() || object["ucp"].is_object();

    let mut converted = Map::new();
    for (key, member) in members {
        if scope.is_minor && (loose::is_any(key, EXPONENT) || loose::is_any(key, NOTATION)) {
            continue;
        }
        let major_name = major_name(key);
        let is_amount =
            major_name.is_some() || scope.is_minor && is_amount(key, member, own_exponent.is_some());
        match whole_number(member) {
            Some(units) if is_amount => {
                // A shop that sends both `price` and `price_cents` needs no second price.
                let name = major_name.unwrap_or_else(|| key.clone());
                if name == *key || loose::member(object, &[&name]).is_none() {
                    converted.insert(name, amount(units, key, scope));
                }
            }
            _ => _ = converted.insert(key.clone(), convert(member, scope)),
        }
    }
    Value::Object(converted)
}

/// A `total` may count things, so it is an amount only beside the exponent. There, WooCommerce writes every
/// amount as a string, `total_items` included.
fn is_amount(key: &str, value: &Value, is_beside_exponent: bool) -> bool {
    let words = words(key);
    let ends_in = |wanted: &[&str]| words.last().is_some_and(|last| wanted.contains(&last.as_str()));
    let is_a_total = words.first().is_some_and(|first| first == "total") && value.is_string();
    ends_in(MONEY_WORDS)
        || is_beside_exponent && (is_a_total || ends_in(&["total", "balance", "discount", "value"]))
}

fn whole_number(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.trim().parse().ok())
}

/// Null where nothing says how large the minor unit is, since any figure might then be false.
fn amount(units: i64, key: &str, scope: Scope) -> Value {
    let names_cents = key.to_ascii_lowercase().contains("cent");
    let exponent = scope.exponent.or_else(|| currency::exponent(scope.currency)).or(names_cents.then_some(2));
    let Some(exponent) = exponent else { return Value::Null };
    let mut amount = Decimal::new(units, exponent);
    // Three decimals could be read back as thousands.
    if exponent == 3 {
        amount.rescale(4);
    }
    json!({ "amount": amount.to_string(), "currency": scope.currency })
}
