//! What typed text finds without a model.

use serde_json::json;

use crate::support::{Shopper, TestApp, eventually};

async fn shop_with_help() -> TestApp {
    let app = TestApp::new().await;
    let products = [
        json!({ "sku": "MUG-1", "name": "Enamel mug", "price": "12.10" }),
        json!({ "sku": "TOTE-2040", "name": "Market tote", "price": "40", "desc": "A shopping bag in one size." }),
        json!({ "sku": "PB-7", "name": "行動電源", "price": "25" }),
    ];
    app.shop.answer("list_products", json!({ "ok": true, "data": { "products": products } }));
    app.add_help("/shipping", "# Shipping\n\n## How long does shipping take?\n\nTwo days.").await;
    app.add_help("/returns", "# Refunds\n\nTry it first.\n\n## Sending back\n\nA refund takes a week.").await;
    app.add_help("/sizes", "# Size guide\n\nMeasure your chest.").await;
    app
}

async fn asking(app: &TestApp, text: &str) -> Shopper {
    let mut shopper = app.shopper();
    shopper.say(text).await;
    shopper
}

/// The names of the products and the labels of the buttons.
fn offered(shopper: &Shopper) -> Vec<&str> {
    let cards = shopper.cards().into_iter();
    let names = cards.flat_map(|card| {
        card.products
            .iter()
            .map(|product| &*product.name)
            .chain(card.buttons.iter().map(|button| &*button.label))
    });
    names.collect()
}

#[tokio::test]
async fn each_phrasing_is_offered_what_it_asks_for_and_no_more() {
    let app = shop_with_help().await;
    for (text, expected) in [
        ("how long does shipping take", &["Shipping"][..]),
        ("what size should I get?", &["Size guide"]),
        ("enaml mug", &["Enamel mug"]),
        ("ｔｏｔｅ－２０４０", &["Market tote"]),
        ("有行动电源吗", &["行動電源"]),
        ("order two enamel mugs and one tote", &["Enamel mug", "Market tote"]),
        ("do you have mugs, and how long is shipping?", &["Enamel mug", "Shipping"]),
        ("I want to return my mug", &["Request a refund"]),
        ("where is my order SO12345", &["Track a parcel", "Check an order"]),
        ("我的訂單SO12345到哪裡了", &["Track a parcel", "Check an order"]),
        ("SO12345", &["Check an order", "Track a parcel", "Request a refund"]),
        ("What do you sell?", &["Browse products"]),
        ("checkout", &["Place an order"]),
    ] {
        assert_eq!(offered(&asking(&app, text).await), expected, "{text}");
    }
    assert_eq!(app.sql("SELECT question FROM unanswered").await, [""; 0]);
    assert_eq!(app.sql("SELECT DISTINCT tool FROM calls WHERE tool LIKE '%order'").await, [""; 0]);
}

#[tokio::test]
async fn an_answer_quotes_a_passage_and_links_its_page() {
    let shopper = asking(&shop_with_help().await, "I want a refund").await;
    let transcript = shopper.transcript();
    assert!(
        transcript.contains("A refund takes a week.") && !transcript.contains("Try it first"),
        "{transcript}"
    );
    assert_eq!(shopper.cards()[0].buttons[0].url, "/returns");
    assert_eq!(shopper.last_card().buttons[0].label, "Request a refund");
}

#[tokio::test]
async fn a_typed_order_id_fills_in_the_form() {
    let app = TestApp::new().await;
    let mut shopper = asking(&app, "I want my money back for #SO-20260613, it leaks").await;
    shopper.press("Request a refund").await;
    assert_eq!(shopper.last_card().inputs[0].value, "SO-20260613");
}

#[tokio::test]
async fn questions_without_an_answer_are_recorded_and_greetings_are_not() {
    let app = shop_with_help().await;
    for text in ["Hi there!", "thank you", "你好", "السلام عليكم", "👍"] {
        assert!(asking(&app, text).await.transcript().contains("Type a few words"), "{text}");
    }
    assert!(asking(&app, "do you sell bicycles?").await.transcript().contains("I found nothing"));
    let near = asking(&app, "purple mug").await;
    assert!(near.transcript().contains("no exact match"));
    assert_eq!(offered(&near), ["Enamel mug"]);
    let recorded = app.sql("SELECT question FROM unanswered ORDER BY question").await;
    assert_eq!(recorded, ["do you sell bicycles?", "purple mug"]);
}

#[tokio::test]
async fn the_index_outlives_a_failed_refresh_and_follows_the_next() {
    let app = TestApp::with(|app| app.set("WEBNAV_MCP_REFRESH", "0.05")).await;
    let finds = async |text| !offered(&asking(&app, text).await).is_empty();
    assert!(finds("mug").await);
    app.shop.answer("list_products", json!({ "ok": false, "error_code": "DOWN" }));
    let before = app.shop.calls("list_products").len();
    // Refreshes run one at a time, so by the second the first has failed.
    eventually("two refreshes are tried", async || {
        assert!(finds("mug").await);
        app.shop.calls("list_products").len() >= before + 2
    })
    .await;
    let products = [json!({ "sku": "K-1", "name": "Kettle", "price": "30" })];
    app.shop.answer("list_products", json!({ "ok": true, "data": { "products": products } }));
    eventually("the new product is found", async || finds("kettle").await).await;
    assert!(!finds("mug").await);
}

#[tokio::test]
async fn a_shops_own_tool_is_found_by_its_description_and_its_bare_answer_gets_its_title() {
    let tool = json!({ "name": "get_slots", "description": "Book a repair.", "annotations": { "readOnlyHint": true } });
    let app = TestApp::with(|app| app.shop.offer(tool)).await;
    let mut shopper = asking(&app, "can I book a repair?").await;
    assert_eq!(offered(&shopper), ["Get slots"]);
    shopper.press("Get slots").await;
    assert_eq!((&*shopper.last_card().title, &*shopper.last_card().fields[0].value), ("Get slots", "Yes"));
}
