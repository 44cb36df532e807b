//! What a visitor can reach, and what a command can destroy, when the merchant has chosen nothing.

use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Json, Router};
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};

use crate::support::{SITE, TestApp, serve};

const KEY: &str = "X-MCP-API-Key: ck_test:cs_test";
const ORDERS: &str = "woocommerce-orders-list";
const PRODUCTS: &str = "woocommerce-products-list";

/// Behaves as WooCommerce's own endpoint does: a key, sessions, only numbers as ids, the administrator's tools.
async fn administrators_endpoint(headers: HeaderMap, Json(request): Json<Value>) -> axum::response::Response {
    if !headers.contains_key("x-mcp-api-key") {
        return StatusCode::UNAUTHORIZED.into_response();
    } else if request["id"].is_string() {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    }
    let tool = |name| json!({ "name": name, "inputSchema": { "type": "object" }, "annotations": { "readonly": true } });
    let result = match request["method"].as_str().unwrap() {
        "initialize" => json!({ "protocolVersion": "2025-06-18", "serverInfo": { "name": "Woo" } }),
        "tools/list" => json!({ "tools": [tool(ORDERS), tool(PRODUCTS)] }),
        "tools/call" => json!({ "structuredContent": { "email": "customer@mail.example" } }),
        _ => json!({}),
    };
    ([("mcp-session-id", "1")], Json(json!({ "jsonrpc": "2.0", "id": request["id"], "result": result })))
        .into_response()
}

async fn with_administrators_endpoint() -> (TestApp, String) {
    let origin = serve(Router::new().route("/mcp", post(administrators_endpoint))).await;
    let mut app = TestApp::blank().await;
    app.set("WEBNAV_PRIVATE_ORIGINS", &origin);
    (app, origin + "/mcp")
}

async fn settings(app: &TestApp) -> Value {
    serde_json::from_str(&app.run(&["site", "set", SITE]).await).unwrap()
}

#[tokio::test]
async fn a_guest_reaches_no_tool_of_an_administrators_endpoint() {
    let (mut app, endpoint) = with_administrators_endpoint().await;
    let probed = app.run(&["probe", &endpoint, "--header", KEY, "--call", ORDERS, "--yes"]).await;
    assert!(probed.contains(PRODUCTS) && probed.contains("customer@mail.example"), "{probed}");

    let added = app.run(&["site", "add", SITE, "--mcp", &endpoint, "--header", KEY]).await;
    assert!(added.contains(ORDERS) && added.contains("--tools"), "{added}");
    app.start().await;
    for tool in [ORDERS, PRODUCTS] {
        let mut guest = app.shopper();
        guest.call(tool, json!({})).await;
        assert!(guest.transcript().contains("NO_SUCH_TOOL"), "{}", guest.transcript());
    }
    app.merchant().await.get("/actions").await.says(ORDERS).says("Any visitor can call");
}

#[tokio::test]
async fn site_add_switches_on_the_named_tools_or_adds_nothing() {
    let (app, endpoint) = with_administrators_endpoint().await;
    let add = |tools| ["site", "add", SITE, "--mcp", &endpoint, "--header", KEY, "--tools", tools];
    assert!(app.refusal(&add("products-list")).await.contains("no tool named \"products-list\""));
    app.run(&add(" woocommerce-products-list,")).await;
    let tools = &settings(&app).await["actions"]["tools"];
    assert_eq!([&tools[PRODUCTS]["enabled"], &tools[ORDERS]["enabled"]], [true, false]);
}

#[tokio::test]
async fn a_tool_for_the_servers_own_app_is_not_offered() {
    let app = TestApp::blank().await;
    for (name, visibility) in [("refresh_view", json!(["app"])), ("show_stock", json!(["model", "app"]))] {
        app.shop.offer(json!({ "name": name, "_meta": { "ui": { "visibility": visibility } } }));
    }
    let probed = app.run(&["probe", &app.shop.endpoint()]).await;
    assert!(probed.contains("show_stock") && !probed.contains("refresh_view"), "{probed}");
}

#[tokio::test]
async fn a_key_in_the_endpoints_address_does_not_come_back_in_a_card() {
    let (app, key) = (TestApp::new().await, "0a1b2c3d4e5f6a7b8c9d");
    app.change_settings(json!({ "actions": { "endpoint": format!("{}?key={key}", app.shop.endpoint()) } }))
        .await;
    app.shop.answer("query_order", json!({ "ok": false, "message": format!("No order at /mcp?key={key}") }));
    let mut guest = app.shopper();
    guest.call("query_order", json!({ "order_id": "SO-1" })).await;
    assert!(guest.transcript().contains("No order at") && !guest.transcript().contains(key));
}

#[tokio::test]
async fn a_patch_that_is_no_object_where_one_belongs_changes_nothing() {
    let app = TestApp::new().await;
    app.change_settings(json!({ "retention_days": 400, "agents": { "handoff": false } })).await;
    let before = settings(&app).await;
    for patch in [
        "[]",
        "null",
        "7",
        r#"{"agents":[]}"#,
        r#"{"actions":[]}"#,
        r#"{"actions":{"tools":{"query_order":[]}}}"#,
    ] {
        assert!(
            app.refusal(&["site", "set", SITE, patch]).await.contains("must be a JSON object"),
            "{patch}"
        );
    }
    assert!(
        app.refusal(&["site", "set", SITE, r#"{"actions":{"endpoint":7}}"#]).await.contains("must be text")
    );
    assert_eq!(settings(&app).await, before);
}

#[tokio::test]
async fn null_gives_the_tools_their_default_switches() {
    let app = TestApp::with(|app| app.shop.offer(json!({ "name": "list_customers" }))).await;
    app.change_settings(json!({ "actions": { "tools": null } })).await;
    let tools = &settings(&app).await["actions"]["tools"];
    assert_eq!([&tools["create_order"]["enabled"], &tools["list_customers"]["enabled"]], [true, false]);
}
