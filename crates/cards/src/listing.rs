//! The products in a tool's result.

use rust_decimal::Decimal;
use serde_json::Value;
use webnav_protocol::Field;

use crate::{
    Price, ToolResult, link,
    loose::{self, entries, member, scalar, text},
    money,
};

pub(crate) const SKU: &[&str] = &["sku", "product_id", "id"];
pub(crate) const NAME: &[&str] = &["name", "title", "product_name"];
pub(crate) const PRICE: &[&str] = &["price", "unit_price"];
pub(crate) const IMAGE: &[&str] = &["image", "images", "image_url", "thumbnail", "media"];
pub(crate) const URL: &[&str] = &["url", "link", "product_url"];
const USUAL_PRICE: &[&str] = &["regular_price", "compare_at_price", "list_price", "original_price"];
const STOCK: &[&str] =
    &["in_stock", "is_in_stock", "available", "stock_status", "availability", "stock", "stock_quantity"];
const SPECS: &[&str] = &["specs", "attributes", "options"];
const SPEC_VALUES: &[&str] = &["value", "values", "options", "option", "terms"];
const LISTS: &[&str] = &["products", "items", "results", "list", "catalog", "catalogue", "data", "result"];

/// One product as the merchant lists it, in no language.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    /// Empty when the merchant gave none.
    pub sku: String,
    pub name: String,
    pub desc: String,
    pub category: String,
    /// Checked, as is `url`.
    pub image: String,
    pub url: String,
    pub specs: Vec<Field>,
    pub price: Option<Decimal>,
    /// The price as written.
    pub price_text: String,
    /// Empty when the merchant named none.
    pub currency: String,
    pub is_on_sale: bool,
    /// None where the merchant does not say.
    pub is_in_stock: Option<bool>,
}

/// The product list in a successful result's `data`, else in its `display`.
pub fn listings(result: &ToolResult) -> Option<Vec<Listing>> {
    if !result.ok {
        return None;
    }
    let listed = |holder, names, wrappers| find(&money::in_major_units(holder, ""), names, "", wrappers);
    listed(&result.data, LISTS, 2).or_else(|| listed(result.display.as_ref()?, &["products"], 0))
}

fn find(holder: &Value, names: &[&str], currency: &str, wrappers: usize) -> Option<Vec<Listing>> {
    if let Value::Array(products) = holder {
        let listings: Vec<_> =
            products.iter().filter_map(|product| Listing::read(product, currency)).collect();
        return (products.is_empty() || !listings.is_empty()).then_some(listings);
    }
    let (members, own) = (holder.as_object()?, loose::currency(holder));
    let currency = own.as_deref().unwrap_or(currency);
    let listed =
        names.iter().find_map(|name| match members.iter().find(|(key, _)| loose::is_named(key, name))? {
            (_, Value::Null) if *name == "products" => Some(Vec::new()),
            (_, list @ Value::Array(_)) => find(list, names, currency, 0),
            (_, inner) => find(inner, names, currency, wrappers.checked_sub(1)?)
                .or_else(|| (*name == "products").then(|| keyed_by_sku(inner, currency))?),
        });
    // Python's SDK sends a list of one as that one entry.
    let lone = || member(holder, &["sku"]).and(Listing::read(holder, currency)).map(|listing| vec![listing]);
    listed.or_else(lone)
}

fn keyed_by_sku(products: &Value, currency: &str) -> Option<Vec<Listing>> {
    let keyed = |(key, product): (&String, &Value)| {
        let listing = Listing::read(product, currency)?;
        Some(if listing.sku.is_empty() { Listing { sku: key.clone(), ..listing } } else { listing })
    };
    products.as_object()?.iter().map(keyed).collect()
}

impl Listing {
    /// The price, where it can be multiplied on a site with this currency.
    pub fn price_on_site(&self, site_currency: &str) -> Option<Decimal> {
        money::certain_on_site(self.price?, &self.price_text, &self.currency, site_currency)
    }

