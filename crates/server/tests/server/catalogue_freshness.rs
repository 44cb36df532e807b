//! A search never quotes an old price, and never blames the shopper's words for an outage.

use serde_json::json;

use crate::support::writes::answer_status;
use crate::support::{Shopper, TestApp};

async fn searching(app: &TestApp, text: &str) -> Shopper {
    let mut shopper = app.shopper();
    shopper.say(text).await;
    shopper
}

/// Its copy of the catalogue is many periods old by the time of the next message.
async fn after_a_quiet_spell() -> TestApp {
    let app = TestApp::with(|app| app.set("WEBNAV_MCP_REFRESH", "0.000001")).await;
    assert_eq!(searching(&app, "mug").await.last_card().products[0].price, "$12.10");
    app
}

#[tokio::test]
async fn the_first_search_after_a_quiet_spell_waits_for_todays_price() {
    let app = after_a_quiet_spell().await;
    let mug = json!({ "sku": "MUG-1", "name": "Enamel mug", "price": "15.00", "currency": "USD" });
    app.shop.answer("list_products", json!({ "products": [mug] }));
    assert_eq!(searching(&app, "mug").await.last_card().products[0].price, "$15.00");
}

#[tokio::test]
async fn an_old_copy_that_cannot_be_refreshed_shows_no_prices_and_says_why() {
    let app = after_a_quiet_spell().await;
    answer_status(&app.shop, "list_products", 503);
    let shown = searching(&app, "mug").await.transcript();
    assert!(
        shown.contains("cannot be reached") && shown.contains("Enamel mug") && !shown.contains('$'),
        "{shown}"
    );
}

#[tokio::test]
async fn a_catalogue_that_fails_is_called_unreachable_and_not_empty() {
    let app = TestApp::with(|app| answer_status(&app.shop, "list_products", 503)).await;
    let shown = searching(&app, "mug").await.transcript();
    assert!(
        shown.contains("cannot be reached just now (MCP_HTTP_503)") && !shown.contains("nothing"),
        "{shown}"
    );
    assert!(app.rows("unanswered").await.is_empty());
}
