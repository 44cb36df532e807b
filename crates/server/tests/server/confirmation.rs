//! No write without the shopper's confirmation, and no write twice.

use futures_util::future::join_all;
use serde_json::json;
use webnav_protocol::{ChatRequest, Tone, code};

use crate::support::session_shop::SessionShop;
use crate::support::writes::*;
use crate::support::{MockShop, Says, TestApp};

#[tokio::test]
async fn a_double_click_sends_one_write() {
    let app = TestApp::with_model().await;
    let held = hold(&app.shop, REFUND, refunded());
    let (mut shopper, confirm) = refund_card(&app).await;
    let _first_click = shopper.post("/v1/chat", &confirm).await.unwrap();
    received(&app.shop, REFUND, 1).await;
    assert_eq!(logged(&app, REFUND).await, ["sending"], "the claim is stored before the call leaves");
    assert_eq!(shopper.send(confirm.clone()).await.unwrap_err().code, code::BUSY);
    drop(held);
    shopper.resume().await;
    shopper.send(confirm).await.unwrap();
    let [call] = &app.shop.calls(REFUND)[..] else { panic!("not one call") };
    assert_eq!(call.arguments, json!({ "order_id": "SO-1" }));
    assert_eq!(call.header("x-webnav-user-token"), Some(TOKEN));
    assert_done(&app, &shopper).await;
}

#[tokio::test]
async fn a_second_tab_that_still_shows_the_card_learns_that_it_was_sent() {
    let app = TestApp::with_model().await;
    let (mut first_tab, _) = refund_card(&app).await;
    let (mut second_tab, mut third_tab) = (first_tab.clone(), first_tab.clone());
    first_tab.press("Confirm").await;
    second_tab.press("Confirm").await;
    third_tab.press("Cancel").await;
    assert_eq!(app.shop.calls(REFUND).len(), 1);
    assert_eq!(third_tab.transcript(), first_tab.transcript());
    assert_done(&app, &second_tab).await;
}

#[tokio::test]
async fn fifty_confirmations_at_once_on_two_servers_send_one_write() {
    let app = TestApp::with_model().await;
    let other = app.second_server().await;
    let (mut shopper, confirm) = refund_card(&app).await;
    let press =
        async |number: usize| shopper.at([&app.url, &other.url][number % 2]).send(confirm.clone()).await;
    for refusal in join_all((0..50).map(press)).await.into_iter().filter_map(Result::err) {
        assert_eq!(refusal.code, code::BUSY);
    }
    shopper.resume().await;
    assert_eq!(app.shop.calls(REFUND).len(), 1);
    assert_done(&app, &shopper).await;
}

#[tokio::test]
async fn an_id_that_is_made_up_or_from_another_conversation_or_site_sends_nothing() {
    let app = TestApp::with_model().await;
    app.run(&["site", "add", "https://other.example", "--mcp", &app.shop.endpoint()]).await;
    let (mut owner, confirm) = refund_card(&app).await;
    let (neighbour, _) = refund_card(&app).await;
    let mut elsewhere = app.shopper();
    elsewhere.sign_in(TOKEN, "1");
    elsewhere.request.site = "https://other.example".to_owned();
    let made_up = r#"{"confirm":"AAAAAAAAAAAAAAAAAAAAAAAA"}"#;
    for (mut shopper, action) in
        [(owner.clone(), made_up), (neighbour, &confirm.action), (elsewhere.clone(), &confirm.action)]
    {
        shopper.send(shopper.action(action)).await.unwrap();
        assert!(shopper.transcript().contains("not part of this conversation. Nothing was sent."));
    }
    let with_its_secret = ChatRequest { site: elsewhere.request.site.clone(), ..confirm.clone() };
    assert_eq!(elsewhere.send(with_its_secret).await.unwrap_err().code, code::NO_CONVERSATION);
    assert!(app.shop.calls(REFUND).is_empty() && logged(&app, REFUND).await.is_empty());

    owner.send(confirm).await.unwrap();
    assert_done(&app, &owner).await;
}

