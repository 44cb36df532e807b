//! The limits that are on by default, and the origins that may chat at all.

use serde_json::json;
use webnav_protocol::code;

use crate::support::{SITE, TestApp, http};

/// Far above any limit, so that what refills during a slow run does not matter.
const MANY: usize = 400;

async fn limited(trusted_proxies: &str) -> TestApp {
    TestApp::with(|app| {
        app.env.remove("WEBNAV_RATE_LIMITS");
        app.set("WEBNAV_TRUSTED_PROXIES", trusted_proxies);
    })
    .await
}

/// The status of a new shopper's first message.
async fn first_message(app: &TestApp, site: &str, header: (&str, &str)) -> u16 {
    let request = http().post(format!("{}/v1/chat", app.url)).header(header.0, header.1);
    let response = request.body(json!({ "site": site, "text": "hi" }).to_string()).send().await.unwrap();
    let status = response.status().as_u16();
    response.bytes().await.unwrap();
    status
}

#[tokio::test]
async fn a_shopper_who_floods_is_told_to_wait_and_others_are_not() {
    let app = limited("").await;
    let (mut shopper, mut sent) = (app.shopper(), 0);
    let refusal = loop {
        match shopper.send(shopper.message("hi")).await {
            Ok(()) if sent < MANY => sent += 1,
            ended => break ended.unwrap_err(),
        }
    };
    assert!(sent >= 20 && refusal.code == code::RATE_LIMITED && refusal.message.contains("wait"));
    shopper.resume().await;
    app.shopper().say("hi").await;
}

#[tokio::test]
async fn new_conversations_from_one_ipv6_network_share_a_limit() {
    let app = limited("127.0.0.1").await;
    let from = async |address: &str| first_message(&app, SITE, ("x-forwarded-for", address)).await;
    let mut sent = 0;
    while sent < MANY && from(&format!("2001:db8::{sent}")).await != 429 {
        sent += 1;
    }
    assert!((60..MANY).contains(&sent), "{sent}");
    assert_eq!(from("2001:db8:1::1").await, 200);
    assert!(!app.log().contains("set WEBNAV_TRUSTED_PROXIES"));
}

#[tokio::test]
async fn shoppers_behind_an_untrusted_proxy_are_not_throttled_as_one_and_the_log_says_what_to_set() {
    let app = limited("").await;
    for _ in 0..120 {
        assert_eq!(first_message(&app, SITE, ("x-forwarded-for", "192.0.2.1")).await, 200);
    }
    assert_eq!(app.log().matches("set WEBNAV_TRUSTED_PROXIES").count(), 1);
}

#[tokio::test]
async fn only_a_registered_origin_reaches_the_model() {
    let app = TestApp::with_model().await;
    let other = "https://other.example";
    for (site, origin) in [(other, other), (SITE, other)] {
        assert_eq!(first_message(&app, site, ("origin", origin)).await, 403, "{site} from {origin}");
    }
    assert!(app.model.requests().is_empty());
    assert_eq!(first_message(&app, SITE, ("origin", SITE)).await, 200);
    assert_eq!(app.model.requests().len(), 1);
}

#[tokio::test]
async fn the_agents_in_guests_pages_share_one_limit_that_leaves_signed_in_shoppers_alone() {
    let app = limited("").await;
    let client = http();
    let is_limited = async |token: Option<&str>| {
        let body = json!({ "site": SITE, "tool": "query_order", "token": token }).to_string();
        let response = client.post(format!("{}/v1/agent/call", app.url)).body(body).send().await.unwrap();
        response.text().await.unwrap().contains(code::RATE_LIMITED)
    };
    let mut sent = 0;
    while !futures_util::future::join_all([None; 20].map(&is_limited)).await.contains(&true) {
        sent += 20;
        assert!(sent < 10 * MANY, "guests' agents were never limited");
    }
    assert!(sent >= 600 && !is_limited(Some("token-1")).await);
}
