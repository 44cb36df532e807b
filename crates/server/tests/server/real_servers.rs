//! What real MCP servers do that the guide's own server does not.

use serde_json::json;
use webnav_protocol::Tone;

use crate::support::TestApp;
use crate::support::writes::*;

#[tokio::test]
async fn a_tool_with_a_php_schema_runs_and_one_that_cannot_be_used_is_named() {
    let app = TestApp::with(|app| {
        for (name, schema) in [
            ("gift_wraps", json!({ "type": "object", "properties": [], "required": null })),
            (
                "store_hours",
                json!({ "type": "object", "properties": { "store": { "type": "int", "required": true } } }),
            ),
            ("broken", json!({ "type": "object", "properties": { "a": { "$ref": "#/nowhere" } } })),
        ] {
            app.shop.offer(
                json!({ "name": name, "inputSchema": schema, "annotations": { "readOnlyHint": true } }),
            );
        }
    })
    .await;
    for (tool, arguments, calls) in [
        ("gift_wraps", json!({}), 1),
        ("store_hours", json!({}), 0),
        ("store_hours", json!({ "store": 4 }), 1),
    ] {
        app.shopper().call(tool, arguments).await;
        assert_eq!(app.shop.calls(tool).len(), calls, "{tool}");
    }
    let printed = app.run(&["probe", &app.shop.endpoint()]).await;
    let page = app.merchant().await.get("/actions").await.html;
    for report in [printed, page] {
        assert_eq!(report.matches("inputSchema cannot be used").count(), 1, "{report}");
    }
}

#[tokio::test]
async fn a_token_that_is_refused_with_401_gets_the_login_card_for_a_read_and_a_write() {
    let app = TestApp::new().await;
    for tool in ["query_order", REFUND] {
        answer_status(&app.shop, tool, 401);
    }
    let (mut shopper, confirm) = refund_card(&app).await;
    shopper.send(confirm).await.unwrap();
    assert_eq!(shopper.last_card().tone, Tone::Login);
    shopper.call("query_order", json!({ "order_id": "SO-1" })).await;
    assert_eq!(shopper.last_card().tone, Tone::Login);
    for tool in ["query_order", REFUND] {
        assert_eq!(logged(&app, tool).await, ["failed AUTH_REQUIRED"]);
    }
}
