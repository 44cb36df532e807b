//! What the model gets along with a message: the results of searches, and the tools that bear on it.

use serde_json::{Value, json};

use crate::support::{Says, TestApp};

fn offered(request: &Value) -> Vec<&str> {
    request["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["function"]["name"].as_str().unwrap())
        .collect()
}

fn calls(tool: &'static str, arguments: Value) -> Says {
    Says::Calls(vec![(tool, arguments)])
}

#[tokio::test]
async fn a_question_about_a_product_or_a_policy_takes_one_request() {
    let app = TestApp::with_model().await;
    app.add_help("/shipping", "# Shipping\n\n## How long does delivery take?\n\nTwo days.").await;
    app.model.will([Says::Text("We sell no mugs."), Says::Text("Not long.")]);
    let mut shopper = app.shopper();
    shopper.say("enamel mug").await;
    assert_eq!(shopper.last_card().products[0].name, "Enamel mug");
    shopper.say("How long does delivery take?").await;
    assert_eq!(shopper.last_card().buttons[0].url, "/shipping");
    assert!(!shopper.transcript().contains("Two days"), "the model's words take the place of the passage");

    let requests = app.model.requests();
    assert_eq!(requests.len(), 2);
    for (request, found) in requests.iter().zip(["sku MUG-1", "Two days."]) {
        let last = request["messages"].as_array().unwrap().last().unwrap();
        assert!(last["role"] == "tool" && last["content"].as_str().unwrap().contains(found), "{last}");
    }
}

#[tokio::test]
async fn products_that_the_model_searches_for_again_are_shown_once() {
    let app = TestApp::with_model().await;
    app.model.will([calls("search_products", json!({ "query": "mug" }))]);
    let mut shopper = app.shopper();
    shopper.say("enamel mug").await;
    assert_eq!(shopper.cards().len(), 1, "{}", shopper.transcript());
}

#[tokio::test]
async fn a_model_that_picks_the_wrong_tool_still_leaves_the_right_button_or_passage() {
    let app = TestApp::with_model().await;
    app.add_help("/shipping", "# Shipping\n\n## How long does delivery take?\n\nTwo days.").await;
    for (says, has_button) in [
        (Says::Text("It is lost."), true),
        (calls("ask_for_person", json!({})), true),
        (calls("query_logistics", json!({ "parcel": 1 })), true),
        (calls("query_logistics", json!({ "order_id": "SO-1234" })), false),
    ] {
        app.model.will([says]);
        let mut shopper = app.shopper();
        shopper.say("track order SO-1234").await;
        let is_offered =
            shopper.last_card().buttons.iter().any(|button| button.action.contains("query_logistics"));
        assert_eq!(is_offered, has_button, "{}", shopper.transcript());
    }
    app.model.will([calls("ask_for_person", json!({}))]);
    let mut shopper = app.shopper();
    shopper.say("How long does delivery take?").await;
    assert!(shopper.transcript().contains("Two days."), "{}", shopper.transcript());
}

#[tokio::test]
async fn a_site_with_200_tools_offers_the_standard_ones_and_those_that_bear_on_the_conversation() {
    let app = TestApp::with(|app| {
        app.use_model();
        let tool = |name: &str, about: &str| json!({ "name": name, "description": about, "annotations": { "readOnlyHint": true } });
        for number in 0..198 {
            app.shop.offer(tool(&format!("report_{number}"), "Compiles a warehouse report."));
        }
        app.shop.offer(tool("loyalty_points", "The shopper's balance of points."));
        app.shop.offer(tool("gift_wrap_options", "The papers and ribbons."));
        app.shop.offer(json!({ "name": "create_order", "description": "Listed last." }));
    })
    .await;
    let mut shopper = app.shopper();
    shopper.say("hello").await;
    shopper.say("how many loyalty points do I have?").await;
    shopper.say("thanks").await;
    app.model.will([calls("find_tools", json!({ "query": "gift wrapping" }))]);
    shopper.say("可以包裝嗎").await;
    for _ in 0..3 {
        shopper.say("a warehouse report").await;
    }

    let requests = app.model.requests();
    let [greeting, points, thanks, _, found, ..] = &requests.iter().map(offered).collect::<Vec<_>>()[..]
    else {
        panic!("too few requests")
    };
    assert_eq!(greeting.len(), 8, "four standard tools and four of Webnav's own: {greeting:?}");
    assert!(points.contains(&"loyalty_points") && !points.contains(&"gift_wrap_options"), "{points:?}");
    assert_eq!(thanks, points, "the list stays as it is, so that the cache still hits");
    assert!(found.contains(&"gift_wrap_options") && found.contains(&"loyalty_points"), "{found:?}");
    for tools in requests.iter().map(offered) {
        assert!(tools.contains(&"create_order") && tools.len() <= 28, "{tools:?}");
    }
}
