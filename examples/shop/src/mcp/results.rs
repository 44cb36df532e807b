//! What the tools answer. A result without `display` gets Webnav's default card, in the shopper's language.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    CURRENCY, NAME, Shop,
    catalogue::{CATEGORIES, Cents, PRODUCTS, Product},
    ledger::{METHODS, Refusal},
    order::{CARRIER, Line, Order, day, minute},
};

pub const AUTH_REQUIRED: &str = "AUTH_REQUIRED";
const ORDERS_ON_A_CARD: usize = 8;

fn field(label: impl ToString, value: impl ToString) -> Value {
    json!({ "label": label.to_string(), "value": value.to_string() })
}

fn each<T>(items: impl IntoIterator<Item = T>, show: impl Fn(T) -> Value) -> Vec<Value> {
    items.into_iter().map(show).collect()
}

pub fn refusal(Refusal { code, message }: Refusal) -> Value {
    let mut result = json!({ "ok": false, "error_code": code, "message": message });
    if code == AUTH_REQUIRED {
        result["display"] = json!({
            "title": format!("Sign in to {NAME}"),
            "subtitle": "Any name will do. We will carry on from here.",
            "buttons": [{ "label": "Sign in", "url": "/login", "style": "primary" }],
        });
    }
    result
}

pub fn products(shop: &Shop) -> Value {
    let product = |product: &Product| {
        json!({
            "sku": product.sku,
            "name": product.name,
            "price": product.price.decimal(),
            "currency": CURRENCY,
            "desc": product.desc,
            "category": product.category,
            "image": shop.url(&product.picture()),
            "url": shop.url(&product.path()),
            "specs": each(&product.specs, |(label, value)| field(label, value)),
        })
    };
    json!({ "ok": true, "data": { "products": each(PRODUCTS.iter(), product) } })
}

pub fn categories() -> Value {
    let options = each(
        CATEGORIES,
        |category| json!({ "label": category.name, "value": category.anchor(), "hint": category.blurb }),
    );
    json!({
        "ok": true,
        "data": { "categories": CATEGORIES.map(|category| category.name) },
        "display": {
            "title": "What are you looking for?",
            "options": options,
            "submit": { "label": "Show products", "prompt": "Show me {value}" },
        },
    })
}

fn order_data(order: &Order, now: Timestamp) -> Value {
    let item =
        |line: &Line| json!({ "sku": line.product.sku, "name": line.product.name, "qty": line.quantity });
    json!({
        "order_id": order.id(),
        "status": order.status(now).code(),
        "amount": order.total().decimal(),
        "currency": CURRENCY,
        "items": each(&order.lines, item),
    })
}

pub fn orders(orders: &[Order], now: Timestamp) -> Value {
    let newest = || orders.iter().rev().take(ORDERS_ON_A_CARD);
    let row = |order: &Order| field(order.id(), format!("{} · {}", order.status(now).label(), order.total()));
    let mut display = json!({
        "title": "Your orders",
        "fields": each(newest(), row),
        "buttons": [{ "label": "See them in the shop", "url": "/orders", "style": "secondary" }],
    });
    if orders.len() > ORDERS_ON_A_CARD {
        display["subtitle"] = format!("The newest {ORDERS_ON_A_CARD} of {}", orders.len()).into();
    }
    let data = json!({ "orders": each(newest(), |order| order_data(order, now)), "count": orders.len() });
    json!({ "ok": true, "data": data, "display": display })
}

pub fn order(shop: &Shop, order: &Order, now: Timestamp) -> Value {
    let mut fields = vec![field("Status", order.status(now).label()), field("Total", order.total())];
    fields.extend(order.address.iter().map(|address| field("Deliver to", address)));
    let mut buttons = vec![json!({ "label": "View order", "url": order.path(), "style": "secondary" })];
    if order.is_payable() {
        buttons.insert(0, json!({ "label": "Pay now", "url": shop.pay_path(order), "style": "primary" }));
    }
    let products = each(&order.lines, |line| {
        json!({
            "name": line.product.name,
            "desc": format!("Quantity {}", line.quantity),
            "price": line.product.price.decimal(),
            "currency": CURRENCY,
            "image": shop.url(&line.product.picture()),
            "url": shop.url(&line.product.path()),
        })
    });
    json!({
        "ok": true,
        "data": order_data(order, now),
        "display": {
            "title": format!("Order {}", order.id()),
            "subtitle": format!("Placed on {}", day(order.placed)),
            "fields": fields,
            "products": products,
            "buttons": buttons,
        },
    })
}

pub fn logistics(order: &Order, now: Timestamp) -> Value {
    json!({ "ok": true, "data": {
        "order_id": order.id(),
        "carrier": CARRIER,
        "tracking_no": order.tracking_number(),
        "status": order.status(now).code(),
        "tracks": each(order.steps(now), |step| json!({ "time": minute(step.time), "desc": step.text })),
    } })
}

pub fn placed(shop: &Shop, order: &Order) -> Value {
    json!({ "ok": true, "data": {
        "order_id": order.id(),
        "pay_url": shop.url(&shop.pay_path(order)),
        "amount": order.total().decimal(),
        "currency": CURRENCY,
    } })
}

pub fn refund(order: &Order) -> Value {
    let id = format!("RF-{}", order.number);
    let mut fields = vec![field("Order", order.id()), field("Reference", &id)];
    let reason = order.refund.as_ref().and_then(|refund| refund.reason.as_ref());
    fields.extend(reason.map(|reason| field("Reason", reason)));
    let (status, amount, display) = if order.paid.is_some() {
        let display = json!({
            "title": "Refund requested",
            "subtitle": format!("{} will go back the way you paid.", order.total()),
            "fields": fields,
            "items": [
                { "title": "Send back anything that has arrived", "time": "Free, with the label in the box" },
                { "title": "We return your money", "time": "Within 5 working days" },
            ],
        });
        ("pending", order.total(), display)
    } else {
        let subtitle = "It had not been paid, so there is nothing to refund.";
        ("cancelled", Cents(0), json!({ "title": "Order cancelled", "subtitle": subtitle, "fields": fields }))
    };
    let data = json!({
        "refund_id": id, "order_id": order.id(), "status": status,
        "amount": amount.decimal(), "currency": CURRENCY,
    });
    json!({ "ok": true, "data": data, "display": display })
}

pub fn top_up(balance: Cents, amount: Cents) -> Value {
    let url = format!("/wallet?amount={}&method={{value}}", amount.0 / 100);
    let options =
        each(METHODS, |method| json!({ "label": method.label, "value": method.code, "hint": method.hint }));
    json!({
        "ok": true,
        "data": { "balance": balance.decimal(), "top_up": amount.decimal(), "currency": CURRENCY },
        "display": {
            "title": format!("Add {amount} to your wallet"),
            "subtitle": format!("It holds {balance} now. How would you like to pay?"),
            "options": options,
            "submit": { "label": "Continue", "url": url },
        },
    })
}
