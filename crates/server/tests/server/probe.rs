//! `webnav probe`, and the guard as the commands meet it. Every address is the test's own, on loopback.

use std::io::ErrorKind;

use axum::Router;
use axum::response::{Html, Redirect};
use axum::routing::post;
use http::StatusCode;
use serde_json::{Value, json};

use crate::support::writes::*;
use crate::support::{SITE, TestApp, self_signed, serve};

async fn probe(app: &TestApp, arguments: &[&str]) -> Value {
    let output = app.try_run(&[&["probe", "--json"], arguments].concat()).await;
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(report["ok"], output.status.success(), "{report}");
    report
}

async fn with_self_signed_certificate() -> String {
    let (acceptor, _) = self_signed();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("https://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((connection, _)) = listener.accept().await {
            let _ = acceptor.accept(connection).await;
        }
    });
    origin
}

/// Accepts nothing, so any connection made to it stays to be found.
struct Tripwire(std::net::TcpListener);

impl Tripwire {
    fn new() -> (Self, u16) {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        (Self(listener), port)
    }

    fn assert_untouched(&self) {
        assert_eq!(self.0.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    }
}

#[tokio::test]
async fn each_usual_mistake_is_named_with_its_fix() {
    let (behind_redirect, port) = Tripwire::new();
    let target = format!("http://127.0.0.1:{port}/mcp/");
    let redirect = Redirect::temporary(&target);
    let mistakes = Router::new()
        .route("/moved", post(async || redirect))
        .route("/locked", post(async || StatusCode::UNAUTHORIZED))
        .route("/page", post(async || Html("<!doctype html><title>Shop</title>")));
    let (origin, tls, (_socket, closed)) =
        (serve(mistakes).await, with_self_signed_certificate().await, closed_port());
    let app = TestApp::with(|app| allow_origin(app, &format!("{origin},{tls},{closed}"))).await;
    for (url, code, cause, fix) in [
        (format!("{origin}/wrong"), "MCP_HTTP_404", "HTTP 404", "Check the path"),
        (format!("{origin}/moved"), "MCP_HTTP_307", "HTTP 307", &target),
        (format!("{origin}/locked"), "MCP_HTTP_401", "HTTP 401", "Add the auth header"),
        (format!("{origin}/page"), "MCP_RPC_ERROR", "an HTML page", "Enter the MCP endpoint"),
        (format!("{tls}/mcp"), "MCP_UNREACHABLE", "certificate is not valid", "SSL_CERT_FILE"),
        (format!("{closed}/mcp"), "MCP_UNREACHABLE", "No connection", "Check the port"),
        (target.clone(), "MCP_UNREACHABLE", "a loopback address", "WEBNAV_PRIVATE_ORIGINS"),
        (
            target.replace("http", "https"),
            "MCP_UNREACHABLE",
            "only public addresses",
            "WEBNAV_PRIVATE_ORIGINS",
        ),
    ] {
        let report = probe(&app, &[&url]).await;
        let says = |member: &str, words| report[member].as_str().unwrap().contains(words);
        assert!(report["error_code"] == code && says("cause", cause) && says("fix", fix), "{url}: {report}");
        let printed = String::from_utf8(app.try_run(&["probe", &url]).await.stdout).unwrap();
        assert!([code, cause, fix].iter().all(|words| printed.contains(words)), "{printed}");
    }
    behind_redirect.assert_untouched();
}

#[tokio::test]
async fn no_spelling_of_loopback_is_reached_by_probe_site_add_or_a_shopper() {
    let (private, port) = Tripwire::new();
    let app = TestApp::new().await;
    for (number, host) in
        ["127.0.0.1", "127.1", "2130706433", "0x7f000001", "[::ffff:127.0.0.1]"].iter().enumerate()
    {
        let (site, endpoint) =
            (format!("https://shop-{number}.example"), format!("https://{host}:{port}/mcp"));
        assert!(probe(&app, &[&endpoint]).await["cause"].as_str().unwrap().contains("only public addresses"));
        let added = app.try_run(&["site", "add", &site, "--mcp", &endpoint]).await;
        assert!(String::from_utf8_lossy(&added.stderr).contains("MCP_UNREACHABLE"), "{added:?}");
        let mut shopper = app.shopper();
        shopper.request.site = site;
        shopper.say("mug").await;
        assert!(shopper.transcript().contains("MCP_UNREACHABLE"));
    }
    private.assert_untouched();
}

#[tokio::test]
async fn a_private_shop_needs_its_origin_listed_or_the_guard_off_and_no_proxy_is_used() {
    let (proxy, port) = Tripwire::new();
    let mut app = TestApp::new().await;
    for name in ["HTTP_PROXY", "http_proxy", "ALL_PROXY"] {
        app.set(name, &format!("http://127.0.0.1:{port}"));
    }
    let endpoint = app.shop.endpoint();
    assert_eq!(probe(&app, &[&endpoint]).await["ok"], true);
    app.env.remove("WEBNAV_PRIVATE_ORIGINS");
    assert_eq!(probe(&app, &[&endpoint]).await["ok"], false);
    app.set("ACTIONS_ALLOW_INSECURE", "1");
    assert_eq!(probe(&app, &[&endpoint]).await["ok"], true);
    proxy.assert_untouched();
}

#[tokio::test]
async fn probe_says_why_each_tool_does_or_does_not_need_confirmation() {
    let app = TestApp::new().await;
    let reads = json!({ "readOnlyHint": true });
    let tools = [
        (json!({ "name": "cancelBooking", "annotations": reads }), true, "its name starts with"),
        (
            json!({ "name": "wipe", "annotations": { "readOnlyHint": true, "destructiveHint": true } }),
            true,
            "destructiveHint",
        ),
        (json!({ "name": "update_address" }), true, "it lacks readOnlyHint"),
        (json!({ "name": "payment_methods", "annotations": reads }), false, "it has readOnlyHint: true"),
    ];
    tools.iter().for_each(|(tool, ..)| app.shop.offer(tool.clone()));
    let (report, printed) =
        (probe(&app, &[&app.shop.endpoint()]).await, app.run(&["probe", &app.shop.endpoint()]).await);
    assert_eq!(
        (&report["protocol_version"], &report["version_mismatch"]),
        (&json!("2024-11-05"), &json!(false))
    );
    for ((tool, confirm, reason), listed) in tools.iter().zip(&report["tools"].as_array().unwrap()[5..]) {
        assert_eq!((&listed["name"], &listed["confirm"]), (&tool["name"], &json!(confirm)));
        assert_eq!(listed["annotations"]["readOnlyHint"], tool["annotations"]["readOnlyHint"]);
        assert!(listed["reason"].as_str().unwrap().contains(reason) && printed.contains(reason), "{listed}");
    }
}

#[tokio::test]
async fn an_unknown_protocol_version_is_only_a_warning() {
    let result =
        json!({ "protocolVersion": "2099-01-01", "capabilities": {}, "tools": [{ "name": "hello" }] });
    let reply = axum::Json(json!({ "jsonrpc": "2.0", "id": "1", "result": result }));
    let origin = serve(Router::new().route("/", post(async || reply))).await;
    let app = TestApp::with(|app| allow_origin(app, &origin)).await;
    assert_eq!(probe(&app, &[&origin]).await["version_mismatch"], true);
    let printed = app.run(&["probe", &origin]).await;
    assert!(printed.contains("versionMismatch") && printed.contains("hello"));
}

#[tokio::test]
async fn probe_runs_a_write_only_with_yes_and_says_when_its_outcome_is_unknown() {
    let app = TestApp::new().await;
    let call = [&app.shop.endpoint(), "--call", REFUND, "--args", r#"{"order_id":"SO-1"}"#, "--yes"];
    let unconfirmed = app.try_run(&[&["probe"], &call[..5]].concat()).await;
    assert!(
        !unconfirmed.status.success() && String::from_utf8_lossy(&unconfirmed.stderr).contains("add --yes")
    );
    assert!(app.shop.calls(REFUND).is_empty());
    assert_eq!(probe(&app, &call).await["result"]["data"]["refund_id"], "RF-1");
    answer_status(&app.shop, REFUND, 500);
    assert_eq!(probe(&app, &call).await["result"]["outcome"], "unknown");
    assert_eq!(idempotency_keys(&app.shop).len(), 2);
}

#[tokio::test]
async fn the_confirm_list_gives_a_read_a_card() {
    let app = TestApp::new().await;
    app.run(&["site", "set", SITE, r#"{"actions":{"mcpConfirmTools":["query_order"]}}"#]).await;
    let mut shopper = app.shopper();
    shopper.call("query_order", json!({ "order_id": "SO-1" })).await;
    assert!(app.shop.calls("query_order").is_empty());
    shopper.press("Confirm").await;
    assert_eq!(app.shop.calls("query_order").len(), 1);
}
