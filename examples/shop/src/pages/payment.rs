//! The pay page and the wallet. No money moves.

use std::collections::HashMap;

use axum::{
    Form,
    extract::Path,
    response::{IntoResponse, Redirect, Response},
};
use maud::{Markup, html};
use serde::Deserialize;

use super::{
    Visit, form_page,
    layout::alert,
    orders::{badge, chosen_size, receipt},
};
use crate::{
    identity::Purpose,
    ledger::{METHODS, TOP_UP_DOLLARS, USUAL_TOP_UP},
    order::{Line, Order},
    pay_subject,
};

/// The pay form's values: the key `method` holds the way to pay, and each SKU holds its chosen size.
type Choices = HashMap<String, String>;

fn linked_order(visit: &Visit, id: &str) -> Option<Order> {
    let order = visit.shop.ledger().any_order(id)?.clone();
    visit.shop.signer.verify(Purpose::PayLink, &pay_subject(&order), &visit.query("key")?).then_some(order)
}

/// The link lets anyone pay, but only the customer can spend the wallet.
fn is_customer(visit: &Visit, order: &Order) -> bool {
    visit.customer().is_ok_and(|customer| customer == order.customer)
}

pub async fn bill(visit: Visit, Path(id): Path<String>) -> Response {
    match linked_order(&visit, &id) {
        Some(order) => show_bill(&visit, &order, &Choices::new(), None),
        None => visit.not_found(),
    }
}

pub async fn pay(visit: Visit, Path(id): Path<String>, Form(choices): Form<Choices>) -> Response {
    let Some(order) = linked_order(&visit, &id) else {
        return visit.not_found();
    };
    let chosen = |name: &str| choices.get(name).map(String::as_str);
    let method = chosen("method").unwrap_or_default();
    if method == "wallet" && !is_customer(&visit, &order) {
        return show_bill(
            &visit,
            &order,
            &choices,
            Some("Sign in as this order's customer to use the wallet."),
        );
    }
    let paid = visit.shop.ledger().account(&order.customer, visit.now).pay(&id, method, chosen, visit.now);
    match paid {
        Ok(()) => Redirect::to(visit.here()).into_response(),
        Err(refusal) => show_bill(&visit, &order, &choices, Some(&refusal.message)),
    }
}

fn show_bill(visit: &Visit, order: &Order, choices: &Choices, mistake: Option<&str>) -> Response {
    let wallet =
        is_customer(visit, order).then(|| visit.shop.ledger().account(&order.customer, visit.now).wallet);
    let status = order.status(visit.now);
    let title = match (order.is_payable(), &order.refund) {
        (true, _) => "Pay for your order",
        (false, None) => "Paid. Thank you.",
        (false, Some(_)) => "Nothing to pay",
    };
    let main = html! {
        .narrow {
            p.eyebrow { "Demo payment" }
            h1 { (title) }
            form.sheet method="post" {
                header { h2 { "Order " (order.id()) } (badge(status)) }
                (alert(mistake))
                @if order.is_payable() {
                    (receipt(order, |line| size_picker(line, choices.get(&line.product.sku))))
                    fieldset.methods {
                        legend { "Pay by" }
                        (methods(choices.get("method").map(String::as_str)))
                        @if let Some(wallet) = wallet.filter(|wallet| *wallet >= order.total()) {
                            (method("wallet", "Wallet", &format!("Holds {wallet}"), false))
                        }
                    }
                    button.button { "Pay " (order.total()) }
                    p.muted { "No money moves, and we ask for no card number." }
                } @else {
                    (receipt(order, chosen_size))
                    @if wallet.is_some() { a.button href=(order.path()) { "Track this order" } }
                }
            }
        }
    };
    form_page(visit.page(title, main), mistake)
}

fn size_picker(line: &Line, chosen: Option<&String>) -> Markup {
    let product = line.product;
    let chosen = chosen.or(product.sizes.get(product.sizes.len() / 2));
    html! {
        @if !product.sizes.is_empty() {
            label.size {
                "Size"
                select name=(product.sku) {
                    @for size in &product.sizes { option selected[Some(size) == chosen] { (size) } }
                }
            }
        }
    }
}

fn methods(chosen: Option<&str>) -> Markup {
    let chosen = METHODS.iter().position(|way| Some(way.code) == chosen).unwrap_or(0);
    html! {
        @for (index, way) in METHODS.iter().enumerate() {
            (method(way.code, way.label, way.hint, index == chosen))
        }
    }
}

fn method(code: &str, label: &str, hint: &str, checked: bool) -> Markup {
    html! {
        label { input type="radio" name="method" value=(code) checked[checked]; (label) span.muted { (hint) } }
    }
}

#[derive(Deserialize)]
pub struct TopUp {
    amount: String,
    method: String,
}

/// The top-up card links here with the shopper's choice in the query, which only fills in the form.
pub async fn wallet(visit: Visit) -> Result<Response, Redirect> {
    let amount = visit.query("amount").unwrap_or(USUAL_TOP_UP.to_string());
    show_wallet(&visit, &TopUp { amount, method: visit.query("method").unwrap_or_default() }, None)
}

pub async fn top_up(visit: Visit, Form(form): Form<TopUp>) -> Result<Response, Redirect> {
    let dollars = form.amount.trim().parse().unwrap_or(0);
    let added = visit.shop.ledger().account(visit.customer()?, visit.now).top_up(dollars, &form.method);
    match added {
        Ok(()) => Ok(Redirect::to("/wallet?added").into_response()),
        Err(refusal) => show_wallet(&visit, &form, Some(&refusal.message)),
    }
}

fn show_wallet(visit: &Visit, form: &TopUp, mistake: Option<&str>) -> Result<Response, Redirect> {
    let balance = visit.shop.ledger().account(visit.customer()?, visit.now).wallet;
    let main = html! {
        .narrow {
            p.eyebrow { "Demo payment" }
            h1 { "Your wallet" }
            p.balance { span { "Balance" } strong { (balance) } }
            form.sheet method="post" action="/wallet" {
                (alert(mistake))
                @if visit.query("added").is_some() { p.notice role="status" { "Your top-up has arrived." } }
                label.field {
                    "Amount in dollars"
                    input type="number" name="amount" value=(form.amount)
                        min=(TOP_UP_DOLLARS.start()) max=(TOP_UP_DOLLARS.end()) required;
                }
                fieldset.methods { legend { "Pay by" } (methods(Some(&form.method))) }
                button.button { "Top up" }
            }
        }
    };
    Ok(form_page(visit.page("Wallet", main), mistake))
}
