//! A model that is down, slow, costly or stopped never ends the conversation.

use serde_json::json;
use tokio::sync::mpsc;
use webnav_protocol::Event;

use crate::support::{Says, Shopper, TestApp, eventually};

const AWAY: &str = "The AI assistant is not available";

#[track_caller]
fn assert_guided_mode_found_the_mug(shopper: &Shopper) {
    assert_eq!(shopper.transcript().matches(AWAY).count(), 1, "{}", shopper.transcript());
    let products = shopper.cards().into_iter().flat_map(|card| &card.products);
    assert!(products.map(|product| &product.name).any(|name| name == "Enamel mug"));
}

#[tokio::test]
async fn guided_mode_stands_in_for_a_model_that_is_down_until_it_is_back() {
    let app = TestApp::with_model().await;
    app.model.will((0..4).map(|_| Says::Status(503)).chain([Says::Status(401), Says::Text("I am back.")]));
    let mut shopper = app.shopper();
    for _ in 0..2 {
        shopper.say("mug").await;
        assert_guided_mode_found_the_mug(&shopper);
    }
    assert!(app.log().contains("the key is missing or was refused"));
    shopper.say("mug").await;
    assert!(shopper.transcript().contains("I am back."));
    assert!(app.model.requests()[5].to_string().contains("1. Enamel mug (sku MUG-1)"));
}

#[tokio::test]
async fn a_model_that_keeps_failing_is_given_a_rest() {
    let app = TestApp::with_model().await;
    app.model.will((0..4).map(|_| Says::Status(401)));
    let mut shopper = app.shopper();
    for _ in 0..4 {
        shopper.say("mug").await;
    }
    assert_guided_mode_found_the_mug(&shopper);
    assert_eq!(app.model.requests().len(), 3);
}

#[tokio::test]
async fn guided_mode_stands_in_for_a_model_that_falls_silent() {
    let app = TestApp::with(|app| {
        app.use_model();
        app.set("WEBNAV_MODEL_TIMEOUT", "2");
    })
    .await;
    for opening in ["", "Let me see"] {
        let (tokens, stream) = mpsc::unbounded_channel();
        tokens.send(opening.to_owned()).unwrap();
        app.model.will([Says::Slowly(stream)]);
        let mut shopper = app.shopper();
        shopper.say("mug").await;
        assert_guided_mode_found_the_mug(&shopper);
        assert!(shopper.transcript().contains(opening));
        eventually("the model's request has ended", async || tokens.is_closed()).await;
    }
}

#[tokio::test]
async fn a_spent_budget_stops_model_calls_until_the_next_day() {
    let app = TestApp::with_model().await;
    app.change_settings(json!({ "daily_tokens": 150 })).await;
    let mut shopper = app.shopper();
    for _ in 0..4 {
        shopper.say("mug").await;
    }
    assert_eq!(app.model.requests().len(), 2, "each reply costs 100");
    assert_guided_mode_found_the_mug(&shopper);
    app.sql("UPDATE token_use SET day = day - 1").await;
    shopper.say("mug").await;
    assert_eq!(app.model.requests().len(), 3);
}

#[tokio::test]
async fn a_model_that_never_stops_calling_gets_six_steps_and_twelve_calls() {
    let app = TestApp::with_model().await;
    let calls =
        |step| (0..5).map(|call| ("query_order", json!({ "order_id": format!("{step}-{call}") }))).collect();
    app.model.will((0..20).map(|step| Says::Calls(calls(step))));
    let mut shopper = app.shopper();
    shopper.say("mug").await;
    assert_eq!((app.model.requests().len(), app.shop.calls("query_order").len()), (6, 12));
    assert_guided_mode_found_the_mug(&shopper);
}

