//! What typed text finds without a model.

use serde_json::json;

use crate::support::{SITE, Shopper, TestApp, eventually};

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
        (
            "order two enamel mugs and one tote",
            &["Enamel mug", "Market tote", "Add to basket: 2 × Enamel mug, 1 × Market tote"],
        ),
        ("do you have mugs, and how long is shipping?", &["Enamel mug", "Shipping"]),
        ("I want to return my mug", &["Refunds", "Request a refund"]),
        ("where is my order SO12345", &["Track a parcel", "Check an order"]),
        ("我的訂單SO12345到哪裡了", &["Track a parcel", "Check an order"]),
        ("SO12345", &["Check an order", "Track a parcel", "Request a refund"]),
        ("What do you sell?", &["Browse products"]),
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
async fn a_typed_email_address_fills_in_the_form() {
    let inputs = json!({ "order_id": { "type": "string" }, "billing_email": { "type": "string" } });
    let schema = json!({ "type": "object", "properties": inputs });
    let tool =
        json!({ "name": "query_order", "inputSchema": schema, "annotations": { "readOnlyHint": true } });
    let app = TestApp::with(|app| app.shop.offer(tool)).await;
    let mut shopper = asking(&app, "status of order 10482 please, Jo@example.com").await;
    shopper.press("Check an order").await;
    let values: Vec<_> = shopper.last_card().inputs.iter().map(|input| &*input.value).collect();
    assert_eq!(values, ["10482", "jo@example.com"]);
}

#[tokio::test]
async fn products_asked_for_by_number_are_one_press_from_the_basket() {
    let app = shop_with_help().await;
    let mut shopper = asking(&app, "I want to order 3 mugs and 2 totes").await;
    let press = shopper.button("Add to basket: 3 × Enamel mug, 2 × Market tote", &[]);
    shopper.send(press.clone()).await.unwrap();
    // A second press, as from another tab, adds nothing.
    shopper.send(press).await.unwrap();
    shopper.say("where is my basket").await;
    let lines: Vec<_> = shopper.last_card().lines.iter().map(|line| (&*line.name, line.quantity)).collect();
    assert_eq!(lines, [("Enamel mug", 3), ("Market tote", 2)]);
}

#[tokio::test]
async fn an_unclear_question_gets_headings_and_a_press_quotes_one() {
    let app = TestApp::new().await;
    let page = "# Care\n\n## Oiling boards\n\nUse oil monthly.\n\n## Oiling knives\n\nUse oil weekly.";
    app.add_help("/care", page).await;
    let mut shopper = asking(&app, "oiling").await;
    assert_eq!(offered(&shopper), ["Oiling boards", "Oiling knives"]);
    assert!(!shopper.transcript().contains("Use oil"));
    shopper.press("Oiling knives").await;
    assert!(shopper.transcript().contains("Use oil weekly.") && !shopper.transcript().contains("monthly"));
}

#[tokio::test]
async fn a_product_on_the_page_or_in_the_chat_can_be_pointed_at() {
    let app = TestApp::new().await;
    let products = [
        json!({ "sku": "M-1", "name": "Red mug", "price": "9", "url": "/p/red", "in_stock": false }),
        json!({ "sku": "M-2", "name": "Blue mug", "price": "8", "url": "/p/blue", "in_stock": true }),
    ];
    app.shop.answer("list_products", json!({ "ok": true, "data": { "products": products } }));
    let mut shopper = asking(&app, "mugs").await;
    shopper.say("the second one").await;
    shopper.say("is it in stock?").await;
    assert!(shopper.transcript().contains("Blue mug is in stock."), "{}", shopper.transcript());
    shopper.request.page = format!("{SITE}/p/red");
    shopper.say("is this in stock?").await;
    assert!(shopper.transcript().contains("Red mug is out of stock."), "{}", shopper.transcript());
}

#[tokio::test]
async fn questions_without_an_answer_are_recorded_and_greetings_are_not() {
    let app = shop_with_help().await;
    for text in ["Hi there!", "你好", "السلام عليكم", "👍"] {
        assert!(asking(&app, text).await.transcript().contains("Type a few words"), "{text}");
    }
    assert!(asking(&app, "thank you").await.transcript().contains("You are welcome"));
    let declined = asking(&app, "do you sell bicycles?").await;
    assert!(declined.transcript().contains("I found nothing"));
    assert_eq!(offered(&declined), ["Talk to a person"]);
    let near = asking(&app, "purple mug").await;
    assert!(near.transcript().contains("no exact match"));
    assert_eq!(offered(&near), ["Enamel mug"]);
    let recorded = app.sql("SELECT question FROM unanswered ORDER BY question").await;
    assert_eq!(recorded, ["do you sell bicycles?", "purple mug"]);
}

#[tokio::test]
async fn the_index_outlives_a_failed_refresh_and_follows_the_next() {
    let app = TestApp::with(|app| app.set("WEBNAV_MCP_REFRESH", "0.05")).await;
    let finds = async |text| asking(&app, text).await.cards().iter().any(|card| !card.products.is_empty());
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
