//! Cards for results without `display`.

use rust_decimal::{Decimal, prelude::ToPrimitive};
use serde_json::Value;
use webnav_protocol::{Card, Field, Line, Step, Tone};

use super::{CardContext, display, generic, limits, link_button};
use crate::{
    Listing, ToolResult, Verdict, link, listing, listings,
    loose::{self, entries, member, text},
    money, names,
    plain::joined,
    words,
};

const ORDER_ID: &[&str] = &["order_id", "order_no", "order_number"];
pub(super) const AMOUNT: &[&str] = &["amount", "total", "total_amount"];
const ITEMS: &[&str] = &["items", "line_items"];
const TRACKS: &[&str] = &["tracks", "events"];
const PAY_URL: &[&str] = &["pay_url", "payment_url", "checkout_url"];

pub(super) fn draw(
    context: &CardContext,
    tool: &str,
    result: &ToolResult,
    notes: &mut Vec<String>,
) -> Option<Card> {
    let tool = words(tool).join("_");
    let data = money::in_major_units(&result.data, context.currency);
    let data = loose::unwrapped(&data);
    let is_done = result.verdict == Verdict::Clear;
    let mut draft = Draft { context, data, used: Vec::new(), card: Card::default(), notes };
    let has = |names| member(data, names).is_some();
    match tool.as_str() {
        "query_order" if data.is_object() => draft.order("cards.order.title"),
        "query_logistics" if data.is_object() => draft.parcel(),
        "create_order" if has(ORDER_ID) || has(PAY_URL) => draft.new_order(is_done),
        "create_refund" if is_done && has(&["refund_id", "status"]) => draft.refund(),
        _ => draft.catalogue(result, tool == "list_products"),
    }
    let Draft { mut card, used, .. } = draft;
    if card.subtitle.is_empty() {
        let text = if result.text == result.message { &String::new() } else { &result.text };
        card.subtitle = joined(&[&result.message, text], "\n");
    }
    if card.products.is_empty() {
        generic::add(context, data, &used, &mut card, notes);
    }
    if card == Card::default() && !result.data.is_null() {
        card.subtitle = context.text("cards.nothing");
    }
    (card != Card::default()).then_some(card)
}

struct Draft<'d> {
    context: &'d CardContext<'d>,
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
        let strings = self.context.strings;
        let id = self.take(ids, loose::scalar).unwrap_or_default();
        self.card.title =
            strings.fill(title, &[("id", &id)]).split_whitespace().collect::<Vec<_>>().join(" ");
        let status = self.take(&["status"], loose::scalar);
        self.card.badge = status.map(|status| names::status(&status, strings)).unwrap_or_default();
    }

    fn order(&mut self, title: &str) {
        self.head(title, ORDER_ID);
        let (context, currency) = (self.context, loose::currency(self.data).unwrap_or_default());
        let items = member(self.data, ITEMS).map(entries).unwrap_or_default();
        let items = limits::first(items, limits::LINES, "items", self.notes);
        let lines = self.take(ITEMS, |_| items.iter().map(|item| line(context, item, &currency)).collect());
        self.card.lines = lines.unwrap_or_default();
        if let Some(value) = self.take(AMOUNT, |amount| context.price(amount, &currency)) {
            self.card.total = Some(Field { label: context.text("cards.label.total"), value });
            self.used.extend(loose::CURRENCY);
        }
        if let Some(url) = self.take(PAY_URL, |url| url.as_str().map(link::checked)) {
            match url {
                Some(url) => self.card.buttons.push(link_button(context.text("cards.order.pay"), url)),
                None => self.notes.push("pay_url: dropped, because it is not a usable address".to_owned()),
            }
        }
    }

    fn new_order(&mut self, is_done: bool) {
        if is_done {
            self.card.tone = Tone::Success;
        }
        self.order(if is_done { "cards.order.placed" } else { "cards.order.title" });
    }

    fn parcel(&mut self) {
        self.head("cards.parcel.title", ORDER_ID);
        let context = self.context;
        let tracks = member(self.data, TRACKS).map(entries).unwrap_or_default();
        let tracks = limits::first(tracks, limits::STEPS, "tracks", self.notes);
        let step = |track: &Value| {
            let step = display::step(context, track).ok()?;
            Some(Step { detail: joined(&[&step.detail, &text(track, &["location"])], " · "), ..step })
        };
        self.card.timeline = self.take(TRACKS, |_| tracks.iter().map(step).collect()).unwrap_or_default();
    }

    fn refund(&mut self) {
        self.head("cards.refund.title", &[]);
        self.card.tone = Tone::Success;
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
        self.card.products = shown.iter().map(|listing| self.context.product(listing)).collect();
        if listings.is_empty() {
            self.card.subtitle = self.context.text("cards.products.none");
        } else if shown.len() < listings.len() {
            let counts = [("shown", &*shown.len().to_string()), ("total", &*listings.len().to_string())];
            self.card.subtitle = self.context.strings.fill("cards.products.some", &counts);
        }
    }
}

fn may_be_a_count(name: &str, value: &Value) -> bool {
    let is_whole = value.is_u64() || value.as_str().is_some_and(|text| text.parse::<u32>().is_ok());
    is_whole
        && ![listing::SKU, listing::PRICE, &["subtotal", "total"]].iter().any(|it| loose::is_any(name, it))
}

fn line(context: &CardContext, item: &Value, currency: &str) -> Option<Line> {
    if let Some(name) = loose::scalar(item) {
        return Some(Line { name, ..Line::default() });
    }
    let listing = Listing::read(item, currency)?;
    let quantity = match member(item, &["qty", "quantity"]) {
        // Half a kilo has no place in a line, so such an order is shown as fields.
        Some(count) => Some(money::parse(count)?.amount).filter(Decimal::is_integer)?.to_u32()?,
        // The line would hide a count that goes by another name, so this order is shown as fields too.
        None if item.as_object()?.iter().any(|(name, value)| may_be_a_count(name, value)) => return None,
        None => 0,
    };
    let unit_price = listing.price_on_site(context.currency);
    let sku = if listing.sku == listing.name { String::new() } else { listing.sku };
    let price = unit_price.map_or(listing.price_text, |price| context.money(price, &listing.currency));
    // The shop does not say whether `price` is for one or for all, so nothing is multiplied.
    let amount =
        member(item, &["amount", "subtotal", "total"]).and_then(|it| context.price(it, &listing.currency));
    Some(Line {
        name: listing.name,
        detail: joined(&[&sku, &price], " · "),
        image: listing.image,
        quantity,
        amount: amount.unwrap_or_default(),
        ..Line::default()
    })
}