    /// Reads one product, which needs a name or a SKU. `currency` is the one stated for the whole list.
    pub(crate) fn read(product: &Value, currency: &str) -> Option<Listing> {
        let (sku, name) = (text(product, SKU), text(product, NAME));
        if sku.is_empty() && name.is_empty() {
            return None;
        }
        let own = loose::currency(product);
        let currency = own.as_deref().unwrap_or(currency);
        // WooCommerce keeps a product's prices in an object of their own.
        let prices = member(product, &["prices"]).filter(|prices| prices.is_object()).unwrap_or(product);
        let (price, price_text) = price(prices, currency);
        let usual_price = member(prices, USUAL_PRICE).and_then(|usual| money::parse_in(usual, currency));
        let is_reduced =
            price.as_ref().zip(usual_price).is_some_and(|(now, usual)| now.amount < usual.amount);
        Some(Listing {
            is_on_sale: is_reduced
                || member(product, &["on_sale", "is_on_sale"]).is_some_and(|it| it == true),
            is_in_stock: is_in_stock(product),
            name: if name.is_empty() { sku.clone() } else { name },
            sku,
            desc: member(product, &["desc", "description"]).map(description).unwrap_or_default(),
            category: member(product, &["category", "categories"]).map(category).unwrap_or_default(),
            image: member(product, IMAGE).and_then(image).unwrap_or_default(),
            url: member(product, URL).and_then(|url| link::checked(url.as_str()?)).unwrap_or_default(),
            specs: SPECS.iter().filter_map(|name| member(product, &[name])).flat_map(specs).collect(),
            price: price.as_ref().map(|price| price.amount),
            price_text,
            currency: price.map_or_else(|| money::code(currency), |price| price.currency).unwrap_or_default(),
        })
    }
}

/// The price, and the price as written. A range of prices is only text, since it cannot be multiplied.
fn price(prices: &Value, currency: &str) -> (Option<Price>, String) {
    let range = member(prices, &["price_range"]).unwrap_or(&Value::Null);
    let ends = [["min", "min_amount"], ["max", "max_amount"]].map(|names| member(range, &names));
    if let [Some(low), Some(high)] = ends.map(|end| money::parse_in(end?, currency))
        && low.amount != high.amount
    {
        let text = format!("{}–{} {}", low.amount, high.amount, low.currency.unwrap_or_default());
        return (None, text.trim_end().to_owned());
    }
    let Some(written) = member(prices, PRICE).or(ends[0]) else { return (None, String::new()) };
    let amount = member(written, &["amount", "value"]).unwrap_or(written);
    (money::parse_in(written, currency), scalar(amount).unwrap_or_default())
}

fn description(description: &Value) -> String {
    scalar(description).unwrap_or_else(|| text(description, &["plain"]))
}

fn is_in_stock(product: &Value) -> Option<bool> {
    match member(product, STOCK)? {
        Value::Bool(is_in_stock) => Some(*is_in_stock),
        Value::Number(count) => Some(count.as_f64()? > 0.0),
        Value::String(state) if loose::is_any(state, &["in_stock", "available"]) => Some(true),
        Value::String(state) if loose::is_any(state, &["out_of_stock", "sold_out"]) => Some(false),
        availability => is_in_stock(availability),
    }
}

fn category(categories: &Value) -> String {
    let first = entries(categories).first();
    first.map(|first| scalar(first).unwrap_or_else(|| text(first, NAME))).unwrap_or_default()
}

/// The first usable address among one or several pictures.
pub(crate) fn image(images: &Value) -> Option<String> {
    let address = |image: &Value| link::image(member(image, &["url", "src"]).unwrap_or(image).as_str()?);
    entries(images).iter().find_map(address)
}

/// Reads `{"Weight": "180 g"}`, `[{label, value}]`, `[{name, options}]`, a list of phrases or one phrase.
fn specs(specs: &Value) -> Vec<Field> {
    match specs {
        Value::Object(members) => {
            members.iter().filter_map(|(key, value)| spec(key.clone(), value)).collect()
        }
        _ => entries(specs).iter().filter_map(listed_spec).collect(),
    }
}

fn listed_spec(entry: &Value) -> Option<Field> {
    if !entry.is_object() {
        return spec(String::new(), entry);
    }
    // WooCommerce marks the attributes that a merchant keeps off the product's page.
    if entry["visible"] == false && entry["variation"] != true {
        return None;
    }
    spec(text(entry, &["label", "name", "key"]), member(entry, SPEC_VALUES)?)
}

fn spec(label: String, values: &Value) -> Option<Field> {
    let wording = |value: &Value| scalar(value).unwrap_or_else(|| text(value, &["label", "name", "value"]));
    let parts: Vec<String> = entries(values).iter().map(wording).filter(|part| !part.is_empty()).collect();
    (!parts.is_empty()).then(|| Field { label, value: parts.join(", ") })
}
