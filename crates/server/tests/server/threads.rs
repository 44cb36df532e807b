//! While a thread is open, each side's messages reach the other, however late they come.

use serde_json::{Value, json};
use webnav_protocol::{ChatRequest, Mark, Speaker};

use crate::person::waiting_shopper;
use crate::support::{Shopper, TestApp, eventually, http};
use crate::takeover::{reply, thread};

async fn status(shopper: &Shopper, after: u32) -> Value {
    let request = serde_json::to_vec(&ChatRequest { after, ..shopper.request.clone() }).unwrap();
    let response = http().post(format!("{}/v1/thread", shopper.url)).body(request).send().await.unwrap();
    serde_json::from_slice(&response.bytes().await.unwrap()).unwrap()
}

/// What the widget sends when it has all of the shopper's entries on screen.
pub async fn see(shopper: &Shopper) -> Value {
    status(shopper, shopper.request.after).await
}

async fn let_hours_pass(app: &TestApp) {
    app.sql("UPDATE threads SET lapses_at = 1 WHERE lapses_at > 0").await;
    eventually("no wait is timed", async || {
        app.sql("SELECT state FROM threads WHERE lapses_at > 0").await.is_empty()
    })
    .await;
}

#[tokio::test]
async fn a_late_reply_reaches_an_open_chat_and_a_late_answer_reaches_only_the_staff() {
    let app = TestApp::with_model().await;
    let (mut shopper, mut merchant) = (waiting_shopper(&app).await, app.merchant().await);
    let thread = thread(&app).await;
    let mut events = shopper.post("/v1/chat", &shopper.request).await.unwrap();
    let_hours_pass(&app).await;
    assert_eq!(status(&shopper, 0).await, json!({ "open": true, "unseen": false }));

    reply(&mut merchant, &thread, "What is your order number?").await;
    merchant.get("/inbox").await.says("Reply not seen").says("What is your order number?").lacks("My kettle");
    merchant.get(&thread).await.says("Not seen yet.").says("No mail goes out, because this server has no");
    assert_eq!(see(&shopper).await, json!({ "open": true, "unseen": true, "notice": "New reply" }));
    while !shopper.transcript().contains("order number") {
        shopper.read(&mut events).await.unwrap();
    }
    assert_eq!(see(&shopper).await, json!({ "open": true, "unseen": false }));

    let_hours_pass(&app).await;
    shopper.say("SO-1001").await;
    assert!(app.model.requests().is_empty());
    merchant.get("/inbox").await.says("Unread").says("SO-1001").lacks("Reply not seen");

    merchant.post(&thread, &[("step", "hand_back")]).await;
    reply(&mut merchant, &thread, "One more thing").await;
    while !shopper.transcript().contains("One more thing") {
        shopper.read(&mut events).await.unwrap();
    }
}

#[tokio::test]
async fn closing_ends_the_thread_but_an_unseen_reply_can_still_be_answered() {
    let app = TestApp::new().await;
    let (mut shopper, mut merchant) = (waiting_shopper(&app).await, app.merchant().await);
    let thread = thread(&app).await;
    reply(&mut merchant, &thread, "A new one is on its way.").await;
    merchant.post(&thread, &[("step", "close")]).await;
    assert_eq!(status(&shopper, 0).await, json!({ "open": true, "unseen": true, "notice": "New reply" }));
    shopper.resume().await;
    assert_eq!(see(&shopper).await, json!({ "open": false, "unseen": false }));
    shopper.say("I have moved house").await;
    merchant.get("/inbox").await.says("Unread").says("I have moved house");

    merchant.post(&thread, &[("step", "close")]).await;
    shopper.say("enamel mug").await;
    merchant.get("/inbox").await.says("Nobody is waiting");
    assert!(!shopper.state.live);
}

#[tokio::test]
async fn starting_over_ends_the_takeover_and_a_reply_that_cannot_arrive_is_refused() {
    let app = TestApp::new().await;
    let (shopper, mut merchant) = (waiting_shopper(&app).await, app.merchant().await);
    let thread = thread(&app).await;
    reply(&mut merchant, &thread, "Here I am").await;
    shopper.post("/v1/leave", &shopper.request).await.unwrap();
    merchant.get(&thread).await.says("Left the chat").lacks("Taken over").lacks("Take over");
    let refused = merchant.post(&thread, &[("step", "reply"), ("text", "Still there?")]).await;
    assert_eq!(refused.says("No mail goes out").says("Still there?</textarea>").status, 422);
}

#[tokio::test]
async fn the_addresses_in_a_reply_are_links_and_nothing_else_is() {
    let app = TestApp::new().await;
    let (mut shopper, mut merchant) = (waiting_shopper(&app).await, app.merchant().await);
    let text = "Thanks.Your label: https://shop.example/r?a=1.\nOr www.shop.example, shop.example/help, help@shop.example javascript://x";
    reply(&mut merchant, &thread(&app).await, text).await;
    shopper.resume().await;
    let entry = shopper.entries.values().find(|entry| entry.speaker == Speaker::Person).unwrap();
    let links: Vec<_> = entry
        .text
        .iter()
        .filter_map(|mark| if let Mark::Link(url) = mark { Some(url) } else { None })
        .collect();
    let expected = [
        "https://shop.example/r?a=1",
        "https://www.shop.example/",
        "https://shop.example/help",
        "mailto:help@shop.example",
    ];
    assert_eq!(links, expected);
}
