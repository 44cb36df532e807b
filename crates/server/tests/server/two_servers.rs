//! Servers that share a database need no sticky routing.

use serde_json::json;

use crate::support::TestApp;

#[tokio::test]
async fn a_confirmation_made_on_one_server_is_confirmed_on_the_other() {
    let first = TestApp::new().await;
    let second = first.second_server().await;
    let mut shopper = first.shopper();
    shopper.call("create_refund", json!({ "order_id": "SO-1" })).await;
    shopper.at(&second.url).press("Confirm").await;
    shopper.resume().await;
    assert!(shopper.transcript().contains("RF-1"), "{}", shopper.transcript());
    assert_eq!(first.shop.calls("create_refund").len(), 1);
}
