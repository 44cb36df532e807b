//! What tests of writes share: a refund to confirm, and what shop, call log and model hold afterwards.

use axum::response::IntoResponse;
use http::StatusCode;
use serde_json::{Value, json};
use tokio::sync::watch;
use webnav_protocol::ChatRequest;

use super::{MockShop, ShopReply, Shopper, TestApp, eventually};

pub const REFUND: &str = "create_refund";
pub const TOKEN: &str = "token-of-the-first-shopper";
pub const CAUTION: &str = "An earlier request like this one may have gone through";

pub fn is_warned(shopper: &Shopper) -> bool {
    shopper.last_card().cautions.iter().any(|caution| caution.starts_with(CAUTION))
}

pub fn refunded() -> Value {
    json!({ "ok": true, "data": { "refund_id": "RF-1", "order_id": "SO-1" } })
}

/// The shop records each call, and answers once this is dropped.
pub fn hold(shop: &MockShop, tool: &str, result: Value) -> watch::Sender<()> {
    let (held, released) = watch::channel(());
    shop.on(tool, move |_| {
        let (mut released, result) = (released.clone(), result.clone());
        async move {
            let _ = released.changed().await;
            ShopReply::Result(result)
        }
    });
    held
}

pub fn answer_status(shop: &MockShop, tool: &str, status: u16) {
    let status = StatusCode::from_u16(status).unwrap();
    shop.on(tool, move |_| std::future::ready(ShopReply::Http(status.into_response())));
}

pub async fn received(shop: &MockShop, tool: &str, count: usize) {
    eventually("the shop has the call", async || shop.calls(tool).len() >= count).await;
}

pub fn idempotency_keys(shop: &MockShop) -> Vec<String> {
    shop.calls(REFUND).iter().map(|call| call.header("idempotency-key").unwrap().to_owned()).collect()
}

pub async fn ask_for_refund(shopper: &mut Shopper, order_id: &str) -> ChatRequest {
    shopper.call(REFUND, json!({ "order_id": order_id })).await;
    shopper.button("Confirm", &[])
}

/// A signed-in shopper in front of a refund's card, and the request that confirms it.
pub async fn refund_card(app: &TestApp) -> (Shopper, ChatRequest) {
    let mut shopper = app.shopper();
    shopper.sign_in(TOKEN, "1");
    let confirm = ask_for_refund(&mut shopper, "SO-1").await;
    (shopper, confirm)
}

/// What each settled confirmation of a refund or an order says of itself.
pub fn badges(shopper: &Shopper) -> Vec<&str> {
    let cards = shopper
        .cards()
        .into_iter()
        .filter(|card| ["Request a refund", "Place an order"].contains(&&*card.title));
    cards.map(|card| card.badge.as_str()).filter(|badge| !badge.is_empty()).collect()
}

/// The outcome and error code of each row that the call log has for `tool`.
pub async fn logged(app: &TestApp, tool: &str) -> Vec<String> {
    app.sql(&format!(
        "SELECT TRIM(outcome || ' ' || error_code) FROM calls WHERE tool = '{tool}' ORDER BY at"
    ))
    .await
}

/// The messages that the model reads when the shopper next writes.
pub async fn model_is_told(app: &TestApp, shopper: &Shopper) -> String {
    shopper.clone().say("What happened?").await;
    let request = app.model.requests().pop().unwrap();
    let messages = request["messages"].as_array().unwrap().iter().skip(1);
    messages.filter_map(|message| message["content"].as_str()).collect::<Vec<_>>().join("\n")
}

/// Shopper, model and call log all have the one refund as done.
pub async fn assert_done(app: &TestApp, shopper: &Shopper) {
    assert_eq!(badges(shopper).last(), Some(&"Confirmed"), "{}", shopper.transcript());
    assert_eq!(shopper.entries.values().filter(|entry| entry.completed.is_some()).count(), 1);
    assert_eq!(logged(app, REFUND).await.iter().filter(|row| *row == "ok").count(), 1);
    let told = model_is_told(app, shopper).await;
    let [event] = &told.lines().filter(|line| line.contains("The shopper confirmed")).collect::<Vec<_>>()[..]
    else {
        panic!("not one confirmation in {told}");
    };
    assert!(event.contains(r#"Result: {"ok":true"#), "{event}");
}

/// Shopper, model and call log all have the last refund as unknown, and none as failed.
pub async fn assert_unknown(app: &TestApp, shopper: &Shopper, code: &str) {
    let (shown, told) = (shopper.transcript(), model_is_told(app, shopper).await);
    assert_eq!(badges(shopper), ["Outcome unknown"], "{shown}");
    assert!(shown.contains("may have gone through") && shown.contains(code), "{shown}");
    assert!(told.contains(&format!(r#"{{"outcome":"unknown","error_code":"{code}""#)), "{told}");
    for denial in ["failed", "did not work", "nothing has changed", r#""ok":false"#] {
        assert!(!shown.contains(denial) && !told.contains(denial), "{denial} in {told}");
    }
    assert_eq!(logged(app, REFUND).await.pop().unwrap(), format!("unknown {code}"));
}

/// Lets the guard through to one more of the test's own servers.
pub fn allow_origin(app: &mut TestApp, origin: &str) {
    let origins = format!("{},{origin}", app.env["WEBNAV_PRIVATE_ORIGINS"]);
    app.set("WEBNAV_PRIVATE_ORIGINS", &origins);
}

/// Set after the tools have been listed, so that a busy machine cannot fail the set-up.
pub async fn wait_one_second_for_reads(app: &mut TestApp) {
    app.kill().await;
    app.set("WEBNAV_MCP_TIMEOUT", "1");
    app.start().await;
}

/// An address of the test's own that refuses connections for as long as the socket is kept.
pub fn closed_port() -> (tokio::net::TcpSocket, String) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let origin = format!("http://{}", socket.local_addr().unwrap());
    (socket, origin)
}