#[tokio::test]
async fn stop_ends_the_request_to_the_model_and_retry_answers_the_same_message() {
    let app = TestApp::with_model().await;
    let (tokens, stream) = mpsc::unbounded_channel();
    tokens.send("Once upon".to_owned()).unwrap();
    app.model.will([Says::Slowly(stream), Says::Text("The whole story.")]);
    let mut shopper = app.shopper();
    let mut events = shopper.post("/v1/chat", &shopper.message("tell a story")).await.unwrap();
    while !matches!(shopper.read(&mut events).await.unwrap(), Event::Entry(entry) if entry.streaming) {}
    shopper.post("/v1/stop", &shopper.request).await.unwrap();
    while shopper.read(&mut events).await.is_some() {}
    eventually("the model's request has ended", async || tokens.is_closed()).await;
    assert!(shopper.transcript().contains("Once upon") && shopper.transcript().contains("Stopped."));

    let retry = shopper.button("Retry", &[]);
    for _ in 0..2 {
        shopper.send(retry.clone()).await.unwrap();
    }
    assert!(shopper.transcript().contains("The whole story."));
    let [_, again] = &app.model.requests()[..] else { panic!("Retry works once") };
    assert!(again.to_string().contains("tell a story"));
}

#[tokio::test]
async fn guided_mode_stands_in_when_the_model_leaves_the_shopper_with_nothing() {
    let app = TestApp::with_model().await;
    app.add_help("/shipping", "# Shipping\n\n## How long does delivery take?\n\nTwo days.").await;
    let search = Says::Calls(vec![("search_help", json!({ "query": "delivery" }))]);
    app.model.will([search, Says::Text("<tool_response> An invented order </tool_response>")]);
    let mut shopper = app.shopper();
    shopper.say("How long does delivery take?").await;
    let transcript = shopper.transcript();
    assert!(transcript.contains(AWAY) && transcript.contains("Two days."), "{transcript}");
    assert!(!transcript.contains("invented"));
}

#[tokio::test]
async fn a_reply_that_meets_the_token_cap_says_that_it_is_incomplete() {
    let app = TestApp::with_model().await;
    app.model.will([Says::Cut("Returns are free unless the item was"), Says::Text("Unless it was used.")]);
    let mut shopper = app.shopper();
    shopper.say("are returns free?").await;
    assert!(shopper.transcript().contains("is incomplete"), "{}", shopper.transcript());
    shopper.send(shopper.button("Retry", &[])).await.unwrap();
    assert!(shopper.transcript().contains("Unless it was used."));
    assert_eq!(shopper.transcript().matches("is incomplete").count(), 1);
}

#[tokio::test]
async fn text_that_turns_out_to_be_thinking_is_taken_back() {
    let app = TestApp::with_model().await;
    let (tokens, stream) = mpsc::unbounded_channel();
    tokens.send("They seem stingy.".to_owned()).unwrap();
    app.model.will([Says::Slowly(stream)]);
    let mut shopper = app.shopper();
    let mut events = shopper.post("/v1/chat", &shopper.message("hello")).await.unwrap();
    while !shopper.transcript().contains("stingy") {
        shopper.read(&mut events).await.unwrap();
    }
    tokens.send("</think>Welcome!".to_owned()).unwrap();
    while !shopper.transcript().contains("Welcome!") {
        shopper.read(&mut events).await.unwrap();
    }
    assert!(!shopper.transcript().contains("stingy"), "{}", shopper.transcript());
    drop(tokens);
    while shopper.read(&mut events).await.is_some() {}
    shopper.say("thanks").await;
    assert!(!format!("{} {:?}", shopper.transcript(), app.model.requests()).contains("stingy"));
}

#[tokio::test]
async fn the_model_rests_for_as_long_as_its_provider_asks() {
    let app = TestApp::with_model().await;
    app.model.will([Says::Refusal(429, "Rate limit reached. Please try again in 4m10s.")]);
    let mut shopper = app.shopper();
    for _ in 0..2 {
        shopper.say("mug").await;
    }
    assert_guided_mode_found_the_mug(&shopper);
    assert_eq!(app.model.requests().len(), 1);
}

#[tokio::test]
async fn requests_that_are_refused_for_what_they_hold_do_not_rest_the_model() {
    let app = TestApp::with_model().await;
    let refusals = (0..4).map(|_| Says::Refusal(400, "The prompt was filtered."));
    app.model.will([Says::Text("Hello.")].into_iter().chain(refusals).chain([Says::Text("Still here.")]));
    for _ in 0..5 {
        app.shopper().say("mug").await;
    }
    let mut shopper = app.shopper();
    shopper.say("hello").await;
    assert!(shopper.transcript().contains("Still here."), "{}", shopper.transcript());
}
