//! What a confirmation promises, and when two writes are the same.

use fastrand::Rng;
use serde_json::{Value, json};
use webnav_cards::write::{Priced, asks_to_withdraw, canonical, confirmation_card, order, price_changes};
use webnav_cards::{Lang, Listing, plain_text};

use crate::strings;

fn mug(price: &str, currency: &str, quantity: u32) -> Priced {
    let (price_text, price) = (price.to_owned(), price.parse().ok());
    let listing = Listing { sku: "M".into(), name: "Mug".into(), price, price_text, ..Listing::default() };
    Priced::new(&listing, quantity, currency)
}

fn card_for(arguments: Value) -> String {
    let schema = json!({"properties": {"Qty": {"type": "string"}, "qty": {"type": "number"}}});
    let wanted = order::wanted_items(&schema, &arguments).unwrap();
    let quote: Vec<_> = wanted.iter().map(|item| mug("10", "USD", item.quantity.unwrap_or(0))).collect();
    let card = confirmation_card(&Value::Null, &arguments, &quote, strings(Lang::En));
    plain_text(&card).lines().skip(1).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_total_is_shown_only_for_quantities_that_are_stated() {
    for (arguments, shown) in [
        (
            json!({"items": [{"sku": "M", "quantity": 5}]}),
            "- 5 × Mug · M · $10.00 · $50.00\nItems total: $50.00",
        ),
        (
            json!({"sku": "M", "Qty": "5"}),
            "- 5 × Mug · M · $10.00 · $50.00\nItems total: $50.00\nSKU: M\nQuantity: 5",
        ),
        (json!({"sku": "M", "count": 5}), "- Mug · M · $10.00\nSKU: M\nCount: 5"),
        (json!({"sku": "M", "qty": 1.5}), "- Mug · M · $10.00\nSKU: M\nQuantity: 1.5"),
        (json!({"sku": "M"}), "- Mug · M · $10.00\nSKU: M"),
        (
            json!({"items": [{"sku": "M", "quantity": 1}, {"sku": "M", "units": 5}]}),
            "- 1 × Mug · M · $10.00 · $10.00\n- Mug · M · $10.00 · Units: 5",
        ),
        (
            json!({"items": [{"sku": "M", "quantity": 1, "qty": 5}]}),
            "- Mug · M · $10.00 · Quantity: 1 · Quantity: 5",
        ),
    ] {
        assert_eq!(card_for(arguments), shown);
    }
    for quantity in [json!(0), json!(-1), json!(1.5), json!("2"), json!(1_000_001), json!([1])] {
        assert!(
            order::wanted_items(&Value::Null, &json!({"sku": "M", "quantity": quantity})).is_err(),
            "{quantity}"
        );
    }
}

#[test]
fn an_order_is_known_by_its_tools_name_in_any_usual_form() {
    for name in ["create_order", "shop_placeOrder", "orders.create", "add_order", "checkout", "buy_now"] {
        assert!(order::places_order(name), "{name}");
    }
    for name in ["create_refund", "cancel_order", "create_order_note", "order_status", "cancel_checkout"] {
        assert!(!order::places_order(name), "{name}");
    }
}

#[test]
fn any_change_of_a_price_or_a_name_is_told() {
    let renamed = Priced { name: "Jug".into(), ..mug("10", "USD", 2) };
    for (now, told) in [
        (mug("10.00", "USD", 2), None),
        (Priced { image: "/new.png".into(), ..mug("10", "USD", 2) }, None),
        (mug("95", "USD", 2), Some("The price of Mug has changed from $10.00 to $95.00.")),
        (mug("9.99", "USD", 2), Some("The price of Mug has changed from $10.00 to $9.99.")),
        (mug("10", "EUR", 2), Some("The price of Mug has changed from $10.00 to €10.00.")),
        (mug("ask us", "USD", 2), Some("The price of Mug has changed from $10.00 to ask us.")),
        (renamed, Some("“Mug” is now called “Jug”.")),
    ] {
        assert_eq!(price_changes(&[mug("10", "USD", 2)], &[now], strings(Lang::En)), told.as_slice());
    }
}

#[test]
fn a_second_try_is_the_same_write_unless_it_asks_for_something_else() {
    let item = |sku, quantity| json!({"sku": sku, "quantity": quantity});
    let order = |items: Value, address| json!({"items": items, "address": address});
    let first = order(json!([item("A", 2), item("B", 1)]), "1 Quay Lane, Hull");
    for (second, is_same) in [
        (order(json!([item("B", 1), item("A", 2)]), "1 Quay Lane, Hull"), true),
        (order(json!([item("A", 1), item("B", 1), item("A", 1)]), " １ quay lane\nHull."), true),
        (
            json!({"note": "", "gift": null, "address": "1 Quay Lane, Hull",
                "items": [{"name": "Mug", "quantity": 2.0, "sku": "A", "price": 3}, {"sku": "B", "quantity": "1"}]}),
            true,
        ),
        (order(json!([item("A", 1), item("B", 2)]), "1 Quay Lane, Hull"), false),
        (order(json!([item("A", 2), item("B", 1)]), "2 Quay Lane, Hull"), false),
        (order(json!([item("A", 2), {"sku": "B", "quantity": 1, "size": "L"}]), "1 Quay Lane, Hull"), false),
    ] {
        assert_eq!(
            canonical("create_order", &first) == canonical("create_order", &second),
            is_same,
            "{second}"
        );
    }
    for (tool, first, second, is_same) in [
        ("create_refund", json!({"order_id": "a1", "reason": "Broken"}), json!({"order_id": "a1"}), true),
        ("create_refund", json!({"order_id": "a1"}), json!({"order_id": "A1"}), false),
        ("create_refund", json!({"order_id": 1, "amount": 5}), json!({"order_id": 1, "amount": 6}), false),
        ("place_order", json!({"sku": "A", "name": "Ann"}), json!({"sku": "A", "name": "Bo"}), false),
        ("book_trip", json!({"stops": ["a", "b"]}), json!({"stops": ["b", "a"]}), false),
    ] {
        assert_eq!(canonical(tool, &first) == canonical(tool, &second), is_same, "{second}");
    }
}

#[test]
fn two_orders_are_the_same_exactly_when_they_hold_as_many_of_each_product() {
    let (mut rng, mut same) = (Rng::with_seed(9), 0);
    let mut any_order = || {
        let items: Vec<(usize, u32)> = (0..rng.u8(1..4)).map(|_| (rng.usize(..2), rng.u32(1..3))).collect();
        let mut counts = [0; 2];
        items.iter().for_each(|(sku, quantity)| counts[*sku] += quantity);
        let items: Value = items.iter().map(|(sku, count)| json!({"sku": sku, "quantity": count})).collect();
        (counts, canonical("create_order", &json!({"items": items})))
    };
    for _ in 0..3000 {
        let (first, second) = (any_order(), any_order());
        assert_eq!(first.0 == second.0, first.1 == second.1, "{first:?} {second:?}");
        same += usize::from(first.0 == second.0);
    }
    assert!(same > 100);
}

#[test]
fn only_a_message_that_says_nothing_else_withdraws_a_card() {
    for text in [
        "cancel",
        " CANCEL! ",
        "Please cancel this order.",
        "no thanks",
        "never mind",
        "ｃａｎｃｅｌ",
        "請幫我取消訂單",
        "やっぱりキャンセルします",
        "취소해줘",
        "annuler la commande",
        "Bitte abbrechen",
        "إلغاء الطلب",
    ] {
        assert!(asks_to_withdraw(text), "{text}");
    }
    for text in [
        "",
        "please",
        "yes",
        "don't cancel",
        "cancel order SO-1",
        "can I cancel later?",
        "不要取消",
        "stopwatch",
    ] {
        assert!(!asks_to_withdraw(text), "{text}");
    }
}
