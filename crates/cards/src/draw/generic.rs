//! Shows any data as readable fields, because a site without a model has nothing else to explain it.

use serde_json::Value;
use webnav_protocol::{Button, Card, Field};

use super::{CardContext, limits};
use crate::{link, listing, loose, names, plain::joined, timestamp, words};

/// The members that name an entry of a list.
const TITLES: &[&str] = &["name", "title", "label", "order_id", "id", "sku"];
/// A shop that returns a whole record did not mean these for the shopper's eyes.
const PRIVATE_WORDS: &[&str] = &["debug", "internal", "password", "secret"];
const PRIVATE_NAMES: &[&str] = &[
    "access_token",
    "api_key",
    "auth_token",
    "client_ip",
    "cost_price",
    "customer_ip",
    "customer_ip_address",
    "ip",
    "ip_address",
    "private_note",
    "profit_margin",
    "refresh_token",
    "session_token",
    "purchase_price",
    "stack_trace",
    "user_agent",
];
const COUNTING_WORDS: &[&str] =
    &["quantity", "qty", "count", "stock", "point", "unit", "page", "pagination", "weight"];
/// An object with one of these members measures something or pages through a list.
const COUNTING_MEMBERS: &[&str] =
    &["unit", "page", "per_page", "page_size", "offset", "has_more", "next_cursor"];
const MONEY_HOLDERS: &[&str] = &[
    "data",
    "total",
    "price",
    "cost",
    "order",
    "cart",
    "checkout",
    "invoice",
    "payment",
    "refund",
    "charge",
    "fee",
    "tax",
    "discount",
    "shipping",
    "transaction",
    "wallet",
];

/// Adds the members of `data`, except the `used` ones, to the card.
pub(super) fn add(
    context: &CardContext,
    data: &Value,
    used: &[&str],
    card: &mut Card,
    notes: &mut Vec<String>,
) {
    let mut rows = Rows { context, fields: Vec::new(), buttons: Vec::new() };
    let place = Place { label: String::new(), name: "", currency: "", is_about_money: false };
    match data {
        Value::Object(_) => rows.members(data, &place, used),
        _ => rows.value(data, &place),
    }
    if rows.fields.len() > limits::FIELDS {
        rows.fields.truncate(limits::FIELDS);
        notes.push(format!("data: {} {} values are shown", limits::CUT_SHORT, limits::FIELDS));
    }
    card.fields.extend(rows.fields);
    card.buttons.extend(rows.buttons);
}

/// Where a value stands in the data.
struct Place<'p> {
    label: String,
    name: &'p str,
    /// The currency that the nearest object around the value states.
    currency: &'p str,
    /// In the object around the value, a bare `total` or `amount` is money.
    is_about_money: bool,
}

struct Rows<'r> {
    context: &'r CardContext<'r>,
    fields: Vec<Field>,
    buttons: Vec<Button>,
}

