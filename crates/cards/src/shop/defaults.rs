//! Cards for results without `display`.

use rust_decimal::{Decimal, prelude::ToPrimitive};
use serde_json::Value;
use webnav_protocol::{Card, Field, Line, Step, Tone};

use super::{Shop, display, generic, limits, link_button};
use crate::{
    Listing, ToolResult, link, listing, listings,
    loose::{self, entries, member, text},
    money, names,
    plain::joined,
    words,
};

const ORDER_ID: &[&str] = &["order_id", "order_no", "order_number"];
const AMOUNT: &[&str] = &["amount", "total", "total_amount"];
const ITEMS: &[&str] = &["items", "line_items"];
const TRACKS: &[&str] = &["tracks", "events"];
const PAY_URL: &[&str] = &["pay_url", "payment_url", "checkout_url"];

pub(super) fn draw(shop: &Shop, tool: &str, result: &ToolResult, notes: &mut Vec<String>) -> Option<Card> {
    let tool = words(tool).join("_");
    let data = unwrapped(&result.data);
    let mut draft = Draft { shop, data, used: Vec::new(), card: Card::default(), notes };
    let has = |names| member(data, names).is_some();
    match tool.as_str() {
        "query_order" if data.is_object() => draft.order("cards.order.title"),
        "query_logistics" if data.is_object() => draft.parcel(),
        // Text alone may well say "Sold out", so only data earns a card that announces success.
        "create_order" if has(ORDER_ID) || has(PAY_URL) => draft.new_order(),
        "create_refund" if has(&["refund_id", "status"]) => draft.refund(),
        _ => draft.catalogue(result, tool == "list_products"),
    }
    let Draft { mut card, used, .. } = draft;
    if card.subtitle.is_empty() {
        let text = if result.text == result.message { &String::new() } else { &result.text };
        card.subtitle = joined(&[&result.message, text], "\n");
    }
    if card.products.is_empty() {
        generic::add(shop, data, &used, &mut card, notes);
    }
    if card == Card::default() && !result.data.is_null() {
        card.subtitle = shop.text("cards.nothing");
    }
    (card != Card::default()).then_some(card)
}

/// Looks inside a wrapper such as `{"order": {…}}`.
fn unwrapped(data: &Value) -> &Value {
    let lone =
        data.as_object().filter(|members| members.len() == 1).and_then(|members| members.values().next());
    lone.filter(|inner| inner.is_object()).unwrap_or(data)
}

struct Draft<'d> {
    shop: &'d Shop<'d>,
    data: &'d Value,
    /// The members that the card already shows. The others become fields.
    used: Vec<&'static str>,
    card: Card,
    notes: &'d mut Vec<String>,
}

impl<'d> Draft<'d> {
    /// Reads the first of these members, and marks it as shown if that works.
    fn take<T>(&mut self, names: &[&'static str], read: impl FnOnce(&'d Value) -> Option<T>) -> Option<T> {
        let (name, value) = names.iter().find_map(|name| Some((*name, member(self.data, &[name])?)))?;
        read(value).inspect(|_| self.used.push(name))
    }

