//! The card that a merchant describes in `display`.

use serde_json::Value;
use webnav_protocol::{Button, Card, Choice, Field, MAX_MESSAGE_CHARS, Product, Step, Submit};

use super::{CardContext, limits};
use crate::{
    Listing, link, listing,
    loose::{self, entries, member},
    strings::replace,
};

const PARTS: &[&str] =
    &["title", "subtitle", "fields", "items", "products", "buttons", "options", "submit", "currency"];
const BAD_URL: &str = "is not a /path or an http, https, mailto or tel address";

/// A part, or why it is dropped.
type Part<T> = Result<T, String>;

pub(super) fn draw(
    context: &CardContext,
    display: &Value,
    data: &Value,
    notes: &mut Vec<String>,
) -> Option<Card> {
    let Some(members) = display.as_object() else {
        notes.push("display: dropped, because it is not an object".to_owned());
        return None;
    };
    let unknown = members.keys().filter(|key| !loose::is_any(key, PARTS));
    notes.extend(unknown.map(|key| format!("display: {key:?} is not a part of a card")));
    let currency = loose::currency(display).or_else(|| loose::currency(data)).unwrap_or_default();
    let submit = member(display, &["submit"]).unwrap_or(&Value::Null);
    let mut reader = Reader { context, display, notes };
    let mut card = Card {
        title: reader.heading("title"),
        subtitle: reader.heading("subtitle"),
        fields: reader.fields(),
        timeline: reader.list("items", limits::STEPS, |reader, item| step(reader.context, item)),
        products: reader.list("products", limits::PRODUCTS, |reader, it| reader.product(it, &currency)),
        options: reader.list("options", limits::OPTIONS, |reader, option| reader.choice(option, submit)),
        buttons: reader.list("buttons", limits::BUTTONS, |reader, button| reader.button(button)),
        ..Card::default()
    };
    if !card.options.is_empty() {
        card.submit = reader.submit(submit);
    } else if !submit.is_null() {
        notes.push("submit: dropped, because there are no options".to_owned());
    }
    (card != Card::default()).then_some(card)
}

/// One row of a timeline.
pub(super) fn step(context: &CardContext, item: &Value) -> Part<Step> {
    let time = crate::timestamp::readable(loose::text(item, &["time", "date", "timestamp"]));
    let title = if item.is_object() { words(context, item, &["title"])? } else { lone(context, item)? };
    let detail = words(context, item, &["desc", "description"])?;
    match (title.is_empty(), detail.is_empty()) {
        (true, true) => Err("it has neither title nor desc".to_owned()),
        (true, false) => Ok(Step { title: detail, detail: String::new(), time }),
        _ => Ok(Step { title, detail, time }),
    }
}

/// The text of a member, which may be absent.
fn words(context: &CardContext, object: &Value, names: &[&str]) -> Part<String> {
    let Some(value) = member(object, names) else { return Ok(String::new()) };
    context.wording(value).ok_or_else(|| format!("its {} is not text", names[0]))
}

/// The text of an entry that was written as a scalar in place of an object.
fn lone(context: &CardContext, entry: &Value) -> Part<String> {
    context.wording(entry).ok_or_else(|| "it is not an object".to_owned())
}

struct Reader<'r> {
    context: &'r CardContext<'r>,
    display: &'r Value,
    notes: &'r mut Vec<String>,
}

