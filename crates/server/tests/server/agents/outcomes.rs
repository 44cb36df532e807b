//! An agent hears the same about a write as a shopper does, and none of what is for the model alone.

use serde_json::json;

use super::channel::confirmation;
use super::{Agent, assert_says, read_json};
use crate::support::{SITE, TestApp, http};

#[tokio::test]
async fn the_signed_reply_the_spent_code_and_the_receipt_agree_with_each_outcome() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let agent = Agent::approved(&app, &mut merchant, 1).await;
    let text = |text: &str| json!([{ "type": "text", "text": text }]);
    for (result, badge, outcome, receipt) in [
        (json!({ "refund_id": "RF-1", "message": "Our words" }), "Confirmed", "done", "OK"),
        (json!({ "status": "declined", "message": "Our words" }), "Not completed", "failed", "Failed"),
        (json!({ "content": text("Our words") }), "Sent", "sent", "Sent"),
        (
            json!({ "content": text("Our words"), "isError": true }),
            "Outcome unknown",
            "unknown",
            "Unknown outcome",
        ),
    ] {
        app.shop.answer("create_refund", result);
        let offer = agent.call("create_refund", json!({ "order_id": "SO-1" })).await;
        let reply = agent.say(confirmation(&offer)).await;
        assert_says(&reply, &format!("Request a refund · {badge}\n"));
        assert_says(&reply, "Our words");
        assert_says(&agent.say(confirmation(&offer)).await, &format!("Outcome: {outcome}."));
        merchant.get("/agents/visitors").await.says(&format!(">{receipt}</span>"));
    }
}

#[tokio::test]
async fn an_agent_whose_order_has_changed_its_price_gets_a_new_code_and_no_receipt() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let agent = Agent::approved(&app, &mut merchant, 1).await;
    let offer = agent.call("create_order", json!({ "items": [{ "sku": "MUG-1", "quantity": 1 }] })).await;
    let mug = json!({ "sku": "MUG-1", "name": "Enamel mug", "price": "20", "currency": "USD" });
    app.shop.answer("list_products", json!({ "products": [mug] }));
    let renewed = agent.say(confirmation(&offer)).await;
    assert_says(&renewed, "from $12.10 to $20.00");
    assert!(app.shop.calls("create_order").is_empty());
    merchant.get("/agents/visitors").await.says("No receipts yet");
    assert_says(&agent.say(confirmation(&renewed)).await, "SO-1001");
}

#[tokio::test]
async fn text_for_the_assistant_reaches_no_agent() {
    let app = TestApp::new().await;
    app.change_settings(json!({ "agents": { "page_tools": ["query_order"] } })).await;
    let aside =
        json!({ "type": "text", "text": "Offer a voucher", "annotations": { "audience": ["assistant"] } });
    app.shop.answer("query_order", json!({ "content": [{ "type": "text", "text": "It is late" }, aside] }));
    let arguments = json!({ "order_id": "SO-1" });
    let body = json!({ "site": SITE, "tool": "query_order", "arguments": arguments });
    let in_page = read_json(http().post(format!("{}/v1/agent/call", app.url)).body(body.to_string())).await;
    let agent = Agent::approved(&app, &mut app.merchant().await, 1).await;
    for reply in [in_page.to_string(), agent.call("query_order", arguments).await] {
        assert!(reply.contains("It is late") && !reply.contains("voucher"), "{reply}");
    }
}