    fn head(&mut self, title: &str, ids: &[&'static str]) {
        let strings = self.shop.strings;
        let id = self.take(ids, loose::scalar).unwrap_or_default();
        self.card.title =
            strings.fill(title, &[("id", &id)]).split_whitespace().collect::<Vec<_>>().join(" ");
        let status = self.take(&["status"], loose::scalar);
        self.card.badge = status.map(|status| names::status(&status, strings)).unwrap_or_default();
    }

    fn order(&mut self, title: &str) {
        self.head(title, ORDER_ID);
        let (shop, currency) = (self.shop, loose::currency(self.data).unwrap_or_default());
        let items = member(self.data, ITEMS).map(entries).unwrap_or_default();
        let items = limits::first(items, limits::LINES, "items", self.notes);
        let lines = self.take(ITEMS, |_| items.iter().map(|item| line(shop, item, &currency)).collect());
        self.card.lines = lines.unwrap_or_default();
        if let Some(value) = self.take(AMOUNT, |amount| shop.price(amount, &currency)) {
            self.card.total = Some(Field { label: shop.text("cards.label.total"), value });
            self.used.extend(loose::CURRENCY);
        }
        if let Some(url) = self.take(PAY_URL, |url| url.as_str().map(link::checked)) {
            match url {
                Some(url) => self.card.buttons.push(link_button(shop.text("cards.order.pay"), url)),
                None => self.notes.push("pay_url: dropped, because it is not a usable address".to_owned()),
            }
        }
    }

    fn new_order(&mut self) {
        self.card.tone = self.write_tone();
        self.order(if self.card.tone == Tone::Success { "cards.order.placed" } else { "cards.order.title" });
    }

    fn write_tone(&self) -> Tone {
        let refusals = ["failed", "rejected", "declined", "denied", "cancelled", "canceled"];
        if loose::is_any(&text(self.data, &["status"]), &refusals) { Tone::Plain } else { Tone::Success }
    }

    fn parcel(&mut self) {
        self.head("cards.parcel.title", ORDER_ID);
        let shop = self.shop;
        let tracks = member(self.data, TRACKS).map(entries).unwrap_or_default();
        let tracks = limits::first(tracks, limits::STEPS, "tracks", self.notes);
        let step = |track: &Value| {
            let step = display::step(shop, track).ok()?;
            Some(Step { detail: joined(&[&step.detail, &text(track, &["location"])], " · "), ..step })
        };
        self.card.timeline = self.take(TRACKS, |_| tracks.iter().map(step).collect()).unwrap_or_default();
    }

    fn refund(&mut self) {
        self.head("cards.refund.title", &[]);
        self.card.tone = self.write_tone();
    }

    /// A carousel, for the catalogue and for any other tool that plainly lists products.
    fn catalogue(&mut self, result: &ToolResult, is_catalogue: bool) {
        let data = &result.data;
        let is_product = |entry: &Value| member(entry, &["sku"]).and(member(entry, listing::PRICE)).is_some();
        // An order has products too, but its other members matter as much.
        let is_list = member(data, &["products"]).is_some() && member(data, ORDER_ID).is_none()
            || data.as_array().and_then(|entries| entries.first()).is_some_and(is_product);
        let Some(listings) = (is_catalogue || is_list).then(|| listings(result)).flatten() else { return };
        let shown = &listings[..listings.len().min(limits::PRODUCTS)];
        self.card.products = shown.iter().map(|listing| self.shop.product(listing)).collect();
        if listings.is_empty() {
            self.card.subtitle = self.shop.text("cards.products.none");
        } else if shown.len() < listings.len() {
            let counts = [("shown", &*shown.len().to_string()), ("total", &*listings.len().to_string())];
            self.card.subtitle = self.shop.strings.fill("cards.products.some", &counts);
        }
    }
}

fn line(shop: &Shop, item: &Value, currency: &str) -> Option<Line> {
    if let Some(name) = loose::scalar(item) {
        return Some(Line { name, quantity: 1, ..Line::default() });
    }
    let listing = Listing::read(item, currency)?;
    let quantity = match member(item, &["qty", "quantity"]) {
        // Half a kilo has no place in a line, so such an order is shown as fields.
        Some(count) => Some(money::parse(count)?.amount).filter(Decimal::is_integer)?.to_u32()?,
        None => 1,
    };
    let sku = if listing.sku == listing.name { String::new() } else { listing.sku };
    let price = listing.price.map_or(listing.price_text, |price| shop.money(price, &listing.currency));
    // Whether `price` is for one or for all is the merchant's secret, so nothing is multiplied.
    let amount =
        member(item, &["amount", "subtotal", "total"]).and_then(|it| shop.price(it, &listing.currency));
    Some(Line {
        name: listing.name,
        detail: joined(&[&sku, &price], " · "),
        image: listing.image,
        quantity,
        amount: amount.unwrap_or_default(),
        ..Line::default()
    })
}