impl Reader<'_> {
    fn noted<T>(&mut self, place: impl FnOnce() -> String, part: Part<T>) -> Option<T> {
        part.map_err(|why| self.notes.push(format!("{}: dropped, because {why}", place()))).ok()
    }

    fn heading(&mut self, name: &str) -> String {
        let text = words(self.context, self.display, &[name]).map_err(|_| "it is not text".to_owned());
        self.noted(|| name.to_owned(), text).unwrap_or_default()
    }

    fn list<T>(&mut self, name: &str, limit: usize, read: impl Fn(&mut Self, &Value) -> Part<T>) -> Vec<T> {
        let listed = member(self.display, &[name]).map(entries).unwrap_or_default();
        let shown = limits::first(listed, limit, name, self.notes).iter().enumerate();
        let part = |(index, entry)| {
            let part = read(self, entry);
            self.noted(|| format!("{name}[{index}]"), part)
        };
        shown.filter_map(part).collect()
    }

    fn fields(&mut self) -> Vec<Field> {
        let context = self.context;
        let field = |label: String, value: String| match (label.is_empty(), value.is_empty()) {
            (true, true) => Err("it has neither label nor value".to_owned()),
            (_, true) => Ok(Field { label, value: "—".to_owned() }),
            _ => Ok(Field { label, value }),
        };
        match member(self.display, &["fields"]) {
            Some(Value::Object(rows)) if !rows.contains_key("label") && !rows.contains_key("value") => {
                let row = |(label, value): (&String, &Value)| {
                    let value = context.wording(value).ok_or_else(|| "its value is not text".to_owned());
                    self.noted(|| format!("fields[{label:?}]"), value.and_then(|it| field(label.clone(), it)))
                };
                rows.iter().filter_map(row).collect()
            }
            _ => self.list("fields", limits::FIELDS, |_, row| match row {
                Value::Object(_) => {
                    field(words(context, row, &["label", "name"])?, words(context, row, &["value"])?)
                }
                _ => field(String::new(), lone(context, row)?),
            }),
        }
    }

    fn product(&mut self, product: &Value, currency: &str) -> Part<Product> {
        let listing = Listing::read(product, currency).ok_or("it has no name")?;
        let parts = [
            (listing::URL, &listing.url),
            (listing::IMAGE, &listing.image),
            (listing::PRICE, &listing.price_text),
        ];
        for (names, read) in parts {
            if read.is_empty() && member(product, names).is_some_and(|given| !entries(given).is_empty()) {
                self.notes.push(format!("products: the {} of {:?} is unusable", names[0], listing.name));
            }
        }
        Ok(self.context.uncut_product(&listing))
    }

    fn button(&self, button: &Value) -> Part<Button> {
        let url = member(button, &["url", "href"]).ok_or("it has no url")?;
        let url = url.as_str().and_then(link::checked).ok_or_else(|| format!("its url {BAD_URL}"))?;
        let label = words(self.context, button, &["label", "text", "title"])?;
        Ok(Button {
            label: if label.is_empty() { self.context.text("cards.open") } else { label },
            url,
            primary: !loose::text(button, &["style"]).eq_ignore_ascii_case("secondary"),
            ..Button::default()
        })
    }

    fn choice(&self, option: &Value, submit: &Value) -> Part<Choice> {
        let (label, value) = match option {
            Value::Object(_) => (words(self.context, option, &["label"])?, loose::text(option, &["value"])),
            _ => (lone(self.context, option)?, loose::scalar(option).unwrap_or_default()),
        };
        let label = if label.is_empty() { value.clone() } else { label };
        // An empty value is a real choice in an address, as in `?colour=` for "Any".
        let has_value = !value.is_empty() || option["value"].is_string();
        let value = if has_value { value } else { label.clone() };
        if label.is_empty() {
            return Err("it has neither label nor value".to_owned());
        }
        let mut choice = Choice { hint: words(self.context, option, &["hint"])?, ..Choice::default() };
        let template = member(submit, &["url", "prompt"]).and_then(Value::as_str).unwrap_or_default();
        // Bounded before replacing, which multiplies the sizes.
        if template.len().max(value.len()).max(label.len()) > link::MAX_BYTES {
            return Err("its value, label or submit is too long".to_owned());
        }
        if member(submit, &["url"]).is_some() {
            let url = link::filled(template, &value, &label);
            choice.url = url.ok_or_else(|| format!("with its value, submit.url {BAD_URL}"))?;
        } else {
            let filled = replace(template, &[("value", &value), ("label", &label)]);
            let message =
                [&filled, &value].into_iter().find(|text| !text.trim().is_empty()).unwrap_or(&label);
            if message.chars().count() > MAX_MESSAGE_CHARS {
                return Err(format!("its message is longer than {MAX_MESSAGE_CHARS} characters"));
            }
            choice.prompt.clone_from(message);
        }
        Ok(Choice { label, ..choice })
    }

    fn submit(&mut self, submit: &Value) -> Submit {
        if !submit.is_null() && !submit.is_object() {
            self.notes.push("submit: dropped, because it is not an object".to_owned());
        }
        let label = loose::text(submit, &["label"]);
        Submit {
            label: if label.is_empty() { self.context.text("cards.submit") } else { label },
            new_tab: loose::text(submit, &["target"]).eq_ignore_ascii_case("_blank"),
        }
    }
}
