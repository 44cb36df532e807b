//! A write that has passed the gate's checks, and the card that asks the shopper about it.

use std::sync::Arc;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use webnav_cards::strings::Strings;
use webnav_cards::{Listing, form, money};
use webnav_protocol::{Card, Field, Line, Tone};

use super::Tool;
use crate::site::Site;

/// The members of an item that its line shows. Any other is shown as a field.
const ON_THE_LINE: [&str; 3] = ["sku", "name", "quantity"];

pub struct Proposal {
    pub tool: Arc<Tool>,
    pub arguments: Value,
    /// The MCP endpoint that it was checked against.
    pub(super) endpoint: String,
    /// The products of an order, in the order of its `items`; empty without a SKU check.
    pub(super) items: Vec<Item>,
}

pub(super) struct Item {
    pub listing: Listing,
    pub quantity: u32,
}

impl Proposal {
    /// Shows every argument that will be sent.
    pub fn card(&self, site: &Site, strings: Strings) -> Card {
        let schema = &self.tool.spec.input_schema;
        let priced: Vec<_> =
            self.items.iter().map(|item| Priced::new(&item.listing, item.quantity, site)).collect();
        let mut lines: Vec<_> = priced.iter().map(|item| item.line(strings)).collect();
        let mut others = self.arguments.clone();
        let lists_items = !lines.is_empty() && others["items"].is_array();
        if let Some(Value::Array(items)) =
            others.as_object_mut().filter(|_| lists_items).and_then(|all| all.shift_remove("items"))
        {
            for (line, mut item) in lines.iter_mut().zip(items) {
                item.as_object_mut()
                    .into_iter()
                    .for_each(|all| all.retain(|name, _| !ON_THE_LINE.contains(&name.as_str())));
                for field in form::describe(&Value::Null, &item, strings) {
                    line.detail += &format!(" · {}: {}", field.label, field.value);
                }
            }
        }
        let is_open_world = self.tool.spec.annotations.open_world == Some(true);
        Card {
            tone: Tone::Confirm,
            title: self.tool.title(strings),
            subtitle: strings.get("chat.confirm_subtitle").to_owned(),
            lines,
            total: Priced::total(&priced, strings),
            fields: form::describe(schema, &others, strings),
            cautions: is_open_world
                .then(|| strings.get("chat.caution_open_world").to_owned())
                .into_iter()
                .collect(),
            ..Card::default()
        }
    }
}

/// A quantity of one product, in a basket or an order.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Priced {
    pub sku: String,
    pub name: String,
    pub image: String,
    pub quantity: u32,
    /// None where the shop gives no price that can be multiplied.
    pub price: Option<Decimal>,
    pub price_text: String,
    pub currency: String,
}

impl Priced {
    pub fn new(listing: &Listing, quantity: u32, site: &Site) -> Self {
        Self {
            sku: listing.sku.clone(),
            name: if listing.name.is_empty() { listing.sku.clone() } else { listing.name.clone() },
            image: listing.image.clone(),
            quantity,
            price: listing.price,
            price_text: listing.price_text.clone(),
            currency: money::currency_on_site(&listing.currency, &site.settings.currency).to_owned(),
        }
    }

    fn amount(&self) -> Option<Decimal> {
        self.price?.checked_mul(self.quantity.into())
    }

    pub fn line(&self, strings: Strings) -> Line {
        let format = |amount| money::format(amount, &self.currency, strings.lang());
        let price = self.price.map_or_else(|| self.price_text.clone(), format);
        Line {
            name: self.name.clone(),
            detail: if price.is_empty() { self.sku.clone() } else { format!("{} · {price}", self.sku) },
            image: self.image.clone(),
            quantity: self.quantity,
            amount: self.amount().map(format).unwrap_or_default(),
            ..Line::default()
        }
    }

    /// None unless every item has a price, all in one currency.
    pub fn total(items: &[Self], strings: Strings) -> Option<Field> {
        let currency = &items.first()?.currency;
        let add = |sum: Decimal, item: &Self| {
            sum.checked_add(item.amount().filter(|_| item.currency == *currency)?)
        };
        let sum = items.iter().try_fold(Decimal::ZERO, add)?;
        Some(Field {
            label: strings.get("chat.items_total").to_owned(),
            value: money::format(sum, currency, strings.lang()),
        })
    }
}
