//! What the overview says of a site's worth and of its health.

use axum::response::IntoResponse;
use http::StatusCode;
use serde_json::json;

use crate::person::waiting_shopper;
use crate::support::{ShopReply, TestApp, eventually, http};
use crate::takeover::{reply, thread};

#[tokio::test]
async fn orders_are_added_up_by_currency_and_outlive_their_conversations() {
    let app = TestApp::new().await;
    let mut shopper = app.shopper();
    shopper.say("enamel mug").await;
    shopper.press("Enamel mug").await;
    shopper.say("Zzyzx qwerty?").await;
    for result in [
        json!({ "ok": true, "data": { "order_id": "1", "amount": "31.40", "currency": "USD" } }),
        json!({ "ok": true, "data": { "order_id": "2", "total": "¥1,200", "currency": "JPY" } }),
        // The shop names no total, so the mug's price counts.
        json!({ "ok": true, "data": { "order_id": "3" } }),
        json!({ "ok": false, "error_code": "OUT_OF_STOCK", "data": { "amount": 99, "currency": "USD" } }),
    ] {
        app.shop.answer("create_order", result);
        shopper.call("create_order", json!({ "items": [{ "sku": "MUG-1", "quantity": 1 }] })).await;
        shopper.press("Confirm").await;
    }
    shopper.call("create_refund", json!({ "order_id": "1" })).await;
    shopper.press("Confirm").await;
    shopper.post("/v1/forget", &shopper.request).await.unwrap();

    let overview = app.merchant().await.get("/overview").await;
    overview.says(r#"Orders</dt><dd class="amount">3<"#).says("Worth $43.50 + ¥1,200<");
    overview.says(r#"cart</dt><dd class="amount">1<"#).says(r#">50%</dd><dd class="hint">Of 2 messages"#);
}

#[tokio::test]
async fn the_wait_for_a_person_ends_with_the_first_reply() {
    let app = TestApp::new().await;
    waiting_shopper(&app).await;
    let (mut merchant, thread) = (app.merchant().await, thread(&app).await);
    merchant.get("/overview").await.says(r#"reply</dt><dd class="amount">–<"#);
    reply(&mut merchant, &thread, "First").await;
    app.sql("UPDATE requests SET at = (SELECT at FROM messages) - 95 * 60000").await;
    reply(&mut merchant, &thread, "Second").await;
    app.sql("UPDATE messages SET at = at + 3600000 WHERE body = 'Second'").await;
    merchant.get("/overview").await.says(">1 h 35 min<");
}

#[tokio::test]
async fn a_broken_connection_shows_on_the_overview_and_in_the_list_until_it_is_mended() {
    let app = TestApp::new().await;
    let (mut shopper, mut merchant) = (app.shopper(), app.merchant().await);
    app.shop.on("query_order", async |_| ShopReply::Http(StatusCode::BAD_GATEWAY.into_response()));
    shopper.call("query_order", json!({ "order_id": "SO-1" })).await;
    merchant.get("/overview").await.says("is failing (<code>MCP_HTTP_502");
    merchant.get("/admin/sites").await.says("Connection failing").lacks("AI Actions on");
    app.shop.answer("query_order", json!({ "ok": false, "error_code": "NOT_FOUND" }));
    shopper.call("query_order", json!({ "order_id": "SO-1" })).await;
    merchant.get("/overview").await.lacks("is failing");

    app.change_settings(json!({ "actions": { "endpoint": format!("{}/gone", app.shop.origin) } })).await;
    app.sql("DELETE FROM calls").await;
    eventually("it is noticed with no shopper about", async || {
        merchant.get("/overview/trouble").await.html.contains("MCP_HTTP_404")
    })
    .await;
}

#[tokio::test]
async fn only_a_chat_on_the_shop_shows_that_the_widget_is_there() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let from_preview = http().post(format!("{}/v1/chat", app.url)).header("origin", &app.url);
    let body = serde_json::to_vec(&app.shopper().message("Hello")).unwrap();
    from_preview.body(body).send().await.unwrap().text().await.unwrap();
    merchant.get("/conversations").await.says(">Preview<");
    merchant.get("/overview").await.says("Get the tag");
    app.shopper().say("Hello").await;
    merchant.get("/overview").await.lacks("Get the tag");
}