#[tokio::test]
async fn a_card_expires_after_ten_minutes_and_can_be_reviewed_again() {
    let app = TestApp::with_model().await;
    let (mut shopper, confirm) = refund_card(&app).await;
    app.sql("UPDATE confirmations SET expires_at = expires_at - 600000").await;
    shopper.send(confirm.clone()).await.unwrap();
    assert_eq!(badges(&shopper), ["Expired"]);
    assert!(model_is_told(&app, &shopper).await.contains("is expired. Nothing was sent."));
    shopper.press("Review again").await;
    shopper.send(confirm).await.unwrap();
    assert!(app.shop.calls(REFUND).is_empty() && logged(&app, REFUND).await.is_empty());

    app.sql("UPDATE confirmations SET expires_at = expires_at - 480000").await;
    shopper.press("Confirm").await;
    assert_eq!(app.shop.calls(REFUND).len(), 1);
}

#[tokio::test]
async fn a_cancelled_card_cannot_be_confirmed() {
    let app = TestApp::with_model().await;
    let (mut shopper, confirm) = refund_card(&app).await;
    shopper.press("Cancel").await;
    shopper.send(confirm).await.unwrap();
    assert_eq!(badges(&shopper), ["Cancelled"]);
    assert!(model_is_told(&app, &shopper).await.contains("is cancelled. Nothing was sent."));
    assert!(app.shop.calls(REFUND).is_empty() && logged(&app, REFUND).await.is_empty());
}

