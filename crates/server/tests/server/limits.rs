//! Each stated limit, from both sides where that is cheap.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::response::IntoResponse;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use webnav_protocol::{ChatRequest, code};

use crate::support::writes::*;
use crate::support::{MockShop, Says, ShopReply, TestApp, http};

const READ: &str = "query_order";

async fn last_note(app: &TestApp) -> String {
    app.sql("SELECT notes FROM calls ORDER BY at").await.pop().unwrap()
}

#[tokio::test]
async fn a_request_past_a_limit_is_refused_with_the_limit_and_starts_nothing() {
    let app = TestApp::with_model().await;
    let mut shopper = app.shopper();
    let hello = shopper.message("hello");
    for (request, limit) in [
        (shopper.message(&"語".repeat(4001)), "4000 characters"),
        (shopper.message(&" ".repeat(128 * 1024)), "131072 bytes"),
        (ChatRequest { context: "x".repeat(4097), ..hello.clone() }, "4096 bytes"),
        (ChatRequest { token: "x".repeat(8193), ..hello.clone() }, "8192 bytes"),
        (ChatRequest { token: "x\r\nX-Admin: 1".to_owned(), ..hello.clone() }, "one line"),
    ] {
        let refusal = shopper.send(request).await.unwrap_err();
        assert!(refusal.code == code::BAD_REQUEST && refusal.detail.contains(limit), "{refusal:?}");
    }
    assert!(app.sql("SELECT id FROM conversations").await.is_empty() && app.model.requests().is_empty());
    shopper.say(&"語".repeat(4000)).await;
    assert_eq!(app.model.requests().len(), 1);
}

#[tokio::test]
async fn arguments_past_32_kib_or_100_items_never_reach_the_shop() {
    let app = TestApp::new().await;
    let mut shopper = app.shopper();
    let frame = r#"{"order_id":""}"#.len();
    for bytes in [32 * 1024, 32 * 1024 + 1] {
        shopper.call(READ, json!({ "order_id": "7".repeat(bytes - frame) })).await;
    }
    assert_eq!(app.shop.calls(READ).len(), 1);
    assert_eq!(logged(&app, READ).await, ["ok", "refused INVALID_ARGUMENTS"]);
    for (count, title) in [(100, "Place an order"), (101, "Nothing was sent")] {
        shopper
            .call("create_order", json!({ "items": vec![json!({ "sku": "MUG-1", "quantity": 1 }); count] }))
            .await;
        assert_eq!(shopper.last_card().title, title);
    }
}

#[tokio::test]
async fn a_result_may_nest_64_levels_and_no_deeper() {
    let app = TestApp::new().await;
    let mut shopper = app.shopper();
    for levels in [64, 65] {
        // The message and its result are two of them.
        let data = (2..levels).fold(json!("deep"), |inner, _| json!([inner]));
        app.shop.answer(READ, json!({ "ok": true, "data": data }));
        shopper.call(READ, json!({ "order_id": "SO-1" })).await;
    }
    assert_eq!(logged(&app, READ).await, ["ok", "failed MCP_RPC_ERROR"]);
    assert!(last_note(&app).await.contains("64 levels") && shopper.transcript().contains("MCP_RPC_ERROR"));
}

#[tokio::test]
async fn an_endless_reply_is_cut_off_and_leaves_a_write_unknown() {
    let app = TestApp::with_model().await;
    app.shop.on(REFUND, async |_| {
        let endless = stream::repeat(Ok::<_, Infallible>(Bytes::from(vec![b' '; 1 << 20])));
        ShopReply::Http(Body::from_stream(endless).into_response())
    });
    let (mut shopper, confirm) = refund_card(&app).await;
    shopper.send(confirm).await.unwrap();
    assert!(last_note(&app).await.contains("64 MiB"));
    assert_unknown(&app, &shopper, "MCP_RPC_ERROR").await;
}

#[tokio::test]
async fn a_dribbling_reply_ends_at_the_time_limit() {
    let mut app = TestApp::new().await;
    wait_one_second_for_reads(&mut app).await;
    app.shop.on(READ, async |_| {
        let drip = async |()| {
            tokio::time::sleep(Duration::from_millis(50)).await;
            Ok::<_, Infallible>(" ")
        };
        ShopReply::Http(Body::from_stream(stream::repeat(()).then(drip)).into_response())
    });
    let mut shopper = app.shopper();
    shopper.call(READ, json!({ "order_id": "SO-1" })).await;
    assert!(shopper.transcript().contains("MCP_TIMEOUT"));
    assert_eq!(logged(&app, READ).await, ["failed MCP_TIMEOUT"]);
}

#[tokio::test]
async fn a_site_may_have_512_tools_and_no_more() {
    let offer = |app: &TestApp, number: usize| app.shop.offer(json!({ "name": format!("tool_{number}") }));
    let app = TestApp::with(|app| (5..512).for_each(|number| offer(app, number))).await;
    let mut shopper = app.shopper();
    shopper.call("tool_511", json!({})).await;
    shopper.press("Confirm").await;
    assert_eq!(app.shop.calls("tool_511").len(), 1);

    offer(&app, 512);
    let output = app.try_run(&["probe", &app.shop.endpoint()]).await;
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stdout).contains("more than 512 tools")
    );
}

