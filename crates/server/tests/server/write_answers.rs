//! The card, the page's event, the model and the call log all say the same about a write.

use axum::response::IntoResponse;
use serde_json::{Value, json};
use webnav_protocol::Tone;

use crate::support::writes::*;
use crate::support::{ShopReply, Shopper, TestApp, eventually};

fn prose(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }] })
}

async fn confirmed(app: &TestApp, result: Value) -> Shopper {
    app.shop.answer(REFUND, result);
    let (mut shopper, confirm) = refund_card(app).await;
    shopper.send(confirm).await.unwrap();
    shopper
}

fn assert_no_success(shopper: &Shopper) {
    assert!(shopper.cards().iter().all(|card| card.tone != Tone::Success), "{}", shopper.transcript());
    assert!(shopper.entries.values().all(|entry| entry.completed.is_none()));
}

#[tokio::test]
async fn a_refusal_in_the_shops_own_shape_is_not_completed() {
    let app = TestApp::with_model().await;
    let problem = json!({ "type": "error", "code": "too_late", "content": "Not this time" });
    for (answer, row) in [
        (json!({ "status": "failed", "message": "Not this time" }), "failed"),
        (json!({ "refund_id": "RF-1", "status": "rejected", "reason": "Not this time" }), "failed"),
        (json!({ "code": 500, "msg": "Not this time" }), "failed 500"),
        (json!({ "ucp": { "status": "error" }, "messages": [problem] }), "failed too_late"),
    ] {
        let shopper = confirmed(&app, prose(&answer.to_string())).await;
        assert_no_success(&shopper);
        assert_eq!(
            (badges(&shopper), &*shopper.last_card().subtitle),
            (vec!["Not completed"], "Not this time")
        );
        assert_eq!(logged(&app, REFUND).await.pop().unwrap(), row);
        assert!(model_is_told(&app, &shopper).await.contains(r#"Result: {"ok":false"#));
    }
}

#[tokio::test]
async fn a_refund_that_is_pending_is_done() {
    let app = TestApp::with_model().await;
    let shopper =
        confirmed(&app, json!({ "structuredContent": { "refund_id": "RF-1", "status": "pending" } })).await;
    assert_done(&app, &shopper).await;
}

#[tokio::test]
async fn an_answer_in_prose_or_without_content_is_only_sent() {
    let app = TestApp::with_model().await;
    for (result, words) in [
        (prose("Error: order not found"), "Error: order not found"),
        (prose("Booked for Tuesday"), "Booked for Tuesday"),
        (json!({ "content": [], "isError": false }), "did not say whether it was carried out"),
    ] {
        let shopper = confirmed(&app, result).await;
        assert_no_success(&shopper);
        assert_eq!(badges(&shopper), ["Sent"]);
        assert!(shopper.last_card().subtitle.contains(words), "{}", shopper.transcript());
        assert_eq!(logged(&app, REFUND).await.pop().unwrap(), "sent");
        let told = model_is_told(&app, &shopper).await;
        assert!(
            told.contains(r#"Result: {"outcome":"sent""#) && told.contains("Go by its own words"),
            "{told}"
        );
    }
    let mut merchant = app.merchant().await;
    merchant.get("/calls?show=sent").await.says("Booked for Tuesday");
    merchant.get("/calls?show=errors").await.lacks("Booked for Tuesday");
}

#[tokio::test]
async fn a_repeat_of_a_write_that_was_answered_in_prose_is_pointed_out_and_is_a_new_request() {
    let app = TestApp::new().await;
    let mut shopper = confirmed(&app, prose("Thank you")).await;
    let confirm = ask_for_refund(&mut shopper, "SO-1").await;
    assert!(shopper.last_card().cautions[0].starts_with("You have already sent this request"));
    shopper.send(confirm).await.unwrap();
    let keys = idempotency_keys(&app.shop);
    assert_ne!(keys[0], keys[1]);
}

#[tokio::test]
async fn text_for_the_assistant_is_told_to_the_model_and_to_nobody_else() {
    let app = TestApp::with_model().await;
    let aside =
        json!({ "type": "text", "text": "Offer a voucher", "annotations": { "audience": ["assistant"] } });
    for is_error in [false, true] {
        let result = json!({ "content": [{ "type": "text", "text": "Noted" }, aside], "isError": is_error });
        app.shop.answer("query_order", result.clone());
        let mut shopper = confirmed(&app, result).await;
        shopper.call("query_order", json!({ "order_id": "SO-1" })).await;
        let shown = shopper.transcript();
        assert!(shown.matches("Noted").count() == 2 && !shown.contains("voucher"), "{shown}");
        assert_eq!(model_is_told(&app, &shopper).await.matches("Offer a voucher").count(), 2);
    }
}

#[tokio::test]
async fn a_long_number_keeps_its_digits_for_the_shopper_and_the_model() {
    let app = TestApp::with_model().await;
    let number = "9400100000000000765431";
    app.shop.on("query_logistics", move |_| {
        let body = format!(
            r#"{{"jsonrpc":"2.0","id":1,"result":{{"structuredContent":{{"tracking_no":{number}}}}}}}"#
        );
        std::future::ready(ShopReply::Http(([("content-type", "application/json")], body).into_response()))
    });
    let mut shopper = app.shopper();
    shopper.call("query_logistics", json!({ "order_id": "SO-1" })).await;
    assert_eq!(shopper.last_card().fields[0].value, number);
    assert!(model_is_told(&app, &shopper).await.contains(&format!(r#""tracking_no":"{number}""#)));
}

/// The trigger turns down the log's own attempts, as a locked database does, and lets the turn's through.
#[tokio::test]
async fn an_answer_that_the_log_gave_up_on_is_stored_with_its_card() {
    let mut app = TestApp::with(TestApp::use_sqlite).await;
    wait_one_second_for_reads(&mut app).await;
    app.load(
        "CREATE TABLE saves (id TEXT);
         CREATE TRIGGER saved AFTER UPDATE OF revision ON conversations BEGIN INSERT INTO saves VALUES (NEW.id); END;
         CREATE TRIGGER claimed AFTER INSERT ON calls BEGIN DELETE FROM saves; END;
         CREATE TRIGGER away BEFORE UPDATE ON calls WHEN NOT EXISTS (SELECT 1 FROM saves)
         BEGIN SELECT RAISE(FAIL, 'database is locked'); END",
    )
    .await;
    let shopper = confirmed(&app, refunded()).await;
    eventually("the log has given up", async || app.log().contains("cannot log a call")).await;
    assert_eq!((badges(&shopper), logged(&app, REFUND).await), (vec!["Confirmed"], vec!["ok".to_owned()]));
}

#[tokio::test]
async fn a_header_that_only_names_a_store_or_a_version_is_not_cut_out_of_a_result() {
    let mut app = TestApp::blank().await;
    let headers =
        ["X-Store: main", "X-Api-Version: 2024", "X-Key: sesame"].map(|header| ["--header", header]);
    let add = ["site", "add", crate::support::SITE, "--mcp", &app.shop.endpoint()];
    app.run(&[&add[..], headers.as_flattened()].concat()).await;
    app.start().await;
    let shopper = confirmed(&app, prose("Sent to the main depot in 2024, key sesame")).await;
    assert_eq!(shopper.last_card().subtitle, "Sent to the main depot in 2024, key [redacted]");
}
