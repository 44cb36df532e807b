//! `kill -9` at each step of a write, and a database that fails at the worst moment.

use serde_json::{Value, json};

use crate::support::session_shop::SessionShop;
use crate::support::writes::*;
use crate::support::{Shopper, TestApp, eventually};

const RUN_OUT_LEASES: &str = "UPDATE conversations SET deadline = 1 WHERE deadline > 0";

async fn crash_and_restart(app: &mut TestApp, shopper: &mut Shopper) {
    app.kill().await;
    app.sql(RUN_OUT_LEASES).await;
    app.start().await;
    shopper.url.clone_from(&app.url);
    shopper.resume().await;
}

#[tokio::test]
async fn a_crash_during_the_sku_check_leaves_no_card_and_no_order() {
    let mut app = TestApp::new().await;
    let mut shopper = app.shopper();
    shopper.call("query_order", json!({ "order_id": "SO-1" })).await;
    let _held = hold(&app.shop, "list_products", json!({}));
    let order = json!({ "call": { "tool": "create_order", "arguments": { "items": [{ "sku": "MUG-1", "quantity": 1 }] } } });
    shopper.post("/v1/chat", &shopper.action(&order.to_string())).await.unwrap();
    received(&app.shop, "list_products", 1).await;
    crash_and_restart(&mut app, &mut shopper).await;
    assert!(shopper.transcript().contains("The reply was interrupted."));
    assert!(app.sql("SELECT id FROM confirmations").await.is_empty());
    assert!(app.shop.calls("create_order").is_empty() && logged(&app, "create_order").await.is_empty());
}

#[tokio::test]
async fn a_card_outlives_a_crash_before_confirm_and_is_not_sent_again_after_one() {
    let mut app = TestApp::with_model().await;
    let (mut shopper, confirm) = refund_card(&app).await;
    for calls_so_far in [0, 1] {
        crash_and_restart(&mut app, &mut shopper).await;
        assert_eq!(app.shop.calls(REFUND).len(), calls_so_far);
        shopper.send(confirm.clone()).await.unwrap();
    }
    assert_eq!(app.shop.calls(REFUND).len(), 1);
    assert_done(&app, &shopper).await;
}

#[tokio::test]
async fn a_write_that_was_claimed_but_had_not_left_is_never_sent_after_a_crash() {
    let (shop, mut app) = SessionShop::start().await;
    let (mut shopper, confirm) = refund_card(&app).await;
    shopper.call("query_order", json!({})).await;
    shop.lock().unwrap().never_answers_ping = true;
    shopper.post("/v1/chat", &confirm).await.unwrap();
    eventually("the session is checked", async || shop.lock().unwrap().heard.len() == 2).await;
    crash_and_restart(&mut app, &mut shopper).await;
    shopper.send(confirm).await.unwrap();
    assert_eq!(shop.lock().unwrap().heard, ["query_order", "ping"]);
    assert_unknown(&app, &shopper, "INTERRUPTED").await;
}

#[tokio::test]
async fn a_crash_while_the_shop_has_the_write_makes_it_unknown_once_the_real_lease_runs_out() {
    let mut app = TestApp::with_model().await;
    let held = hold(&app.shop, REFUND, refunded());
    let (shopper, confirm) = refund_card(&app).await;
    shopper.post("/v1/chat", &confirm).await.unwrap();
    received(&app.shop, REFUND, 1).await;
    app.kill().await;
    drop(held);
    app.start().await;
    let mut shopper = shopper.at(&app.url);
    shopper.resume().await;
    shopper.send(confirm).await.unwrap();
    assert_eq!(app.shop.calls(REFUND).len(), 1);
    assert_unknown(&app, &shopper, "INTERRUPTED").await;

    shopper.press("Review again").await;
    assert!(shopper.transcript().contains(CAUTION));
    shopper.press("Confirm").await;
    let keys = idempotency_keys(&app.shop);
    assert_eq!(keys[0], keys[1]);
}

/// Confirms a refund, and takes `table` away from just before the shop answers until the server has missed it.
async fn lose_table(app: &TestApp, table: &str, result: Value, complaint: &str) -> Shopper {
    let held = hold(&app.shop, REFUND, result);
    let (shopper, confirm) = refund_card(app).await;
    shopper.post("/v1/chat", &confirm).await.unwrap();
    received(&app.shop, REFUND, 1).await;
    app.sql(&format!("ALTER TABLE {table} RENAME TO away")).await;
    drop(held);
    eventually("the server misses the table", async || app.log().contains(complaint)).await;
    app.sql(&format!("ALTER TABLE away RENAME TO {table}")).await;
    shopper
}

#[tokio::test]
async fn an_answer_waits_for_a_database_that_is_briefly_away() {
    let app = TestApp::with_model().await;
    let mut shopper = lose_table(&app, "calls", refunded(), "cannot log a call").await;
    shopper.resume().await;
    assert!(shopper.transcript().contains("RF-1") && app.shop.calls(REFUND).len() == 1);
    assert_done(&app, &shopper).await;
}

#[tokio::test]
async fn a_success_that_reached_the_call_log_before_a_crash_reaches_the_shopper_after_it() {
    let mut app = TestApp::with_model().await;
    let mut shopper = lose_table(&app, "entries", refunded(), "a turn broke off").await;
    crash_and_restart(&mut app, &mut shopper).await;
    assert_eq!(app.shop.calls(REFUND).len(), 1);
    assert_done(&app, &shopper).await;
}

#[tokio::test]
async fn a_refusal_that_reached_the_call_log_is_told_when_the_broken_turn_is_closed() {
    let app = TestApp::with_model().await;
    let refusal = json!({ "ok": false, "error_code": "TOO_LATE" });
    let mut shopper = lose_table(&app, "entries", refusal, "a turn broke off").await;
    app.sql(RUN_OUT_LEASES).await;
    shopper.resume().await;
    assert_eq!(badges(&shopper), ["Not completed"]);
    assert!(shopper.transcript().contains("TOO_LATE"));
    assert_eq!(logged(&app, REFUND).await, ["failed TOO_LATE"]);
}

#[tokio::test]
async fn a_write_whose_claim_cannot_be_stored_does_not_leave() {
    let app = TestApp::with_model().await;
    let (mut shopper, confirm) = refund_card(&app).await;
    app.sql("ALTER TABLE calls RENAME TO away").await;
    shopper.post("/v1/chat", &confirm).await.unwrap();
    eventually("the claim fails", async || app.log().contains("a turn broke off")).await;
    app.sql("ALTER TABLE away RENAME TO calls").await;
    app.sql(RUN_OUT_LEASES).await;
    shopper.resume().await;
    assert!(badges(&shopper).is_empty() && app.shop.calls(REFUND).is_empty());
    shopper.press("Confirm").await;
    assert_done(&app, &shopper).await;
}
