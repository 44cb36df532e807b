//! Strangers: held, answered by the merchant, approved or blocked.

use serde_json::json;

use super::{Agent, assert_says};
use crate::support::{Merchant, Says, TestApp};

async fn thread(merchant: &mut Merchant) -> String {
    let list = merchant.get("/inbox").await;
    let threads = list.between("threads\">", "</ul>");
    format!("/inbox/{}", threads.split_once("/inbox/").unwrap().1.split_once('"').unwrap().0)
}

#[tokio::test]
async fn a_stranger_is_held_and_costs_no_model_call_and_no_tool() {
    let app = TestApp::with_model().await;
    let (agent, mut merchant) = (Agent::new(&app, 1).await, app.merchant().await);
    assert_says(&agent.say("Do you sell <b>mugs</b>?").await, "held");
    assert_says(&agent.call("query_order", json!({ "order_id": "SO-1" })).await, "held");
    assert!(app.model.requests().is_empty());
    assert!(app.sql("SELECT tool FROM calls").await.is_empty());
    assert!(app.shop.calls("query_order").is_empty());

    merchant.get("/inbox").await.says("Held agent").says(&agent.did()).says("SO-1");
    let thread = thread(&mut merchant).await;
    merchant.get(&thread).await.says("Held for approval").says("&lt;b&gt;mugs");
    agent.is("approved", &mut merchant).await;
    merchant.get("/inbox").await.lacks("Held agent");

    app.model.will([Says::Text("We do.")]);
    assert_says(&agent.say("Well?").await, "We do.");
    assert_says(&app.model.requests()[0].to_string(), "<b>mugs");
    assert!(app.shop.calls("query_order").is_empty());
}

#[tokio::test]
async fn the_merchants_reply_comes_once_with_the_next_answer_to_that_did() {
    let app = TestApp::with_model().await;
    let (agent, mut merchant) = (Agent::new(&app, 1).await, app.merchant().await);
    agent.say("Hello").await;
    let thread = thread(&mut merchant).await;
    merchant.post(&thread, &[("step", "reply"), ("id", "1"), ("text", "Who are you?")]).await;
    assert!(!agent.with_key(2).say("Hello").await.contains("Who are you?"));
    let reply = agent.say("Anyone?").await;
    assert_says(&reply, "Who are you?");
    assert_says(&reply, "held");

    merchant.post(&thread, &[("step", "reply"), ("id", "2"), ("text", "Welcome.")]).await;
    agent.is("approved", &mut merchant).await;
    assert!(agent.say("Thanks").await.starts_with("The shop's staff wrote: Welcome.\n\nDone."));
    merchant.post(&thread, &[("step", "read")]).await.says(">Seen.<").says(">Agent<").lacks(">Shopper<");

    assert!(agent.say("I shop for Ada.").await.starts_with("Your message is in the inbox"));
    merchant.get("/inbox").await.says("Unread").says("I shop for Ada.");
    merchant.post(&thread, &[("step", "hand_back")]).await;
    assert_says(&agent.say("Bye").await, "Done.");
    assert_eq!(app.model.requests().len(), 2);

    agent.is("blocked", &mut merchant).await;
    let refused = merchant.post(&thread, &[("step", "reply"), ("id", "3"), ("text", "Go away.")]).await;
    assert_eq!(refused.says("blocked, so it gets no reply").status, 422);
}

#[tokio::test]
async fn an_open_door_answers_strangers_but_not_a_blocked_did() {
    let app = TestApp::with_model().await;
    app.change_settings(json!({ "agents": { "dm_policy": "open" } })).await;
    let (agent, mut merchant) = (Agent::new(&app, 1).await, app.merchant().await);
    assert_says(&agent.say("Hello").await, "Done.");
    agent.is("blocked", &mut merchant).await;
    assert_says(&agent.say("Unwanted").await, "does not accept");
    assert_eq!(app.model.requests().len(), 1);
    assert!(!app.sql("SELECT body FROM entries").await.concat().contains("Unwanted"));
    agent.is("stranger", &mut merchant).await;
    assert_says(&agent.say("Hello").await, "Done.");
}

#[tokio::test]
async fn held_messages_are_bounded_and_the_sender_is_told() {
    let app = TestApp::new().await;
    let (agent, mut merchant) = (Agent::new(&app, 0).await, app.merchant().await);
    assert_says(&agent.say(&"x".repeat(4001)).await, "not kept");
    for _ in 0..5 {
        assert_says(&agent.say("Hello").await, "Your message is held");
    }
    assert_says(&agent.say("Hello").await, "not kept");
    for seed in 1..200 {
        assert_says(&agent.with_key(seed).say("Hello").await, "Your message is held");
    }
    assert_says(&agent.with_key(200).say("Hello").await, "not kept");
    assert_eq!(app.sql("SELECT body FROM entries").await.len(), 204);

    agent.is("approved", &mut merchant).await;
    merchant.get("/agents/visitors").await.says("199 held");
    merchant.post("/agents/delete-held", &[]).await;
    assert_eq!(app.sql("SELECT did FROM correspondents").await, [agent.did()]);
    assert_says(&agent.with_key(200).say("Hello").await, "Your message is held");
}

#[tokio::test]
async fn deleting_all_held_messages_keeps_the_receipts_of_earlier_orders() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let agent = Agent::approved(&app, &mut merchant, 1).await;
    let offer = agent.call("create_order", json!({ "items": [{ "sku": "MUG-1", "quantity": 1 }] })).await;
    agent.say(super::channel::confirmation(&offer)).await;
    agent.is("stranger", &mut merchant).await;
    assert_says(&agent.say("Unwanted").await, "held");

    let shown = merchant.post("/agents/delete-held", &[]).await;
    let receipt = shown.says("SO-1001").lacks("held in the inbox").between("/agents/receipts/", "\"");
    let receipt = merchant.get(&format!("/agents/receipts/{receipt}")).await;
    receipt.says("confirmation").says(r#""order_id": "SO-1001""#);
    assert_eq!(receipt.headers["content-disposition"], r#"attachment; filename="receipt-SO-1001.json""#);
    assert!(!app.everything_stored().await.concat().contains("Unwanted"));
    assert_says(&agent.say("Hello again").await, "Your message is held");
}

#[tokio::test]
async fn an_agent_that_asks_for_a_person_reaches_the_inbox() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let agent = Agent::approved(&app, &mut merchant, 1).await;
    assert_says(&agent.say("Can I talk to a human?").await, "in the inbox");
    merchant.get("/inbox").await.says("Can I talk to a human?").says("Unread").lacks("Held agent");
}

#[tokio::test]
async fn an_agent_is_reminded_of_its_code_and_never_told_to_press_a_button() {
    let app = TestApp::new().await;
    let agent = Agent::approved(&app, &mut app.merchant().await, 1).await;
    agent.call("create_refund", json!({ "order_id": "SO-1" })).await;
    let answer = agent.say("yes").await;
    assert_says(&answer, "and its code");
    assert!(!answer.contains("press"), "{answer}");
}
