//! What a model is told, and what becomes of its calls.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::Barrier;

use crate::support::{Says, ShopReply, TestApp};

fn search(tool: &'static str, query: &str) -> Says {
    Says::Calls(vec![(tool, json!({ "query": query }))])
}

fn messages(request: &Value) -> &[Value] {
    request["messages"].as_array().unwrap()
}

fn results(request: &Value) -> Vec<&str> {
    let results = messages(request).iter().filter(|message| message["role"] == "tool");
    results.map(|message| message["content"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn the_model_knows_which_product_was_second_whoever_showed_it() {
    let app = TestApp::with_model().await;
    let (mut asked, mut browsed) = (app.shopper(), app.shopper());
    app.model.will([search("search_products", "")]);
    asked.say("what have you got?").await;
    browsed.send(browsed.action(r#"{"browse":{"from":0}}"#)).await.unwrap();
    for mut shopper in [asked, browsed] {
        assert_eq!(shopper.last_card().products[1].name, "Smoked tea");
        shopper.say("the second one, please").await;
        let told = app.model.requests().pop().unwrap()["messages"].to_string();
        assert!(told.contains("2. Smoked tea") && told.contains("TEA-2"), "{told}");
    }
}

#[tokio::test]
async fn each_request_extends_the_one_before_so_that_caches_hit() {
    let app = TestApp::with_model().await;
    app.change_settings(json!({ "instructions": "Call everyone captain." })).await;
    let order = json!({ "items": [{ "sku": "MUG-1", "quantity": 1 }] });
    app.model.will([
        search("search_products", "mug"),
        Says::Text("Here."),
        Says::Calls(vec![("create_order", order)]),
    ]);
    let mut shopper = app.shopper();
    shopper.say("mugs?").await;
    shopper.request.page = "https://shop.example/mug".to_owned();
    shopper.say("one of those").await;
    shopper.press("Confirm").await;
    assert_eq!(app.model.requests().len(), 3, "confirming calls no model");
    shopper.say("thanks").await;
    let mut other = app.shopper();
    other.request.lang = "ar".to_owned();
    other.say("مرحبا").await;

    let requests = app.model.requests();
    for pair in requests[..4].windows(2) {
        assert!(messages(&pair[1]).starts_with(messages(&pair[0])), "{pair:#?}");
    }
    assert!(requests[3].to_string().contains("SO-1001"));
    assert!(messages(&requests[0])[0].to_string().contains("Call everyone captain."));
    for request in &requests {
        assert_eq!(
            (&request["tools"], &messages(request)[0]),
            (&requests[0]["tools"], &messages(&requests[0])[0])
        );
    }
}

#[tokio::test]
async fn the_prompt_is_no_larger_with_50_000_products_than_with_50() {
    let mut sizes = Vec::new();
    for count in [50, 50_000] {
        let app = TestApp::with(|app| {
            app.use_model();
            app.set("WEBNAV_MCP_TIMEOUT", "300");
        })
        .await;
        let product = |number| json!({ "sku": format!("M{number:05}"), "name": "Mug", "price": "9" });
        let products: Vec<_> = (0..count).map(product).collect();
        app.shop.answer("list_products", json!({ "ok": true, "data": { "products": products } }));
        let last = format!("m{:05}", count - 1);
        let calls = [("search_products", json!({ "query": "mug" })), ("list_products", json!({}))];
        app.model.will([Says::Calls(calls.into()), search("search_products", &last)]);
        let mut shopper = app.shopper();
        shopper.say("mugs?").await;
        let request = app.model.requests().pop().unwrap();
        assert!(results(&request).last().unwrap().contains(&last.to_uppercase()));
        sizes.push(request.to_string().len());
    }
    assert_eq!(sizes[0], sizes[1]);
}

#[tokio::test]
async fn an_answer_links_its_sources_and_a_question_without_one_is_recorded() {
    let app = TestApp::with_model().await;
    app.add_help("/shipping", "# Shipping\n\nDelivery takes two days.").await;
    app.model.will([
        search("search_help", "delivery"),
        Says::Text("Two days."),
        search("search_help", "gift wrap"),
    ]);
    let mut shopper = app.shopper();
    shopper.say("when would it come?").await;
    assert!(results(&app.model.requests()[1])[0].contains("Delivery takes two days."));
    let source = &shopper.last_card().buttons[0];
    assert_eq!((&*source.label, &*source.url), ("Shipping", "/shipping"));

    shopper.say("can you wrap it?").await;
    assert!(results(&app.model.requests()[3])[1].contains("you do not know"));
    assert_eq!(shopper.cards().len(), 1);
    assert_eq!(app.sql("SELECT question FROM unanswered").await, ["can you wrap it?"]);
}

#[tokio::test]
async fn parallel_calls_run_together_and_are_shown_in_the_order_asked() {
    let app = TestApp::with_model().await;
    let both_arrived = Arc::new(Barrier::new(2));
    app.shop.on("query_order", move |call| {
        let both_arrived = both_arrived.clone();
        async move {
            both_arrived.wait().await;
            ShopReply::Result(json!({ "ok": true, "display": { "title": call.arguments["order_id"] } }))
        }
    });
    app.model.will([Says::Calls(["A-1", "B-2"].map(|id| ("query_order", json!({ "order_id": id }))).into())]);
    let mut shopper = app.shopper();
    shopper.say("both my orders").await;
    assert_eq!(shopper.cards().iter().map(|card| &*card.title).collect::<Vec<_>>(), ["A-1", "B-2"]);
    let request = &app.model.requests()[1];
    assert!(results(request)[0].contains("A-1") && results(request)[1].contains("B-2"));
}
