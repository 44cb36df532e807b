//! Any data as readable fields, since without a model nobody reads it out.

use serde_json::Value;
use webnav_protocol::{Button, Card, Field};

use super::{Shop, limits};
use crate::{link, listing, loose, moment, names, plain::joined, words};

/// The members that name an entry of a list.
const TITLES: &[&str] = &["name", "title", "label", "order_id", "id", "sku"];

/// Adds the members of `data`, except the `used` ones, to the card.
pub(super) fn add(shop: &Shop, data: &Value, used: &[&str], card: &mut Card, notes: &mut Vec<String>) {
    let mut rows = Rows { shop, fields: Vec::new(), buttons: Vec::new() };
    let place = Place { label: String::new(), name: "", currency: "" };
    match data {
        Value::Object(_) => rows.members(data, &place, used),
        _ => rows.value(data, &place),
    }
    if rows.fields.len() > limits::FIELDS {
        rows.fields.truncate(limits::FIELDS);
        card.cautions.push(shop.text("cards.more"));
        notes.push(format!("data: only the first {} values are shown", limits::FIELDS));
    }
    card.fields.extend(rows.fields);
    card.buttons.extend(rows.buttons);
}

/// Where a value stands in the data.
struct Place<'p> {
    label: String,
    name: &'p str,
    /// Stated by the nearest object around it.
    currency: &'p str,
}

struct Rows<'r> {
    shop: &'r Shop<'r>,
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
        let has_money = members.iter().any(|(name, value)| self.money(value, name, currency).is_some());
        for (name, value) in members {
            if self.is_full() {
                return;
            }
            if !(loose::is_any(name, used) || has_money && loose::is_any(name, loose::CURRENCY)) {
                let label = joined(&[&place.label, &names::label(name, self.shop.strings)], " · ");
                self.value(value, &Place { label, name, currency });
            }
        }
    }

    fn value(&mut self, value: &Value, place: &Place) {
        let text = self.money(value, place.name, place.currency).or_else(|| self.shop.wording(value));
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
        match link::checked(&text).filter(|_| is_link && self.buttons.len() < limits::BUTTONS - 1) {
            Some(url) => self.buttons.push(Button { label, url, ..Button::default() }),
            None if text.is_empty() => {}
            None if last_word == "status" => {
                self.fields.push(Field { label, value: names::status(&text, self.shop.strings) });
            }
            None => self.fields.push(Field { label, value: moment::readable(text) }),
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
            let mut inner = Rows { shop: self.shop, fields: Vec::new(), buttons };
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

    /// A value that is surely money, formatted. A `total` or a `balance` may count rows or points, so
    /// it is money only beside a currency.
    fn money(&self, value: &Value, name: &str, currency: &str) -> Option<String> {
        if loose::is_blank(value) || value.is_boolean() {
            return None;
        }
        let words = words(name);
        let is_money = match words.last().map_or("", String::as_str) {
            _ if value.is_object() => value.as_object()?.len() == 2 && loose::currency(value).is_some(),
            "price" => true,
            "amount" if words.len() == 1 => true,
            "total" | "balance" if words.len() > 1 => false,
            "amount" | "total" | "balance" | "subtotal" | "fee" | "cost" | "tax" => !currency.is_empty(),
            _ => false,
        };
        is_money.then(|| self.shop.price(value, currency))?
    }
}