#[tokio::test]
async fn typing_yes_confirms_nothing_and_a_later_turn_replaces_the_card() {
    let app = TestApp::with_model().await;
    let (mut shopper, first) = refund_card(&app).await;
    shopper.call("create_order", json!({ "items": [{ "sku": "MUG-1", "quantity": 1 }] })).await;
    shopper.say("yes").await;
    assert!(badges(&shopper).is_empty(), "neither another tool's card nor a message replaces it");

    app.model.will([Says::Calls(vec![(REFUND, json!({ "order_id": "SO-2" }))])]);
    shopper.say("yes, but for SO-2").await;
    shopper.send(first).await.unwrap();
    assert_eq!(badges(&shopper), ["Not sent"]);
    assert!(shopper.transcript().contains("SO-1") && app.shop.calls(REFUND).is_empty());
    assert!(model_is_told(&app, &shopper).await.contains(r#""SO-1"} is replaced. Nothing was sent."#));

    shopper.press("Confirm").await;
    assert_eq!(app.shop.calls(REFUND)[0].arguments, json!({ "order_id": "SO-2" }));
    assert_eq!(logged(&app, REFUND).await, ["ok"]);
}

#[tokio::test]
async fn two_refunds_in_one_message_get_a_card_each_and_a_repeated_call_gets_none() {
    let app = TestApp::with_model().await;
    let calls = ["SO-1", "SO-2", "SO-1"].map(|id| (REFUND, json!({ "order_id": id })));
    app.model.will([Says::Calls(calls.into())]);
    let mut shopper = app.shopper();
    shopper.say("refund SO-1 and SO-2").await;
    assert_eq!(shopper.cards().iter().map(|card| card.tone).collect::<Vec<_>>(), [Tone::Confirm; 2]);
    shopper.press("Confirm").await;
    assert_eq!(app.shop.calls(REFUND).len(), 1);
    shopper.press("Confirm").await;
    let sent: Vec<_> = app.shop.calls(REFUND).iter().map(|call| call.arguments["order_id"].clone()).collect();
    assert_eq!(sent, ["SO-2", "SO-1"]);
    let keys = idempotency_keys(&app.shop);
    assert_ne!(keys[0], keys[1]);
    assert_eq!(logged(&app, REFUND).await, ["ok", "ok"]);
    assert_eq!(model_is_told(&app, &shopper).await.matches(r#"Result: {"ok":true"#).count(), 2);
}

#[tokio::test]
async fn values_sent_with_a_confirmation_change_nothing() {
    let app = TestApp::new().await;
    let (mut shopper, confirm) = refund_card(&app).await;
    let values = vec![webnav_protocol::Pair { name: "order_id".to_owned(), value: "SO-9".to_owned() }];
    shopper.send(ChatRequest { values, text: "refund SO-9".to_owned(), ..confirm }).await.unwrap();
    assert_eq!(app.shop.calls(REFUND)[0].arguments, json!({ "order_id": "SO-1" }));
}

#[tokio::test]
async fn neither_stop_nor_a_closed_browser_aborts_a_write() {
    for presses_stop in [false, true] {
        let app = TestApp::with_model().await;
        let held = hold(&app.shop, REFUND, refunded());
        let (mut shopper, confirm) = refund_card(&app).await;
        let mut events = shopper.post("/v1/chat", &confirm).await.unwrap();
        while badges(&shopper) != ["Sending…"] {
            shopper.read(&mut events).await.unwrap();
        }
        received(&app.shop, REFUND, 1).await;
        if presses_stop {
            shopper.post("/v1/stop", &shopper.request).await.unwrap();
        }
        drop(events);
        assert_eq!(logged(&app, REFUND).await, ["sending"]);
        drop(held);
        shopper.resume().await;
        assert_eq!(app.shop.calls(REFUND).len(), 1);
        assert!(shopper.transcript().contains("RF-1") && !shopper.transcript().contains("Stopped"));
        assert_done(&app, &shopper).await;
    }
}

#[tokio::test]
async fn a_card_is_not_sent_to_an_endpoint_that_was_set_after_it_was_shown() {
    let live_shop = MockShop::start().await;
    let app = TestApp::with(|app| allow_origin(app, &live_shop.origin)).await;
    let (mut shopper, confirm) = refund_card(&app).await;
    app.change_settings(json!({ "actions": { "endpoint": live_shop.endpoint() } })).await;
    shopper.send(confirm).await.unwrap();
    assert_eq!(badges(&shopper), ["Not sent"]);
    assert!(shopper.transcript().contains("Something has changed") && live_shop.calls(REFUND).is_empty());
    shopper.press("Confirm").await;
    assert_eq!((app.shop.calls(REFUND).len(), live_shop.calls(REFUND).len()), (0, 1));
}

#[tokio::test]
async fn a_card_for_a_tool_that_has_been_switched_off_sends_nothing() {
    let app = TestApp::new().await;
    let (mut shopper, confirm) = refund_card(&app).await;
    app.change_settings(json!({ "actions": { "tools": { REFUND: { "enabled": false } } } })).await;
    shopper.send(confirm).await.unwrap();
    assert_eq!(shopper.last_card().title, "Nothing was sent");
    assert_eq!(logged(&app, REFUND).await, ["refused NO_SUCH_TOOL"]);
    assert!(app.shop.calls(REFUND).is_empty());
}

#[tokio::test]
async fn an_expired_mcp_session_is_renewed_before_a_write_and_repeats_only_a_read() {
    let (shop, app) = SessionShop::start().await;
    let (mut shopper, confirm) = refund_card(&app).await;
    for _ in 0..2 {
        shopper.call("query_order", json!({})).await;
        shop.lock().unwrap().sessions.clear();
    }
    shopper.send(confirm).await.unwrap();
    assert_eq!(
        shop.lock().unwrap().heard,
        ["query_order", "query_order 404", "query_order", "ping 404", REFUND]
    );
    assert_done(&app, &shopper).await;
}

#[tokio::test]
async fn a_write_whose_session_is_lost_at_the_last_moment_is_not_replayed() {
    let (shop, app) = SessionShop::start().await;
    let (mut shopper, confirm) = refund_card(&app).await;
    shopper.call("query_order", json!({})).await;
    shop.lock().unwrap().loses_session_after_ping = true;
    shopper.send(confirm).await.unwrap();
    assert_eq!(shop.lock().unwrap().heard, ["query_order", "ping", "create_refund 404"]);
    assert_eq!(badges(&shopper), ["Not completed"]);
    assert_eq!(logged(&app, REFUND).await, ["failed MCP_HTTP_404"]);
    assert!(model_is_told(&app, &shopper).await.contains(r#"{"ok":false,"error_code":"MCP_HTTP_404""#));
}
