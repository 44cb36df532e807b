//! What an order's card shows is what is sent, or nothing is sent.

use serde_json::{Value, json};
use webnav_protocol::Tone;

use crate::support::writes::{answer_status, badges, logged};
use crate::support::{Shopper, TestApp};

const ORDER: &str = "create_order";

fn sell_mugs_at(app: &TestApp, price: &str) {
    let mug = json!({ "sku": "MUG-1", "name": "Enamel mug", "price": price, "currency": "USD" });
    app.shop.answer("list_products", json!({ "products": [mug] }));
}

async fn with_basket(app: &TestApp, labels: &[&str]) -> Shopper {
    let mut shopper = app.shopper();
    shopper.send(shopper.action(r#"{"browse":{"from":0}}"#)).await.unwrap();
    for label in labels {
        shopper.press(label).await;
    }
    shopper.press("View basket").await;
    shopper
}

/// A shopper in front of the card for two mugs.
async fn reviewing(app: &TestApp) -> Shopper {
    let mut shopper = with_basket(app, &["Enamel mug", "Enamel mug"]).await;
    shopper.submit("Review order", &[("address", "1 Quay Lane")]).await;
    shopper
}

fn orders(app: &TestApp) -> Vec<Value> {
    app.shop.calls(ORDER).into_iter().map(|call| call.arguments).collect()
}

fn address(shopper: &Shopper) -> &str {
    let basket = shopper.cards().into_iter().find(|card| card.form_key == "basket").unwrap();
    &basket.inputs[0].value
}

#[tokio::test]
async fn a_quantity_under_another_name_is_shown_as_it_is_sent_and_gives_no_total() {
    let members = json!({ "sku": { "type": "string" }, "count": { "type": "integer" } });
    let tool = json!({ "name": "place_order", "inputSchema": { "type": "object", "properties": members } });
    let app = TestApp::with(|app| app.shop.offer(tool)).await;
    let mut shopper = app.shopper();
    shopper.call("place_order", json!({ "sku": "MUG-1", "count": 5 })).await;
    let card = shopper.last_card();
    assert_eq!((card.lines[0].quantity, &*card.lines[0].amount, &card.total), (0, "", &None));
    assert!(shopper.transcript().contains("Count: 5"));
}

#[tokio::test]
async fn a_price_that_changes_before_confirm_sends_nothing_and_is_shown_on_a_new_card() {
    let app = TestApp::new().await;
    sell_mugs_at(&app, "10.00");
    let mut shopper = reviewing(&app).await;
    let first = shopper.button("Confirm", &[]);
    sell_mugs_at(&app, "95.00");
    for _ in 0..2 {
        shopper.send(first.clone()).await.unwrap();
    }
    assert!(orders(&app).is_empty());
    let card = shopper.last_card();
    assert_eq!(card.cautions, ["The price of Enamel mug has changed from $10.00 to $95.00."]);
    assert_eq!((badges(&shopper), &*card.total.as_ref().unwrap().value), (vec!["Not sent"], "$190.00"));
    assert!(shopper.state.basket.as_ref().unwrap().label.ends_with("$190.00"));

    shopper.press("Confirm").await;
    assert_eq!(
        orders(&app),
        [json!({ "address": "1 Quay Lane", "items": [{ "sku": "MUG-1", "quantity": 2 }] })]
    );
    assert_eq!(logged(&app, ORDER).await, ["refused ORDER_CHANGED", "ok"]);
}

#[tokio::test]
async fn an_order_is_not_sent_while_its_prices_cannot_be_checked_or_its_product_has_gone() {
    let app = TestApp::new().await;
    let mut shopper = reviewing(&app).await;
    answer_status(&app.shop, "list_products", 503);
    shopper.press("Confirm").await;
    assert_eq!((badges(&shopper), &*shopper.last_card().title), (vec!["Not sent"], "Nothing was sent"));

    sell_mugs_at(&app, "12.10");
    shopper.press("Review again").await;
    app.shop.answer("list_products", json!({ "products": [{ "sku": "TEA-2", "name": "Smoked tea" }] }));
    shopper.press("Confirm").await;
    assert_eq!(shopper.last_card().products[0].name, "Smoked tea");
    assert_eq!((badges(&shopper), orders(&app).len()), (vec!["Not sent"; 2], 0));
}

#[tokio::test]
async fn any_edit_of_the_basket_withdraws_the_order_that_was_reviewed() {
    let app = TestApp::new().await;
    for edit in ["One fewer: Enamel mug", "One more: Enamel mug", "Smoked tea"] {
        let mut shopper = reviewing(&app).await;
        let confirm = shopper.button("Confirm", &[]);
        shopper.press("View basket").await;
        assert!(badges(&shopper).is_empty());
        shopper.press(edit).await;
        shopper.send(confirm).await.unwrap();
        assert_eq!((badges(&shopper), orders(&app).len()), (vec!["Not sent"], 0), "{edit}");
    }
}

#[tokio::test]
async fn the_basket_keeps_the_address_that_was_entered_and_never_offers_an_earlier_orders() {
    let app = TestApp::new().await;
    let mut shopper = reviewing(&app).await;
    shopper.press("View basket").await;
    assert_eq!(address(&shopper), "1 Quay Lane");
    shopper.press("Review order").await;
    shopper.press("Confirm").await;

    shopper.press("Smoked tea").await;
    shopper.press("View basket").await;
    assert_eq!(address(&shopper), "");
    shopper.submit("One more", &[("address", "2 Mill Road")]).await;
    for press in ["Enamel mug", "View basket"] {
        shopper.press(press).await;
        assert_eq!(address(&shopper), "2 Mill Road");
    }
    shopper.press("Review order").await;
    shopper.press("Confirm").await;
    assert_eq!(orders(&app)[1]["address"], "2 Mill Road");
}

#[tokio::test]
async fn typing_cancel_is_about_the_waiting_card_with_or_without_a_model() {
    for app in [TestApp::new().await, TestApp::with_model().await] {
        let mut shopper = reviewing(&app).await;
        shopper.press("Confirm").await;
        shopper.call(ORDER, json!({ "items": [{ "sku": "TEA-2", "quantity": 1 }] })).await;
        let confirm = shopper.button("Confirm", &[]);
        shopper.say("Cancel, please").await;
        shopper.send(confirm).await.unwrap();
        assert_eq!((badges(&shopper), orders(&app).len()), (vec!["Confirmed", "Cancelled"], 1));
        assert_eq!(shopper.last_card().tone, Tone::Muted, "{}", shopper.transcript());
        assert!(app.model.requests().is_empty());
    }
}

#[tokio::test]
async fn typing_cancel_at_a_card_that_cancels_an_order_decides_nothing() {
    let tool = json!({ "name": "cancel_order", "inputSchema": { "type": "object" } });
    let app = TestApp::with(|app| app.shop.offer(tool)).await;
    let mut shopper = app.shopper();
    shopper.call("cancel_order", json!({ "order_id": "SO-1" })).await;
    shopper.say("cancel it").await;
    assert!(
        shopper.transcript().contains("Nothing has been sent yet")
            && app.shop.calls("cancel_order").is_empty()
    );
    assert_eq!(shopper.last_card().tone, Tone::Confirm);
}