impl Rows<'_> {
    fn is_full(&self) -> bool {
        self.fields.len() > limits::FIELDS
    }

    fn members(&mut self, object: &Value, place: &Place, used: &[&str]) {
        let Some(members) = object.as_object() else { return };
        let own = loose::currency(object);
        let currency = own.as_deref().unwrap_or(place.currency);
        let is_about_money = is_about_money(object, place.name);
        let inside = |name, label| Place { label, name, currency, is_about_money };
        let has_money = members.iter().any(|(name, value)| is_money(value, &inside(name, String::new())));
        for (name, value) in members {
            if self.is_full() {
                return;
            }
            if !(is_private(name)
                || loose::is_any(name, used)
                || has_money && loose::is_any(name, loose::CURRENCY))
            {
                let label = joined(&[&place.label, &names::label(name, self.context.strings)], " · ");
                self.value(value, &inside(name, label));
            }
        }
    }

    fn value(&mut self, value: &Value, place: &Place) {
        let text = self.money(value, place).or_else(|| self.context.wording(value));
        match (text, value) {
            (Some(text), _) => self.text(text, place),
            (None, Value::Array(entries)) => self.list(entries, place),
            (None, _) => self.members(value, place, &[]),
        }
    }

    fn text(&mut self, text: String, place: &Place) {
        let last_word = words(place.name).pop().unwrap_or_default();
        let is_link =
            ["url", "link"].contains(&last_word.as_str()) && !loose::is_any(place.name, listing::IMAGE);
        let label = place.label.clone();
        let has_room = self.buttons.len() < limits::BUTTONS - 1;
        match if is_link && has_room { link::checked(&text) } else { None } {
            Some(url) => self.buttons.push(Button { label, url, ..Button::default() }),
            None if text.is_empty() => {}
            None if last_word == "status" => {
                self.fields.push(Field { label, value: names::status(&text, self.context.strings) });
            }
            None => self.fields.push(Field { label, value: timestamp::readable(text) }),
        }
    }

    /// One row for each entry, so that a list of twenty orders is twenty rows.
    fn list(&mut self, entries: &[Value], place: &Place) {
        for (number, entry) in (1..).zip(entries) {
            if self.is_full() {
                return;
            }
            let titled = |name: &&'static str| Some((*name, loose::scalar(loose::member(entry, &[name])?)?));
            let numbered = || ("", format!("{} {number}", place.label).trim_start().to_owned());
            let (title_name, title) = TITLES.iter().find_map(titled).unwrap_or_else(numbered);
            // A link stays in its row: twenty buttons that are all called "URL" would help nobody.
            let buttons = vec![Button::default(); limits::BUTTONS];
            let mut inner = Rows { context: self.context, fields: Vec::new(), buttons };
            let inside = Place { label: String::new(), ..*place };
            match entry {
                Value::Object(_) => inner.members(entry, &inside, &[title_name]),
                _ => inner.value(entry, &inside),
            }
            let parts: Vec<_> = inner.fields.iter().map(|it| joined(&[&it.label, &it.value], ": ")).collect();
            match (parts.is_empty(), title_name.is_empty()) {
                (true, true) => {}
                (true, false) => self.fields.push(Field { label: place.label.clone(), value: title }),
                _ => self.fields.push(Field { label: title, value: parts.join("\n") }),
            }
        }
    }

    /// The value formatted as money, if that is surely what it is.
    fn money(&self, value: &Value, place: &Place) -> Option<String> {
        if is_money(value, place) { self.context.price(value, place.currency) } else { None }
    }
}

fn is_money(value: &Value, place: &Place) -> bool {
    if loose::is_blank(value) || value.is_boolean() {
        return false;
    }
    if value.is_object() {
        return loose::is_money(value);
    }
    let words = words(place.name);
    let has_currency = !place.currency.is_empty();
    match words.last().map_or("", String::as_str) {
        "price" => true,
        _ if counts_things(place.name) => false,
        "subtotal" | "fee" | "cost" | "tax" => has_currency,
        "total" | "balance" if words.len() > 1 => false,
        "amount" if words.len() == 1 && place.is_about_money => true,
        // These may also count rows, points or cups.
        "amount" | "total" | "balance" => has_currency && place.is_about_money,
        _ => false,
    }
}

/// Whether a bare `total` or `amount` in this object is money. `name` is the member that holds the object.
fn is_about_money(object: &Value, name: &str) -> bool {
    let is_counting = loose::member(object, COUNTING_MEMBERS).is_some() || counts_things(name);
    // In `{total: 2, orders: [a, b]}`, the total is that of the list.
    let total = loose::member(object, &["total"]).and_then(Value::as_u64);
    let mut lists =
        object.as_object().into_iter().flat_map(|members| members.values()).filter_map(Value::as_array);
    let totals_a_list = lists.any(|list| Some(list.len() as u64) == total);
    let is_named_for_money = name.is_empty() || has_word(name, MONEY_HOLDERS);
    !is_counting && !totals_a_list && (is_named_for_money || loose::currency(object).is_some())
}

fn is_private(name: &str) -> bool {
    let is_hidden_by_custom = name.starts_with('_') && name != "_id";
    is_hidden_by_custom || loose::is_any(name, PRIVATE_NAMES) || has_word(name, PRIVATE_WORDS)
}

fn counts_things(name: &str) -> bool {
    has_word(name, COUNTING_WORDS)
}

/// Whether the name has one of these words, in the singular or the plural.
fn has_word(name: &str, wanted: &[&str]) -> bool {
    words(name).iter().any(|word| wanted.contains(&word.strip_suffix('s').unwrap_or(word)))
}
