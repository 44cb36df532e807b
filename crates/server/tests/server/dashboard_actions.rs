//! The AI Actions page.

use std::sync::{Arc, Mutex};

use axum::Router;
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use webnav_protocol::Tone;

use crate::support::{Merchant, MockShop, SITE, Shown, TestApp, serve};

const SECRET: &str = "Bearer a-secret-for-the-shop";

/// Sends the page's form as a browser would after these edits. A name that starts with `+` or `-` ticks or
/// unticks the checkbox with that value.
async fn submit(merchant: &mut Merchant, page: &Shown, intent: &str, edits: &[(&str, &str)]) -> Shown {
    let mut fields = vec![("intent", intent)];
    for tag in page.html.split("<input ").skip(1).map(|rest| rest.split_once('>').unwrap().0) {
        let attribute = |name| tag.split_once(&format!(" {name}=\"")).unwrap().1.split_once('"').unwrap().0;
        let is_box = tag.contains("\"checkbox\"") || tag.contains("\"radio\"");
        if !is_box || tag.ends_with(" checked") {
            fields.push((attribute("name"), attribute("value")));
        }
    }
    for &(name, value) in edits {
        match name.split_at(1) {
            ("+", name) => fields.push((name, value)),
            ("-", name) => fields.retain(|field| *field != (name, value)),
            _ => fields.insert(0, (name, value)),
        }
    }
    merchant.post("/actions", &fields).await
}

async fn change(merchant: &mut Merchant, intent: &str, edits: &[(&str, &str)]) -> Shown {
    let page = merchant.get("/actions").await;
    submit(merchant, &page, intent, edits).await
}

async fn last_authorization(app: &TestApp) -> Option<String> {
    app.shopper().call("query_order", json!({ "order_id": "SO-1" })).await;
    app.shop.calls("query_order").last().unwrap().header("authorization").map(str::to_owned)
}

#[tokio::test]
async fn a_header_is_kept_through_a_test_and_a_refusal_but_never_shown_or_used_before_it_is_saved() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let header = [("header_name", " Authorization: "), ("header_value", SECRET)];
    let tested = change(&mut merchant, "test", &header).await;
    tested.says("Connected to mock").says("destructiveHint: true").says("Not saved yet").lacks("a-secret");
    assert_eq!(last_authorization(&app).await, None);

    let refused = submit(&mut merchant, &tested, "save", &[("token_header", "AUTHORIZATION")]).await;
    refused.says("both an auth header and the user-token header").says("AUTHORIZATION\"").lacks("a-secret");
    submit(&mut merchant, &refused, "save", &[("token_header", "")]).await.says("5 tools").lacks("a-secret");
    assert_eq!(last_authorization(&app).await.as_deref(), Some(SECRET));
    assert!(!app.sql("SELECT settings || secrets FROM sites").await[0].contains("a-secret"));

    change(&mut merchant, "save", &[]).await;
    assert_eq!(last_authorization(&app).await.as_deref(), Some(SECRET));
    change(&mut merchant, "save", &[("+remove_header", "authorization")]).await;
    assert_eq!(last_authorization(&app).await, None);
}

#[tokio::test]
async fn neither_saved_nor_unsaved_headers_follow_the_endpoint_to_another_host() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let other = serve(Router::new().fallback(async move |headers: HeaderMap| {
        log.lock().unwrap().push(format!("{headers:?}"));
        StatusCode::UNAUTHORIZED
    }))
    .await;
    let app =
        TestApp::with(|app| app.set("WEBNAV_PRIVATE_ORIGINS", &format!("{},{other}", app.shop.origin))).await;
    let mut merchant = app.merchant().await;
    change(&mut merchant, "save", &[("header_name", "Authorization"), ("header_value", SECRET)]).await;
    let unsaved = change(&mut merchant, "add", &[("header_name", "X-Key"), ("header_value", SECRET)]).await;

    let tested = submit(&mut merchant, &unsaved, "test", &[("endpoint", &other)]).await;
    tested.says("MCP_HTTP_401").says("host has changed");
    assert_eq!(last_authorization(&app).await.as_deref(), Some(SECRET));
    let own = [("endpoint", other.as_str()), ("header_name", "X-Own"), ("header_value", "typed-for-it")];
    submit(&mut merchant, &unsaved, "save", &own).await.says("Saved.").says("MCP_HTTP_401");

    let heard = heard.lock().unwrap().join("\n");
    assert!(heard.contains("typed-for-it") && !heard.contains("a-secret"), "{heard}");
}

#[tokio::test]
async fn test_connection_meets_the_outbound_guard() {
    let app = TestApp::with(|app| _ = app.env.remove("WEBNAV_PRIVATE_ORIGINS")).await;
    let mut merchant = app.merchant().await;
    change(&mut merchant, "test", &[]).await.says("No connection").says("WEBNAV_PRIVATE_ORIGINS");
    change(&mut merchant, "test", &[("endpoint", "my shop")])
        .await
        .says("not a web address")
        .says("\"my shop\"");
}

