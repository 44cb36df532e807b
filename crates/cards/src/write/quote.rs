//! What a confirmation promises: these products, in these quantities, at these prices.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use webnav_protocol::{Card, Field, Line, Tone};

use crate::money::Price;
use crate::{Listing, Strings, form, money};

/// A quantity of one product, in a basket or an order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Priced {
    pub sku: String,
    pub name: String,
    pub image: String,
    /// Zero where the order does not state it.
    pub quantity: u32,
    /// None where the shop gives no price that can be multiplied.
    pub price: Option<Decimal>,
    pub price_text: String,
    pub currency: String,
}

impl Priced {
    pub fn new(listing: &Listing, quantity: u32, site_currency: &str) -> Self {
        Self {
            sku: listing.sku.clone(),
            name: if listing.name.is_empty() { listing.sku.clone() } else { listing.name.clone() },
            image: listing.image.clone(),
            quantity,
            price: listing.price_on_site(site_currency),
            price_text: listing.price_text.clone(),
            currency: money::currency_on_site(&listing.currency, site_currency).to_owned(),
        }
    }

    fn amount(&self) -> Option<Decimal> {
        if self.quantity == 0 { None } else { self.price?.checked_mul(self.quantity.into()) }
    }

    fn unit_price(&self, strings: Strings) -> String {
        match self.price {
            Some(price) => money::format(price, &self.currency, strings.lang()),
            None => self.price_text.clone(),
        }
    }

    pub fn line(&self, strings: Strings) -> Line {
        let price = self.unit_price(strings);
        Line {
            name: self.name.clone(),
            detail: if price.is_empty() { self.sku.clone() } else { format!("{} · {price}", self.sku) },
            image: self.image.clone(),
            quantity: self.quantity,
            amount: self
                .amount()
                .map(|it| money::format(it, &self.currency, strings.lang()))
                .unwrap_or_default(),
            ..Line::default()
        }
    }

    /// None unless every item has a quantity and a price, all in one currency.
    pub fn sum(items: &[Self]) -> Option<Price> {
        let currency = &items.first()?.currency;
        if items.iter().any(|item| item.currency != *currency) {
            return None;
        }
        let amount = items.iter().try_fold(Decimal::ZERO, |sum, item| sum.checked_add(item.amount()?))?;
        Some(Price { amount, currency: Some(currency.clone()) })
    }

    pub fn total(items: &[Self], strings: Strings) -> Option<Field> {
        let Price { amount, currency } = Self::sum(items)?;
        Some(Field {
            label: strings.get("chat.items_total").to_owned(),
            value: money::format(amount, &currency?, strings.lang()),
        })
    }
}

/// A card that shows every argument that will be sent. `quote` has an order's items, in their order.
pub fn confirmation_card(schema: &Value, arguments: &Value, quote: &[Priced], strings: Strings) -> Card {
    let mut lines: Vec<_> = quote.iter().map(|item| item.line(strings)).collect();
    let mut others = arguments.clone();
    if !lines.is_empty()
        && let (Some(items), Some(others)) = (arguments["items"].as_array(), others.as_object_mut())
    {
        others.shift_remove("items");
        for (line, item) in lines.iter_mut().zip(items) {
            let is_on_line =
                |name: &str| name == "sku" || name == "name" || name == "quantity" && line.quantity > 0;
            let rest = item.as_object().into_iter().flatten().filter(|(name, _)| !is_on_line(name));
            let rest = Value::Object(rest.map(|(name, value)| (name.clone(), value.clone())).collect());
            for field in form::describe(&Value::Null, &rest, strings) {
                line.detail += &format!(" · {}: {}", field.label, field.value);
            }
        }
    }
    Card {
        tone: Tone::Confirm,
        subtitle: strings.get("chat.confirm_subtitle").to_owned(),
        lines,
        total: Priced::total(quote, strings),
        fields: form::describe(schema, &others, strings),
        ..Card::default()
    }
}

/// A sentence for each product whose name or price is no longer the one that the shopper was shown.
pub fn price_changes(shown: &[Priced], now: &[Priced], strings: Strings) -> Vec<String> {
    let mut changes = Vec::new();
    for (shown, now) in shown.iter().zip(now) {
        let is_same_price = match (shown.price, now.price) {
            (None, None) => shown.price_text == now.price_text,
            (was, is) => was == is && shown.currency == now.currency,
        };
        let price = |item: &Priced| match item.unit_price(strings) {
            price if price.is_empty() => "—".to_owned(),
            price => price,
        };
        if shown.name != now.name {
            changes.push(strings.fill("chat.name_changed", &[("was", &shown.name), ("now", &now.name)]));
        }
        if !is_same_price {
            let values = [("name", &*now.name), ("was", &price(shown)), ("now", &price(now))];
            changes.push(strings.fill("chat.price_changed", &values));
        }
    }
    changes.dedup();
    changes
}
