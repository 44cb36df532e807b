//! Which numbers in a result are money, and in what unit.

use serde_json::{Value, json};
use webnav_cards::{Lang, ToolResult, listings, plain_text, write::Priced};

use crate::{draw_in, strings};

fn shown(tool: &str, data: &Value) -> String {
    plain_text(&draw_in(Lang::En, tool, json!({"structuredContent": data})).card.unwrap())
        .replace('\u{a0}', " ")
}

#[test]
fn an_amount_in_minor_units_is_shown_in_whole_ones() {
    let ucp = |currency, amount| json!({"ucp": {"version": "1"}, "currency": currency, "subtotal": amount});
    for (data, wanted) in [
        (
            json!({"items_count": 2, "totals": {"total_items": "1250", "total_price": "1305", "currency_code": "GBP",
                "currency_minor_unit": 2, "currency_symbol": "£"}}),
            "Items count: 2\nTotals · Total items: £12.50\nTotals · Total price: £13.05",
        ),
        (
            json!({"price": "700", "currency_code": "USD", "currency_minor_unit": 2,
                "raw": {"precision": 6, "price": "7000000"}}),
            "Price: $7.00\nRaw · Price: $7.00",
        ),
        (json!({"price": "700", "currency_code": "USD", "currency_minor_unit": 0}), "Price: $700.00"),
        (ucp("EUR", 705), "Subtotal: €7.05"),
        (ucp("JPY", 705), "Subtotal: ¥705"),
        (ucp("KWD", 1705), "Subtotal: KWD 1.705"),
        (ucp("IDR", 1_500_000), "Subtotal: IDR 15,000"),
        (
            json!({"ucp": {}, "currency": "EUR", "totals": [{"amount": 250}], "quantity": {"total": 3}}),
            "Currency: EUR\nTotals 1: Amount: €2.50\nQuantity · Total: 3",
        ),
        (json!({"balance_cents": 1999}), "Balance: $19.99"),
        (json!({"price": "19.99", "priceInCents": 1999}), "Price: $19.99"),
        (json!({"fee": {"centAmount": 450, "currencyCode": "EUR", "fractionDigits": 2}}), "Fee: €4.50"),
        (json!({"version_minor": 12}), "Version minor: 12"),
    ] {
        assert_eq!(shown("x", &data), wanted);
    }
    let order = json!({"order_id": "S1", "amount_cents": 3140, "currency": "EUR"});
    assert_eq!(shown("query_order", &order), "Order S1\nTotal: €31.40");
}

#[test]
fn a_catalogue_in_minor_units_has_its_true_prices() {
    let money = |amount| json!({"amount": amount, "currency": "USD"});
    let ranged = |low, high| {
        json!({"ucp": {}, "products": [{"id": "p", "title": "Pot", "description": {"plain": "Clay"},
            "price_range": {"min": money(low), "max": money(high)}}]})
    };
    let prices =
        json!({"price": "325", "regular_price": "400", "currency_code": "GBP", "currency_minor_unit": 2});
    for (data, price, line) in [
        (json!({"products": [{"id": 3, "name": "Pot", "prices": prices}]}), Some("3.25"), "1. Pot · £3.25"),
        (ranged(1800, 1800), Some("18"), "1. Pot · $18.00 · Clay"),
        (ranged(1800, 2500), None, "1. Pot · 18.00–25.00 USD · Clay"),
    ] {
        let listed = listings(&ToolResult::read(data.clone())).unwrap();
        assert_eq!(listed[0].price, price.map(|price| price.parse().unwrap()));
        assert_eq!(shown("search", &data), line);
    }
}

#[test]
fn a_count_is_never_shown_as_money() {
    for (mut data, row) in [
        (json!({"boxes": {"quantity": {"total": 4}}}), "Boxes · Quantity · Total: 4"),
        (json!({"pagination": {"total": 40}}), "Pagination · Total: 40"),
        (json!({"total": 40, "page": 1}), "Total: 40"),
        (json!({"total": 2, "codes": ["a", "b"]}), "Total: 2"),
        (json!({"loyalty": {"balance": 300}}), "Loyalty · Balance: 300"),
        (json!({"points_amount": 300}), "Points amount: 300"),
        (json!({"flour": {"amount": 3, "unit": "cups"}}), "Flour · Amount: 3"),
        (json!({"total": 40}), "Total: €40.00"),
        (json!({"refunds": [{"id": "R1", "amount": 4}]}), "R1: Amount: €4.00"),
        (json!({"gift": {"balance": 4, "currency": "GBP"}}), "Gift · Balance: £4.00"),
    ] {
        data["currency"] = json!("EUR");
        let shown = shown("x", &data);
        assert!(shown.lines().any(|line| line == row), "{shown}");
    }
}

#[test]
fn an_orders_item_without_a_quantity_is_not_shown_as_one() {
    let order = |item| json!({"order_id": "S1", "items": [item]});
    assert_eq!(shown("query_order", &order(json!({"name": "Tea"}))), "Order S1\n- Tea");
    assert_eq!(shown("query_order", &order(json!({"name": "Tea", "count": 5}))), "Order S1\nTea: Count: 5");
    assert_eq!(shown("query_order", &order(json!({"name": "Tea", "amount": 5}))), "Order S1\nTea: Amount: 5");
}

#[test]
fn a_bare_price_that_may_be_thousands_in_the_sites_currency_is_not_multiplied() {
    let products = json!({"products": [{"sku": "A", "price": "12.990"}]});
    let listing = &listings(&ToolResult::read(products)).unwrap()[0];
    for (site, detail, amount) in [("CLP", "A · 12.990", ""), ("USD", "A · $12.99", "$25.98")] {
        let line = Priced::new(listing, 2, site).line(strings(Lang::En));
        assert_eq!((&*line.detail, &*line.amount), (detail, amount));
    }
}

#[test]
fn a_long_number_in_a_text_block_keeps_its_digits() {
    let raw = json!({"content": [{"type": "text", "text": r#"{"tracking_no": 9400100000000000765431}"#}]});
    let card = draw_in(Lang::En, "query_logistics", raw).card.unwrap();
    assert_eq!(card.fields[0].value, "9400100000000000765431");
}
