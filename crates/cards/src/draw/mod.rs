//! The card for a tool's result.

mod defaults;
mod display;
mod generic;
mod limits;

use std::collections::HashSet;

use serde_json::Value;
use webnav_protocol::{Button, Card, Field, Product, Tone};

use crate::{AUTH_REQUIRED, Attachment, Listing, Strings, ToolResult, loose, money, names};

/// What drawing needs to know about a site and its shopper.
#[derive(Clone, Copy)]
pub struct CardContext<'a> {
    pub strings: Strings<'a>,
    /// The site's currency, which is used where a result names none. It may be empty.
    pub currency: &'a str,
    /// Where the default login card leads.
    pub login_url: &'a str,
    /// The button under the product with this SKU.
    pub order_button: &'a (dyn Fn(&str) -> Option<Button> + Sync),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawn {
    /// `None` when the result holds nothing to show.
    pub card: Option<Card>,
    /// What was dropped or cut, in English, for the merchant.
    pub notes: Vec<String>,
}

impl CardContext<'_> {
    pub fn product(&self, listing: &Listing) -> Product {
        let mut product = self.uncut_product(listing);
        limits::cut_product(&mut product, &mut Vec::new());
        product
    }

    /// The result's `display`, else a default card.
    pub fn card(&self, tool: &str, result: &ToolResult) -> Drawn {
        let mut notes = Vec::new();
        let displayed = result.display.as_ref().and_then(|display| {
            display::draw(self, &money::in_major_units(display, self.currency), &result.data, &mut notes)
        });
        let mut card = match displayed {
            Some(card) if result.ok => Some(card),
            None if result.ok => defaults::draw(self, tool, result, &mut notes),
            displayed => Some(self.failure(displayed, result)),
        };
        if !result.attachments.is_empty() {
            self.attach(card.get_or_insert_default(), &result.attachments, &mut notes);
        }
        if let Some(card) = &mut card {
            limits::cut(card, &mut notes);
            if notes.iter().any(|note| note.contains(limits::CUT_SHORT)) {
                card.cautions.push(self.text("cards.more"));
            }
        }
        limits::cut_notes(&mut notes);
        Drawn { card, notes }
    }

    fn attach(&self, card: &mut Card, attachments: &[Attachment], notes: &mut Vec<String>) {
        let mut addresses: HashSet<String> = card.buttons.iter().map(|button| button.url.clone()).collect();
        for attachment in attachments {
            match attachment {
                Attachment::Link { url, .. } if !addresses.insert(url.clone()) => {}
                Attachment::Link { name, url } => {
                    let label = if name.is_empty() { self.text("cards.open") } else { name.clone() };
                    card.buttons.push(Button { label, url: url.clone(), ..Button::default() });
                }
                Attachment::Unshown(kind) => notes.push(format!(
                    "content: a block of type {kind} is not shown; send a resource_link to an https address"
                )),
            }
        }
        if attachments.iter().any(|attachment| matches!(attachment, Attachment::Unshown(_))) {
            card.cautions.push(self.text("cards.unshown"));
        }
    }

    fn failure(&self, displayed: Option<Card>, result: &ToolResult) -> Card {
        let login = result.error_code.as_deref() == Some(AUTH_REQUIRED);
        let (tone, title, advice) = if login {
            (Tone::Login, "cards.login.title", "cards.login.text")
        } else {
            (Tone::Error, "cards.error.title", "cards.error.text")
        };
        let is_default = displayed.is_none();
        let mut card = Card { tone, ..displayed.unwrap_or_default() };
        if card.title.is_empty() {
            card.title = self.text(title);
        }
        if login && is_default {
            card.subtitle = self.text(advice);
            card.buttons.push(link_button(self.text("cards.login.button"), self.login_url.to_owned()));
        } else if !login {
            if card.subtitle.is_empty() {
                card.subtitle =
                    if result.message.is_empty() { self.text(advice) } else { result.message.clone() };
            }
            if is_default {
                card.fields = self.state_of_refused(loose::unwrapped(&result.data));
            }
            card.fields.truncate(limits::FIELDS - 1);
            let code = result.error_code.clone();
            card.fields.extend(code.map(|value| Field { label: self.text("cards.error.code"), value }));
        }
        card
    }

    /// A shop may record an order and then decline it. The shopper needs its number to ask about it.
    fn state_of_refused(&self, data: &Value) -> Vec<Field> {
        let (order_id, status) = (loose::text(data, &["order_id"]), loose::text(data, &["status"]));
        let mut fields = Vec::new();
        if !order_id.is_empty() {
            fields.push(Field { label: self.text("cards.label.order_id"), value: order_id });
        }
        if data["status"].is_string() && !status.is_empty() && !loose::is_named(&status, "error") {
            let value = names::status(&status, self.strings);
            fields.push(Field { label: self.text("cards.label.status"), value });
        }
        fields
    }

    fn uncut_product(&self, listing: &Listing) -> Product {
        let price = listing.price_on_site(self.currency).map(|amount| self.money(amount, &listing.currency));
        Product {
            name: listing.name.clone(),
            desc: listing.desc.clone(),
            price: price.unwrap_or_else(|| listing.price_text.clone()),
            image: listing.image.clone(),
            specs: listing.specs.clone(),
            url: listing.url.clone(),
            button: if listing.sku.is_empty() { None } else { (self.order_button)(&listing.sku) },
        }
    }

    fn money(&self, amount: rust_decimal::Decimal, currency: &str) -> String {
        money::format(amount, money::currency_on_site(currency, self.currency), self.strings.lang())
    }

    /// A price in the shopper's format, or as written when it cannot be read for certain.
    fn price(&self, value: &Value, currency: &str) -> Option<String> {
        match self.certain_price(value, currency) {
            Some(price) => Some(self.money(price.amount, &price.currency.unwrap_or_default())),
            None => loose::scalar(value),
        }
    }

    fn certain_price(&self, value: &Value, currency: &str) -> Option<money::Price> {
        let price = money::parse_in(value, currency)?;
        let currency = price.currency.unwrap_or_default();
        let amount = match loose::scalar(value) {
            Some(written) => money::certain_on_site(price.amount, &written, &currency, self.currency)?,
            None => price.amount,
        };
        Some(money::Price {
            amount,
            currency: Some(money::currency_on_site(&currency, self.currency).to_owned()),
        })
    }

    /// What the shop says that an order comes to, read as its default card reads it.
    pub fn order_total(&self, result: &ToolResult) -> Option<money::Price> {
        let data = money::in_major_units(&result.data, self.currency);
        let data = loose::unwrapped(&data);
        self.certain_price(loose::member(data, defaults::AMOUNT)?, &loose::currency(data).unwrap_or_default())
    }

    /// A scalar, or a list of scalars, as a person would expect to read it.
    fn wording(&self, value: &Value) -> Option<String> {
        match value {
            Value::Null => Some(String::new()),
            Value::Bool(yes) => Some(self.text(if *yes { "cards.yes" } else { "cards.no" })),
            Value::Array(entries) => {
                let parts: Option<Vec<String>> = entries.iter().map(|entry| self.wording(entry)).collect();
                Some(parts?.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", "))
            }
            _ => loose::scalar(value),
        }
    }

    fn text(&self, key: &str) -> String {
        self.strings.get(key).to_owned()
    }
}

fn link_button(label: String, url: String) -> Button {
    Button { label, url, primary: true, ..Button::default() }
}