#[tokio::test]
async fn choices_about_tools_apply_to_the_next_call() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let asks_first = async |tool| {
        let mut shopper = app.shopper();
        shopper.call(tool, json!({ "order_id": "SO-1" })).await;
        shopper.cards().iter().any(|card| card.tone == Tone::Confirm)
    };
    app.shop.offer(json!({ "name": "get_points", "description": "<script>alert(1)</script>" }));
    let tested = change(&mut merchant, "test", &[]).await;
    tested.says("1 new tool").says("&lt;script&gt;alert").lacks("<script>");
    submit(&mut merchant, &tested, "save", &[]).await.says("5 tools").lacks("new tool");
    assert!(!asks_first("get_points").await && app.shop.calls("get_points").is_empty());

    let edits =
        [("+enabled", "get_points"), ("+confirm", "query_order"), ("confirm_more", "Query-Logistics, later")];
    change(&mut merchant, "save", &edits).await.says("Query-Logistics\nlater</textarea>");
    for tool in ["get_points", "query_order", "query_logistics"] {
        assert!(asks_first(tool).await, "{tool}");
    }

    let edits = [("-confirm", "get_points"), ("-confirm", "query_order"), ("+unannotated", "create_refund")];
    change(&mut merchant, "save", &edits).await;
    for tool in ["get_points", "query_order"] {
        assert!(!asks_first(tool).await && app.shop.calls(tool).len() == 1, "{tool}");
    }
    assert!(asks_first("create_refund").await);

    change(&mut merchant, "save", &[("mode", "off")]).await.says("AI Actions are off");
    assert!(!asks_first("query_order").await && app.shop.calls("query_order").len() == 1);
}

async fn is_on(app: &TestApp, tool: &str) -> bool {
    let settings: Value = serde_json::from_str(&app.run(&["site", "set", SITE]).await).unwrap();
    settings["actions"]["tools"][tool]["enabled"] == true
}

#[tokio::test]
async fn a_tool_that_is_off_stays_off_when_the_endpoint_moves() {
    let moved = MockShop::start().await;
    moved.offer(json!({ "name": "list_customers" }));
    let both = |app: &mut TestApp| {
        app.set("WEBNAV_PRIVATE_ORIGINS", &format!("{},{}", app.shop.origin, moved.origin))
    };
    let app = TestApp::with(both).await;
    let mut merchant = app.merchant().await;
    let edits = [("-enabled", "create_refund"), ("endpoint", &moved.endpoint())];
    change(&mut merchant, "save", &edits).await.says("4 tools").says("1 new tool");
    assert!(!is_on(&app, "create_refund").await && !is_on(&app, "list_customers").await);

    app.change_settings(json!({ "actions": { "endpoint": app.shop.endpoint() } })).await;
    app.shopper().call("query_order", json!({ "order_id": "SO-1" })).await;
    assert_eq!(app.shop.calls("query_order").len(), 1);
    assert!(!is_on(&app, "create_refund").await);
}

#[tokio::test]
async fn an_older_tab_saves_nothing_until_it_has_shown_the_current_switches() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let older = merchant.get("/actions").await;
    change(&mut merchant, "save", &[("-enabled", "create_refund")]).await;
    let header = [("header_name", "Authorization"), ("header_value", SECRET)];
    let refused = submit(&mut merchant, &older, "save", &header).await;
    refused.says("changed since you opened this page");
    assert!(!is_on(&app, "create_refund").await);

    submit(&mut merchant, &refused, "save", &[]).await.says("4 tools");
    assert_eq!(last_authorization(&app).await.as_deref(), Some(SECRET));
}

#[tokio::test]
async fn the_overview_asks_once_for_a_look_at_tools_that_an_earlier_release_switched_on() {
    let app = TestApp::with(|app| app.shop.offer(json!({ "name": "list_customers" }))).await;
    let mut merchant = app.merchant().await;
    merchant.get("/overview").await.lacks("any visitor can call");
    app.sql(r#"UPDATE sites SET version = version + 1, settings = REPLACE(settings, ',"tools_reviewed":true', '')"#).await;
    merchant.get("/overview").await.says("any visitor can call list_customers.");
    change(&mut merchant, "save", &[]).await.says("6 tools");
    merchant.get("/overview").await.lacks("any visitor can call");
}

#[tokio::test]
async fn every_failure_names_a_fix_after_a_test_and_after_saving() {
    let unauthorized = async |body: String| {
        let id = serde_json::from_str::<Value>(&body).unwrap_or_default()["id"].take();
        axum::Json(
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32001, "message": "Unauthorized" } }),
        )
    };
    let dropped = async || {
        let hang_up = futures_util::stream::iter([Err::<String, _>(std::io::Error::other("hang up"))]);
        axum::body::Body::from_stream(hang_up)
    };
    let shop = Router::new()
        .route("/slow", axum::routing::any(std::future::pending::<()>))
        .route("/dropped", axum::routing::any(dropped))
        .route("/unauthorized", axum::routing::any(unauthorized))
        .route("/odd", axum::routing::any(async || StatusCode::IM_A_TEAPOT));
    let origin = serve(shop).await;
    let mut app = TestApp::with(|app| crate::support::writes::allow_origin(app, &origin)).await;
    crate::support::writes::wait_one_second_for_reads(&mut app).await;
    let mut merchant = app.merchant().await;
    for (path, fix) in [
        ("/slow", "raise WEBNAV_MCP_TIMEOUT."),
        ("/dropped", "no proxy cuts the connection."),
        ("/unauthorized", "add the auth header"),
        ("/odd", "for why it refused."),
    ] {
        for intent in ["test", "save"] {
            change(&mut merchant, intent, &[("endpoint", &format!("{origin}{path}"))]).await.says(fix);
        }
    }
}
