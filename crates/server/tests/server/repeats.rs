//! After an unknown outcome, who is warned and whose repeat carries the first attempt's key.

use serde_json::{Value, json};

use crate::support::writes::*;
use crate::support::{Shopper, TestApp};

const ORDER: &str = "create_order";
const BROWSER: &str = "the-random-id-of-one-browser";
const OTHER_BROWSER: &str = "the-random-id-of-another-browser";

fn visitor(app: &TestApp, token: &str, user: &str, browser: &str) -> Shopper {
    let mut shopper = app.shopper();
    shopper.sign_in(token, user);
    shopper.request.browser = browser.to_owned();
    shopper
}

fn basket() -> Value {
    json!({ "items": [{ "sku": "MUG-1", "quantity": 2 }, { "sku": "TEA-2", "quantity": 1 }], "address": "1 Quay Lane" })
}

/// Confirms an order. Returns whether its card warned, and the key that the shop got.
async fn order(app: &TestApp, shopper: &mut Shopper, arguments: Value) -> (bool, String) {
    shopper.call(ORDER, arguments).await;
    let was_warned = is_warned(shopper);
    shopper.press("Confirm").await;
    (was_warned, app.shop.calls(ORDER).pop().unwrap().header("idempotency-key").unwrap().to_owned())
}

async fn shop_that_gives_no_answer() -> TestApp {
    let app = TestApp::new().await;
    answer_status(&app.shop, ORDER, 500);
    app
}

#[tokio::test]
async fn the_warning_and_the_key_outlive_the_conversation_for_its_own_shopper_only() {
    let app = shop_that_gives_no_answer().await;
    let (guest, ann) = (("", "", BROWSER), (TOKEN, "ann", BROWSER));
    for (first, second, is_same) in [
        (ann, (TOKEN, "ann", ""), true),
        (ann, ("a-refreshed-token", "ann", BROWSER), true),
        (guest, guest, true),
        (guest, ann, true),
        (guest, ("", "", OTHER_BROWSER), false),
        (("", "", ""), ("", "", ""), false),
        (ann, ("the-token-of-bo", "bo", BROWSER), false),
        (ann, guest, false),
        (ann, ("", "ann", OTHER_BROWSER), false),
    ] {
        app.sql("DELETE FROM doubts").await;
        let mut shopper = visitor(&app, first.0, first.1, first.2);
        let (_, first_key) = order(&app, &mut shopper, basket()).await;
        shopper.post("/v1/forget", &shopper.request).await.unwrap();
        let (was_warned, key) = order(&app, &mut visitor(&app, second.0, second.1, second.2), basket()).await;
        assert_eq!((was_warned, key == first_key), (is_same, is_same), "{first:?} then {second:?}");
    }
}

#[tokio::test]
async fn another_site_knows_nothing_of_the_doubt() {
    let app = shop_that_gives_no_answer().await;
    app.run(&["site", "add", "https://other.example", "--mcp", &app.shop.endpoint()]).await;
    let (_, first_key) = order(&app, &mut visitor(&app, TOKEN, "ann", BROWSER), basket()).await;
    let mut elsewhere = visitor(&app, TOKEN, "ann", BROWSER);
    elsewhere.request.site = "https://other.example".to_owned();
    let (was_warned, key) = order(&app, &mut elsewhere, basket()).await;
    assert!(!was_warned && key != first_key);
}

#[tokio::test]
async fn a_user_id_alone_brings_the_key_but_shows_nothing_and_takes_no_warning_away() {
    let app = shop_that_gives_no_answer().await;
    let mut ann = visitor(&app, TOKEN, "ann", BROWSER);
    let (_, first_key) = order(&app, &mut ann, basket()).await;
    for answer in [json!({ "ok": false }), json!({ "ok": true })] {
        app.shop.answer(ORDER, answer);
        let mut claimant = visitor(&app, "another-token", "ann", OTHER_BROWSER);
        let mut stranger = visitor(&app, "a-third-token", "bo", "");
        assert_eq!(order(&app, &mut claimant, basket()).await.1, first_key);
        order(&app, &mut stranger, basket()).await;
        assert_eq!(claimant.transcript(), stranger.transcript());
    }
    assert_eq!(order(&app, &mut visitor(&app, TOKEN, "ann", ""), basket()).await, (true, first_key));
}

#[tokio::test]
async fn reordered_items_and_a_models_added_names_are_the_same_write_until_it_succeeds() {
    let app = shop_that_gives_no_answer().await;
    let (_, first_key) = order(&app, &mut visitor(&app, "", "", BROWSER), basket()).await;
    app.shop.answer(ORDER, json!({ "ok": true }));
    let items = json!([{ "sku": "tea-2", "quantity": 1, "name": "Tea" }, { "quantity": 2, "sku": "MUG-1" }]);
    let reworded = json!({ "address": "1 quay lane", "items": items });
    let repeat = order(&app, &mut visitor(&app, "", "", BROWSER), reworded).await;
    assert_eq!(repeat, (true, first_key.clone()));
    let (was_warned, key) = order(&app, &mut visitor(&app, "", "", BROWSER), basket()).await;
    assert!(!was_warned && key != first_key);
}

#[tokio::test]
async fn only_hashes_are_kept_past_deletion_and_only_for_a_day() {
    let mut app = shop_that_gives_no_answer().await;
    let mut shopper = visitor(&app, TOKEN, "the-user-ann", BROWSER);
    order(&app, &mut shopper, basket()).await;
    shopper.post("/v1/forget", &shopper.request).await.unwrap();
    let stored = app.everything_stored().await.concat();
    for text in [TOKEN, "the-user-ann", BROWSER, "Quay", "MUG-1"] {
        assert!(!stored.contains(text), "{text}");
    }
    assert_eq!(app.rows("doubts").await.len(), 3);
    app.sql("UPDATE doubts SET expires_at = expires_at - 25 * 3600000").await;
    app.kill().await;
    app.start().await;
    crate::support::eventually("the sweep has run", async || app.rows("doubts").await.is_empty()).await;
}

#[tokio::test]
async fn a_day_later_the_same_write_is_a_new_one_unless_it_comes_from_the_first_ones_card() {
    let app = shop_that_gives_no_answer().await;
    for returns_to_card in [false, true] {
        let mut shopper = visitor(&app, TOKEN, "ann", BROWSER);
        let (_, first_key) = order(&app, &mut shopper, basket()).await;
        for table in ["confirmations", "doubts"] {
            app.sql(&format!("UPDATE {table} SET expires_at = expires_at - 25 * 3600000")).await;
        }
        if returns_to_card {
            shopper.press("Review again").await;
        }
        let (was_warned, key) = order(&app, &mut shopper, basket()).await;
        assert_eq!((was_warned, key == first_key), (returns_to_card, returns_to_card));
    }
}
