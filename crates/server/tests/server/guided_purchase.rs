//! The main job by buttons and forms alone.

use axum::response::IntoResponse;
use http::StatusCode;
use serde_json::json;
use webnav_protocol::Tone;

use crate::support::{Says, ShopReply, TestApp};

#[tokio::test]
async fn several_products_become_one_order_and_no_model_is_called() {
    let app = TestApp::with_model().await;
    let mut shopper = app.shopper();
    shopper.sign_in("token-of-a-shopper", "1");
    shopper.send(shopper.action(r#"{"browse":{"from":0}}"#)).await.unwrap();
    for label in ["Enamel mug", "Smoked tea", "View basket (2) · $19.30", "One more: Enamel mug"] {
        shopper.press(label).await;
    }
    shopper.submit("Review order", &[("address", "1 Quay Lane")]).await;
    assert_eq!(shopper.last_card().total.as_ref().unwrap().value, "$31.40");
    assert!(app.shop.calls("create_order").is_empty());

    shopper.press("Confirm").await;
    let [order] = &app.shop.calls("create_order")[..] else { panic!("not one order") };
    let items = json!([{ "sku": "MUG-1", "quantity": 2 }, { "sku": "TEA-2", "quantity": 1 }]);
    assert_eq!(order.arguments, json!({ "address": "1 Quay Lane", "items": items }));
    assert_eq!(order.header("x-webnav-user-token"), Some("token-of-a-shopper"));
    assert_eq!(shopper.state.basket, None);
    assert!(app.model.requests().is_empty());

    shopper.press("Track a parcel").await;
    assert_eq!(shopper.last_card().inputs[0].value, "SO-1001");
    shopper.press("Continue").await;
    assert_eq!(shopper.last_card().timeline[0].title, "Sorted");
    assert_eq!(app.sql("SELECT outcome FROM calls WHERE tool = 'create_order'").await, ["ok"]);
}

#[tokio::test]
async fn a_tool_of_any_shape_gets_a_form_that_sends_typed_arguments() {
    let app = TestApp::with(|app| {
        let guest = json!({ "type": "object", "properties": { "age": { "type": "integer" } }, "required": ["age"] });
        let properties = json!({ "room": { "enum": ["attic", "garden"] }, "guests": { "type": "array", "items": guest }, "note": { "type": "string" } });
        app.shop.offer(json!({ "name": "bookRoom", "inputSchema": { "type": "object", "properties": properties, "required": ["room"] } }));
    })
    .await;
    let mut shopper = app.shopper();
    shopper.say("book a room").await;
    shopper.press("Book room").await;
    shopper.press("Review").await;
    assert!(!shopper.last_card().inputs[0].error.is_empty());
    shopper.submit("Add", &[("room", "garden"), ("guests/0/age", " ４２ ")]).await;
    shopper.submit("Review", &[("guests/1/age", "7")]).await;
    shopper.press("Confirm").await;
    assert_eq!(
        app.shop.calls("bookRoom")[0].arguments,
        json!({ "room": "garden", "guests": [{ "age": 42 }, { "age": 7 }] })
    );
}

#[tokio::test]
async fn a_read_that_meets_a_login_card_runs_again_once_after_signing_in() {
    let app = TestApp::new().await;
    app.shop.answer("query_order", json!({ "ok": false, "error_code": "AUTH_REQUIRED" }));
    let mut shopper = app.shopper();
    shopper.call("query_order", json!({ "order_id": "SO-1" })).await;
    assert_eq!(shopper.last_card().tone, Tone::Login);
    let resume = shopper.state.on_token.clone();
    for token in ["", "first-token", "second-token"] {
        shopper.sign_in(token, "1");
        shopper.send(shopper.action(&resume)).await.unwrap();
    }
    let calls = app.shop.calls("query_order");
    let tokens: Vec<_> = calls.iter().map(|call| call.header("x-webnav-user-token")).collect();
    assert_eq!(tokens, [None, Some("first-token")]);
}

#[tokio::test]
async fn a_failed_read_names_its_code_and_can_be_retried() {
    let app = TestApp::with_model().await;
    app.shop.on("query_order", async |_| ShopReply::Http(StatusCode::SERVICE_UNAVAILABLE.into_response()));
    app.model.will([
        Says::Calls(vec![("query_order", json!({ "order_id": "SO-1" }))]),
        Says::Text("The shop is **down**."),
    ]);
    let mut shopper = app.shopper();
    shopper.say("where is SO-1?").await;
    assert!(
        shopper.transcript().contains("MCP_HTTP_503") && shopper.transcript().contains("The shop is down.")
    );
    assert!(app.model.requests()[1].to_string().contains("MCP_HTTP_503"));
    app.shop.answer("query_order", json!({ "ok": true, "display": { "title": "Found it" } }));
    shopper.press("Retry").await;
    assert_eq!(shopper.last_card().title, "Found it");
}
