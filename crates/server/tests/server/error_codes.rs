//! Each error reaches shopper, model and call log under one code.

use axum::Json;
use axum::response::IntoResponse;
use serde_json::json;

use crate::support::writes::*;
use crate::support::{ShopReply, TestApp, eventually};

const READ: &str = "query_order";

async fn check_read(app: &TestApp, code: &str) {
    let mut shopper = app.shopper();
    shopper.call(READ, json!({ "order_id": "SO-1" })).await;
    assert_eq!(shopper.last_card().fields[0].value, code);
    assert_eq!(logged(app, READ).await.pop().unwrap(), format!("failed {code}"));
    assert!(model_is_told(app, &shopper).await.contains(&format!(r#"{{"ok":false,"error_code":"{code}""#)));
}

async fn check_write(app: &TestApp, code: &str) {
    let (mut shopper, confirm) = refund_card(app).await;
    shopper.send(confirm).await.unwrap();
    assert_eq!((badges(&shopper), &*shopper.last_card().fields[0].value), (vec!["Not completed"], code));
    assert_eq!(logged(app, REFUND).await.pop().unwrap(), format!("failed {code}"));
    assert!(model_is_told(app, &shopper).await.contains(&format!(r#"{{"ok":false,"error_code":"{code}""#)));
}

#[tokio::test]
async fn a_clear_refusal_of_a_read_or_a_write_is_a_failure_under_its_code() {
    let app = TestApp::with_model().await;
    let thrown = |text: &str| json!({ "isError": true, "content": [{ "type": "text", "text": text }] });
    let rpc_error = async |_| {
        let error = json!({ "jsonrpc": "2.0", "id": null, "error": { "code": -32602, "message": "bad id" } });
        ShopReply::Http(Json(error).into_response())
    };
    let codes = ["MCP_HTTP_403", "MCP_RPC_ERROR", "MCP_TOOL_ERROR", "TOO_LATE", "NOT_FOUND"];
    for code in codes {
        for tool in [READ, REFUND] {
            match code {
                "MCP_HTTP_403" => answer_status(&app.shop, tool, 403),
                "MCP_RPC_ERROR" => app.shop.on(tool, rpc_error),
                "MCP_TOOL_ERROR" => app.shop.answer(tool, thrown("no such order")),
                "TOO_LATE" => app.shop.answer(tool, thrown(r#"{"ok":false,"error_code":"TOO_LATE"}"#)),
                _ => app.shop.answer(tool, json!({ "ok": false, "data": { "error_code": code } })),
            }
        }
        check_read(&app, code).await;
        // A write whose tool throws may have acted first, so its outcome is unknown.
        if code != "MCP_TOOL_ERROR" {
            check_write(&app, code).await;
        }
    }
    assert_eq!((app.shop.calls(READ).len(), app.shop.calls(REFUND).len()), (codes.len(), codes.len() - 1));
}

#[tokio::test]
async fn a_read_that_is_never_answered_times_out() {
    let mut app = TestApp::with_model().await;
    wait_one_second_for_reads(&mut app).await;
    let _held = hold(&app.shop, READ, json!({}));
    check_read(&app, "MCP_TIMEOUT").await;
}

#[tokio::test]
async fn a_shop_that_takes_no_connection_is_unreachable_and_its_write_did_not_run() {
    let (_socket, origin) = closed_port();
    let app = TestApp::with(|app| {
        app.use_model();
        allow_origin(app, &origin);
    })
    .await;
    // As if the shop had gone down after its tools were listed.
    let from = &app.shop.origin;
    app.sql(&format!(
        "UPDATE sites SET settings = REPLACE(settings, '{from}', '{origin}'), version = version + 1"
    ))
    .await;
    check_read(&app, "MCP_UNREACHABLE").await;
    check_write(&app, "MCP_UNREACHABLE").await;
}

#[tokio::test]
async fn a_catalogue_refresh_that_keeps_failing_does_not_fill_the_call_log() {
    let app = TestApp::new().await;
    answer_status(&app.shop, "list_products", 503);
    let mut shopper = app.shopper();
    eventually("the refresh has been tried three times", async || {
        shopper.say("mug").await;
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        app.shop.calls("list_products").len() >= 3
    })
    .await;
    let mut rows = logged(&app, "list_products").await;
    // The hour may have changed.
    assert!(rows.len() <= 2, "{rows:?}");
    rows.dedup();
    assert_eq!(rows, ["failed MCP_HTTP_503"]);
}
