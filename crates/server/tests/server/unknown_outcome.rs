//! Never "failed" when nobody knows, and no second write by accident afterwards.

use axum::body::Body;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::support::writes::*;
use crate::support::{ShopReply, TestApp};

/// Confirms a refund as a guest, so that no other test case's write shows in the conversation.
async fn check(app: &TestApp, code: &str) {
    let (mut shopper, earlier) = (app.shopper(), app.shop.calls(REFUND).len());
    let confirm = ask_for_refund(&mut shopper, "SO-1").await;
    shopper.send(confirm.clone()).await.unwrap();
    shopper.send(confirm).await.unwrap();
    assert_eq!(app.shop.calls(REFUND).len(), earlier + 1);
    assert_unknown(app, &shopper, code).await;
}

#[tokio::test]
async fn a_shop_that_records_the_write_and_hangs_up_or_answers_5xx_leaves_it_unknown() {
    let app = TestApp::with_model().await;
    app.shop.on(REFUND, async |_| {
        let hang_up = futures_util::stream::iter([Err::<String, _>(std::io::Error::other("hang up"))]);
        ShopReply::Http(Body::from_stream(hang_up).into_response())
    });
    check(&app, "MCP_UNREACHABLE").await;
    for status in [500, 502, 503, 504] {
        answer_status(&app.shop, REFUND, status);
        check(&app, &format!("MCP_HTTP_{status}")).await;
    }
}

#[tokio::test]
async fn a_reply_that_cannot_be_read_leaves_the_write_unknown() {
    let app = TestApp::with_model().await;
    for result in [Value::Null, json!({}), json!("done"), json!(true), json!(0), json!([])] {
        app.shop.answer(REFUND, result);
        check(&app, "MCP_RPC_ERROR").await;
    }
    for body in ["", "<html>Thank you</html>", r#"{"jsonrpc":"2.0","result":{"ok":tr"#] {
        app.shop.on(REFUND, move |_| std::future::ready(ShopReply::Http(body.into_response())));
        check(&app, "MCP_RPC_ERROR").await;
    }
}

#[tokio::test]
async fn a_write_that_is_never_answered_is_unknown() {
    let mut app = TestApp::with_model().await;
    wait_one_second_for_reads(&mut app).await;
    let _held = hold(&app.shop, REFUND, refunded());
    check(&app, "MCP_TIMEOUT").await;
}

#[tokio::test]
async fn trying_again_warns_and_reuses_the_key_until_the_write_succeeds() {
    let app = TestApp::with_model().await;
    answer_status(&app.shop, REFUND, 500);
    let (mut shopper, confirm) = refund_card(&app).await;
    assert!(!is_warned(&shopper));
    shopper.send(confirm).await.unwrap();
    let mut stale_tab = shopper.clone();

    shopper.press("Review again").await;
    assert!(is_warned(&shopper) && app.shop.calls(REFUND).len() == 1);
    assert!(model_is_told(&app, &shopper).await.contains(CAUTION));
    // A refusal of the repeat says nothing about the first.
    answer_status(&app.shop, REFUND, 429);
    shopper.press("Confirm").await;
    assert!(is_warned(&shopper));
    app.shop.answer(REFUND, refunded());
    for (order_id, warns) in [("SO-2", true), ("SO-1", true), ("SO-1", false)] {
        let confirm = ask_for_refund(&mut shopper, order_id).await;
        assert_eq!(is_warned(&shopper), warns);
        shopper.send(confirm).await.unwrap();
    }
    let keys = idempotency_keys(&app.shop);
    assert_eq!(keys.iter().map(|key| *key == keys[0]).collect::<Vec<_>>(), [true, true, false, true, false]);
    assert_eq!(logged(&app, REFUND).await, ["unknown MCP_HTTP_500", "failed MCP_HTTP_429", "ok", "ok", "ok"]);
    assert_eq!(badges(&shopper)[0], "Sent again");

    stale_tab.press("Review again").await;
    assert_eq!(stale_tab.transcript(), shopper.transcript());
}

#[tokio::test]
async fn a_card_shown_before_the_same_write_turned_unknown_is_renewed_with_warning_and_key() {
    let app = TestApp::new().await;
    answer_status(&app.shop, REFUND, 500);
    let ((mut phone, _), (mut laptop, _)) = (refund_card(&app).await, refund_card(&app).await);
    phone.press("Confirm").await;
    laptop.press("Confirm").await;
    assert_eq!(badges(&laptop), ["Not sent"]);
    assert!(is_warned(&laptop) && app.shop.calls(REFUND).len() == 1);
    laptop.press("Confirm").await;
    let keys = idempotency_keys(&app.shop);
    assert_eq!(keys[0], keys[1]);
}

#[tokio::test]
async fn a_write_that_is_still_on_its_way_warns_a_new_conversation_too() {
    let app = TestApp::new().await;
    let held = hold(&app.shop, REFUND, refunded());
    let (impatient, confirm) = refund_card(&app).await;
    impatient.post("/v1/chat", &confirm).await.unwrap();
    received(&app.shop, REFUND, 1).await;
    let (mut started_over, confirm) = refund_card(&app).await;
    assert!(is_warned(&started_over));
    drop(held);
    started_over.send(confirm).await.unwrap();
    let keys = idempotency_keys(&app.shop);
    assert_eq!(keys[0], keys[1]);
}

#[tokio::test]
async fn a_reply_that_reads_both_ways_leaves_the_write_unknown() {
    let app = TestApp::with_model().await;
    for result in [
        json!({ "success": "Refund 12 is on its way" }),
        json!({ "success": 2 }),
        json!({ "order_id": "SO-1", "errors": ["The receipt was not mailed"] }),
        json!({ "ok": true, "data": { "error_code": "ALREADY_REFUNDED" } }),
    ] {
        app.shop.answer(REFUND, result);
        check(&app, "MCP_RPC_ERROR").await;
    }
}

#[tokio::test]
async fn a_tool_that_throws_may_have_acted_and_its_words_are_passed_on() {
    let app = TestApp::with_model().await;
    let thrown = json!({ "isError": true, "content": [{ "type": "text", "text": "The mailer is down" }] });
    app.shop.answer(REFUND, thrown);
    let (mut shopper, confirm) = refund_card(&app).await;
    shopper.send(confirm).await.unwrap();
    assert_unknown(&app, &shopper, "MCP_TOOL_ERROR").await;
    assert!(shopper.transcript().contains("The shop said: The mailer is down"));
    assert!(model_is_told(&app, &shopper).await.contains(r#""text":"The mailer is down""#));
    app.merchant().await.get("/calls?show=unknown").await.says("The mailer is down");

    app.shop.answer(REFUND, refunded());
    shopper.press("Review again").await;
    assert!(is_warned(&shopper));
    shopper.press("Confirm").await;
    let keys = idempotency_keys(&app.shop);
    assert_eq!(keys[0], keys[1]);
}
