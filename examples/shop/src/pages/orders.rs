//! A customer's orders: the list, one order with its tracking, and "Buy now".

use axum::{
    Form,
    extract::Path,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use maud::{Markup, html};
use serde::Deserialize;

use super::{Visit, login_path};
use crate::{
    catalogue::{self, Product},
    order::{CARRIER, Line, Order, Status, day, minute},
};

pub fn badge(status: Status) -> Markup {
    html! { span.badge data-status=(status.code()) { (status.label()) } }
}

pub fn summaries(visit: &Visit, customer: &str, most: usize) -> Markup {
    let mut ledger = visit.shop.ledger();
    html! {
        ul.orders {
            @for order in ledger.account(customer, visit.now).orders.iter().rev().take(most) {
                li {
                    a href=(order.path()) {
                        img src=(order.lines[0].product.picture()) alt="" width="48" height="48";
                        strong { (order.id()) }
                        span.price { (order.total()) }
                        span.summary { (order.summary()) }
                        (badge(order.status(visit.now)))
                    }
                }
            }
        }
    }
}

/// An order's lines and total. `size` draws what stands under each name.
pub fn receipt(order: &Order, size: impl Fn(&Line) -> Markup) -> Markup {
    html! {
        ul.lines {
            @for line in &order.lines {
                li {
                    img src=(line.product.picture()) alt="" width="64" height="64";
                    div {
                        a href=(line.product.path()) { (line.product.name) }
                        p.muted { (line.quantity) " × " (line.product.price) }
                        (size(line))
                    }
                    span.price { (line.amount()) }
                }
            }
        }
        p.total { span { "Total, with free shipping" } strong { (order.total()) } }
    }
}

pub fn chosen_size(line: &Line) -> Markup {
    html! { @if let Some(size) = line.size { p.muted { "Size " (size) } } }
}

pub async fn list(visit: Visit) -> Result<Markup, Redirect> {
    let orders = summaries(&visit, visit.customer()?, usize::MAX);
    Ok(visit.page("All orders", html! { .narrow { h1 { "All orders" } (orders) } }))
}

pub async fn detail(visit: Visit, Path(id): Path<String>) -> Result<Response, Redirect> {
    let found = visit.shop.ledger().account(visit.customer()?, visit.now).order(&id).cloned();
    let order = match found {
        Ok(order) => order,
        Err(refusal) => return Ok(visit.problem(StatusCode::NOT_FOUND, "No such order", &refusal.message)),
    };
    let title = format!("Order {}", order.id());
    let main = html! {
        p.eyebrow { "Placed on " (day(order.placed)) }
        h1 { (title) }
        .columns {
            section.sheet {
                header { h2 { "In the parcel" } (badge(order.status(visit.now))) }
                (receipt(&order, chosen_size))
                @if let Some(address) = &order.address { p.muted { "Deliver to " bdi { (address) } } }
                @if order.is_payable() { a.button href=(visit.shop.pay_path(&order)) { "Pay now" } }
            }
            section.sheet {
                header { h2 { "Tracking" } span.muted { (CARRIER) " " (order.tracking_number()) } }
                ol.steps {
                    @for step in order.steps(visit.now).iter().rev() {
                        li { span { (step.text) } span.muted { (minute(step.time)) } }
                    }
                }
            }
        }
    };
    Ok(visit.page(&title, main).into_response())
}

#[derive(Deserialize)]
pub struct BuyNow {
    sku: String,
    quantity: u32,
}

pub async fn place(visit: Visit, Form(BuyNow { sku, quantity }): Form<BuyNow>) -> Response {
    let Some(shopper) = &visit.shopper else {
        let product = catalogue::by_sku(&sku).map_or("/".into(), Product::path);
        return Redirect::to(&login_path(&product)).into_response();
    };
    let placed = visit.shop.ledger().place(&shopper.customer, &[(&sku, quantity)], None, visit.now);
    match placed {
        Ok(order) => Redirect::to(&visit.shop.pay_path(&order)).into_response(),
        Err(refusal) => visit.problem(StatusCode::UNPROCESSABLE_ENTITY, "Not ordered", &refusal.message),
    }
}
