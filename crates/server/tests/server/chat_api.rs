//! Resending, resuming, forgetting, and who may use `/v1`.

use serde_json::json;
use tokio::sync::mpsc;
use webnav_protocol::{ChatRequest, Refusal, code};

use crate::support::writes::*;
use crate::support::{SITE, Says, TestApp, eventually, http};

#[tokio::test]
async fn a_request_resent_with_its_id_starts_no_second_turn() {
    let app = TestApp::with_model().await;
    let (mut shopper, mut unanswered) = (app.shopper(), app.shopper());
    let first = ChatRequest { id: "the-first-random-request-id".to_owned(), ..shopper.message("hello") };
    shopper.send(first.clone()).await.unwrap();
    unanswered.send(first.clone()).await.unwrap();
    assert_eq!(unanswered.request.conversation, shopper.request.conversation);
    assert_eq!(unanswered.transcript(), shopper.transcript());

    let second = ChatRequest { id: "the-second-random-request-id".to_owned(), ..shopper.message("again") };
    shopper.send(second.clone()).await.unwrap();
    shopper.send(second).await.unwrap();
    assert_eq!(
        shopper.transcript().split_whitespace().collect::<Vec<_>>(),
        ["hello", "Done.", "again", "Done."]
    );
    assert_eq!(app.model.requests().len(), 2);
    assert!(shopper.entries.values().any(|entry| entry.request == "the-second-random-request-id"));
    let stored =
        app.sql("SELECT memory FROM conversations UNION ALL SELECT body FROM entries").await.concat();
    assert!(!stored.contains(&first.id), "whoever reads the database could get the secret");
}

#[tokio::test]
async fn a_confirmation_resent_while_it_is_on_its_way_follows_the_first() {
    let app = TestApp::with_model().await;
    let held = hold(&app.shop, REFUND, refunded());
    let (mut shopper, confirm) = refund_card(&app).await;
    let confirm = ChatRequest { id: "a-random-id-for-this-press".to_owned(), ..confirm };
    shopper.post("/v1/chat", &confirm).await.unwrap();
    let mut resent = shopper.post("/v1/chat", &confirm).await.unwrap();
    drop(held);
    while shopper.read(&mut resent).await.is_some() {}
    assert_eq!(app.shop.calls(REFUND).len(), 1);
    assert_done(&app, &shopper).await;
}

#[tokio::test]
async fn a_client_that_is_cut_off_mid_reply_resumes_without_loss_or_repeat() {
    let app = TestApp::with_model().await;
    let (tokens, reply) = mpsc::unbounded_channel();
    app.model.will([Says::Slowly(reply)]);
    let mut shopper = app.shopper();
    let mut request = shopper.message("count");
    for word in ["one ", "two ", "three "] {
        tokens.send(word.to_owned()).unwrap();
        let mut events = shopper.post("/v1/chat", &request).await.unwrap();
        while !shopper.transcript().contains(word.trim()) {
            shopper.read(&mut events).await.unwrap();
        }
        request = shopper.request.clone();
    }
    drop(tokens);
    shopper.resume().await;
    assert_eq!(shopper.transcript().split_whitespace().collect::<Vec<_>>(), ["count", "one", "two", "three"]);
    assert_eq!(app.model.requests().len(), 1);
}

#[tokio::test]
async fn forget_waits_for_a_write_and_leaves_only_its_outcome() {
    let app = TestApp::with_model().await;
    let held = hold(&app.shop, REFUND, refunded());
    let mut shopper = app.shopper();
    shopper.call(REFUND, json!({ "order_id": "SO-1", "reason": "private words" })).await;
    shopper.post("/v1/chat", &shopper.button("Confirm", &[])).await.unwrap();
    received(&app.shop, REFUND, 1).await;
    let release = async {
        let is_asked =
            async || !app.sql("SELECT id FROM conversations WHERE stopped_turn > 0").await.is_empty();
        eventually("forget has arrived", is_asked).await;
        drop(held);
    };
    tokio::join!(shopper.post("/v1/forget", &shopper.request), release).0.unwrap();
    for table in ["conversations", "entries", "confirmations"] {
        assert!(app.sql(&format!("SELECT 'row' FROM {table}")).await.is_empty(), "{table}");
    }
    let kept = app
        .sql("SELECT outcome || ' ' || order_id || conversation_id || arguments || notes FROM calls")
        .await;
    assert_eq!(kept, ["ok SO-1"]);
    assert_eq!(shopper.send(shopper.request.clone()).await.unwrap_err().code, code::NO_CONVERSATION);
}

#[tokio::test]
async fn a_read_that_ends_after_forget_keeps_nothing_that_the_shopper_wrote() {
    let app = TestApp::new().await;
    let held = hold(&app.shop, "query_order", json!({ "ok": true }));
    let (shopper, _) = refund_card(&app).await;
    let read =
        json!({ "call": { "tool": "query_order", "arguments": { "order_id": "SO-1", "note": "private" } } });
    shopper.post("/v1/chat", &shopper.action(&read.to_string())).await.unwrap();
    received(&app.shop, "query_order", 1).await;
    shopper.post("/v1/forget", &shopper.request).await.unwrap();
    drop(held);
    let is_stripped =
        async || app.sql("SELECT outcome || conversation_id || arguments FROM calls").await == ["ok"];
    eventually("the late row is stripped", is_stripped).await;
}

#[tokio::test]
async fn a_conversation_opens_to_its_secret_and_not_to_its_stored_id() {
    let app = TestApp::new().await;
    let (shopper, _) = refund_card(&app).await;
    let conversation = app.sql("SELECT id FROM conversations").await.remove(0);
    for path in ["/v1/chat", "/v1/stop", "/v1/forget"] {
        let request = ChatRequest { conversation: conversation.clone(), ..shopper.request.clone() };
        assert_eq!(shopper.post(path, &request).await.err().unwrap().code, code::NO_CONVERSATION);
    }
}

#[tokio::test]
async fn an_unregistered_origin_is_refused_on_every_route_with_the_fix() {
    let app = TestApp::with_model().await;
    let (client, stranger) = (http(), "https://stranger.example");
    for (site, page) in
        [(stranger, stranger), (SITE, stranger), (SITE, "http://shop.example"), (SITE, "null")]
    {
        let body = json!({ "site": site, "text": "hello" }).to_string();
        let posts = ["chat", "stop", "forget", "preview"]
            .map(|route| client.post(format!("{}/v1/{route}", app.url)).body(body.clone()));
        for request in posts.into_iter().chain([client.get(format!("{}/v1/site?site={site}", app.url))]) {
            let response = request.header("origin", page).send().await.unwrap();
            assert_eq!(response.status(), 403, "{} from {page}", response.url());
            assert_eq!(response.headers()["access-control-allow-origin"], "*");
            let refusal: Refusal = serde_json::from_slice(&response.bytes().await.unwrap()).unwrap();
            assert_eq!(refusal.code, code::SITE_NOT_REGISTERED);
            assert!(refusal.detail.contains(&format!("webnav site add {page}")));
        }
    }
    assert!(app.sql("SELECT id FROM conversations").await.is_empty() && app.model.requests().is_empty());
}