#[tokio::test]
async fn a_turn_makes_twelve_calls_and_asks_the_model_six_times_at_most() {
    let app = TestApp::with_model().await;
    let five_calls = || Says::Calls((0..5).map(|id| (READ, json!({ "order_id": id.to_string() }))).collect());
    app.model.will(std::iter::repeat_with(five_calls).take(20));
    let mut shopper = app.shopper();
    shopper.say("check everything").await;
    assert_eq!((app.shop.calls(READ).len(), logged(&app, READ).await.len()), (12, 12));
    assert_eq!(app.model.requests().len(), 6);
    assert!(app.model.requests()[5].to_string().contains("Not run: a turn may make 12 calls."));
}

#[tokio::test]
async fn the_last_of_50_000_products_can_be_ordered() {
    let app = TestApp::with(|app| {
        app.use_model();
        app.set("WEBNAV_MCP_TIMEOUT", "120");
    })
    .await;
    let product = |number| json!({ "sku": format!("P-{number}"), "name": format!("Lantern {number}"), "price": "2.50" });
    let products: Vec<Value> = (1..=50_000).map(product).collect();
    let result = json!({ "ok": true, "data": { "currency": "EUR", "products": products } });
    app.shop.answer("list_products", json!({ "content": [{ "type": "text", "text": result.to_string() }] }));
    let mut shopper = app.shopper();
    shopper.send(shopper.action(r#"{"browse":{"from":49999}}"#)).await.unwrap();
    assert_eq!(shopper.last_card().products[0].name, "Lantern 50000");
    shopper.call("create_order", json!({ "items": [{ "sku": "P-50000", "quantity": 2 }] })).await;
    assert_eq!(shopper.last_card().total.as_ref().unwrap().value, "€5.00");
    shopper.press("Confirm").await;
    assert_eq!(app.shop.calls("create_order")[0].arguments["items"][0]["sku"], "P-50000");
    assert!(model_is_told(&app, &shopper).await.len() < 10_000);
}

#[tokio::test]
async fn another_site_finishes_an_order_while_a_slow_shop_holds_forty_calls() {
    let quick_shop = MockShop::start().await;
    let app = TestApp::with(|app| {
        allow_origin(app, &quick_shop.origin);
        app.set("WEBNAV_MCP_TIMEOUT", "600");
        app.set("TOKIO_WORKER_THREADS", "1");
    })
    .await;
    app.run(&["site", "add", "https://quick.example", "--mcp", &quick_shop.endpoint()]).await;
    let held = [READ, REFUND].map(|tool| hold(&app.shop, tool, refunded()));
    let read = json!({ "call": { "tool": READ, "arguments": { "order_id": "SO-1" } } }).to_string();
    let mut waiting = Vec::new();
    for _ in 0..20 {
        let mut shopper = app.shopper();
        shopper.post("/v1/chat", &shopper.action(&read)).await.unwrap();
        let confirm = ask_for_refund(&mut shopper, "SO-1").await;
        shopper.post("/v1/chat", &confirm).await.unwrap();
        waiting.push(shopper);
    }
    received(&app.shop, READ, 20).await;
    received(&app.shop, REFUND, 20).await;

    let mut shopper = app.shopper();
    shopper.request.site = "https://quick.example".to_owned();
    shopper.call("create_order", json!({ "items": [{ "sku": "MUG-1", "quantity": 1 }] })).await;
    shopper.press("Confirm").await;
    assert_eq!(badges(&shopper), ["Confirmed"]);
    assert_eq!(logged(&app, REFUND).await, ["sending"; 20]);
    assert!(logged(&app, READ).await.is_empty());
    drop(held);
    for mut shopper in waiting {
        shopper.resume().await;
        assert_eq!(badges(&shopper), ["Confirmed"]);
    }
}

#[tokio::test]
async fn stop_works_from_an_address_that_has_used_up_its_rate() {
    let app = TestApp::with(|app| {
        app.set("WEBNAV_RATE_LIMITS", "on");
        app.set("WEBNAV_TRUSTED_PROXIES", "127.0.0.1");
        app.set("WEBNAV_MCP_TIMEOUT", "600");
    })
    .await;
    let _held = hold(&app.shop, READ, json!({}));
    let (mut shopper, _) = refund_card(&app).await;
    let read = json!({ "call": { "tool": READ, "arguments": { "order_id": "SO-1" } } });
    shopper.post("/v1/chat", &shopper.action(&read.to_string())).await.unwrap();
    let client = http();
    let post = async |path: &str, request: &ChatRequest| {
        let post = client.post(format!("{}{path}", app.url)).header("x-forwarded-for", "198.51.100.7");
        post.body(serde_json::to_vec(request).unwrap()).send().await.unwrap().status()
    };
    let mut admitted = 0;
    while post("/v1/chat", &shopper.message("hurry")).await != 429 {
        admitted += 1;
        assert!(admitted < 1000, "the address is never limited");
    }
    assert!(admitted >= 60);
    // More than what a refused message can leave of the rate.
    for _ in 0..40 {
        assert_eq!(post("/v1/stop", &shopper.request).await, 200);
    }
    shopper.resume().await;
    assert!(shopper.transcript().contains("Stopped."));
}
