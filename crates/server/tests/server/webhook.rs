//! The webhook that announces requests.

use std::collections::{BTreeSet, VecDeque};
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::response::IntoResponse;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::{HeaderMap, StatusCode};
use rustls::crypto::ring::cipher_suite::TLS13_AES_128_GCM_SHA256;
use serde_json::{Value, json};

use crate::leads::send_lead;
use crate::person::waiting_shopper;
use crate::support::{SITE, TestApp, eventually, serve};

/// In place of a status: the receiver never answers.
const HANGS: u16 = 0;

/// Answers with the given statuses and then 200, always with a body that never ends.
struct Receiver {
    url: String,
    received: Arc<Mutex<Vec<(HeaderMap, String)>>>,
}

impl Receiver {
    async fn start(statuses: &[u16]) -> Self {
        let (received, statuses) = (Arc::<Mutex<Vec<_>>>::default(), VecDeque::from(statuses.to_vec()));
        let (noted, statuses) = (received.clone(), Arc::new(Mutex::new(statuses)));
        let answer = move |headers: HeaderMap, body: String| async move {
            noted.lock().unwrap().push((headers, body));
            let status = statuses.lock().unwrap().pop_front().unwrap_or(200);
            let Ok(status) = StatusCode::from_u16(status) else { return std::future::pending().await };
            let endless = Body::from_stream(futures_util::stream::pending::<Result<String, Infallible>>());
            (status, [("location", "/hook")], endless).into_response()
        };
        let origin = serve(axum::Router::new().route("/hook", axum::routing::post(answer))).await;
        Self { url: format!("{origin}/hook"), received }
    }

    async fn app(&self) -> TestApp {
        let allow = |app: &mut TestApp| {
            app.set("WEBNAV_PRIVATE_ORIGINS", &format!("{},{}", app.shop.origin, self.url))
        };
        let app = TestApp::with(allow).await;
        app.change_settings(json!({ "webhook_url": self.url })).await;
        app
    }

    fn all(&self) -> Vec<(HeaderMap, String)> {
        self.received.lock().unwrap().clone()
    }
}

async fn delivery_becomes(app: &TestApp, wanted: &str) {
    let query = "SELECT DISTINCT state || ' ' || CAST(attempts AS TEXT) || ' ' || cause FROM outbox";
    eventually(wanted, async || matches!(&app.sql(query).await[..], [all] if all.starts_with(wanted))).await;
}

/// Checks with ring's HMAC, which the server does not sign with.
fn is_signed(secret: &str, (headers, body): &(HeaderMap, String)) -> bool {
    let header = |name: &str| headers[name].to_str().unwrap();
    let key = STANDARD.decode(secret.strip_prefix("whsec_").unwrap()).unwrap();
    let signed = format!("{}.{}.{body}", header("webhook-id"), header("webhook-timestamp"));
    let sha256 = TLS13_AES_128_GCM_SHA256.tls13().unwrap().hkdf_provider;
    let tag = sha256.hmac_sign(&rustls::crypto::tls13::OkmBlock::new(&key), signed.as_bytes());
    let age = jiff::Timestamp::now().as_second() - header("webhook-timestamp").parse::<i64>().unwrap();
    header("webhook-signature") == format!("v1,{}", STANDARD.encode(tag)) && (0..300).contains(&age)
}

#[tokio::test]
async fn a_request_is_announced_with_a_signature_that_the_dashboards_secret_checks() {
    let receiver = Receiver::start(&[]).await;
    let app = receiver.app().await;
    let mut merchant = app.merchant().await;
    waiting_shopper(&app).await;
    delivery_becomes(&app, "delivered 1").await;
    let settings = merchant.get("/inbox/settings").await;
    let secret = settings.says("Delivered").between("<pre><code>", "<");
    assert!(is_signed(secret, &receiver.all()[0]));
    let event: Value = serde_json::from_str(&receiver.all()[0].1).unwrap();
    let data = &event["data"];
    assert_eq!(
        [&event["type"], &data["site"], &data["email"], &data["message"]],
        ["request.created", SITE, "ada@mail.example", "My kettle leaks"]
    );
    let url = data["url"].as_str().unwrap();
    merchant.get(&url[url.find("/admin").unwrap()..]).await.says("My kettle leaks");
    let key = STANDARD.decode(&secret["whsec_".len()..]).unwrap();
    let stored = app.sql("SELECT settings || secrets FROM sites").await.concat() + &app.log();
    assert!(!stored.contains(&secret["whsec_".len()..]) && !stored.contains(&json!(key).to_string()));

    let replaced = merchant.post("/inbox/settings", &[("step", "new_secret")]).await;
    merchant
        .post("/inbox/settings", &[("step", "test"), ("webhook_url", &receiver.url)])
        .await
        .says("test was delivered");
    let test = &receiver.all()[1];
    assert!(test.1.contains("request.test") && is_signed(replaced.between("<pre><code>", "<"), test));
    assert!(!is_signed(secret, test));
}

#[tokio::test]
async fn a_delivery_outlives_a_failure_and_a_kill_in_mid_attempt() {
    let receiver = Receiver::start(&[503, HANGS]).await;
    let mut app = receiver.app().await;
    send_lead(&app, json!({ "email": "ada@mail.example" })).await;
    eventually("the second attempt has left", async || receiver.all().len() == 2).await;
    app.kill().await;
    app.start().await;
    app.merchant().await.get("/inbox/settings").await.says("Retrying").says("HTTP 503");
    app.sql("UPDATE outbox SET due_at = due_at - 30000 WHERE due_at > 0").await;
    delivery_becomes(&app, "delivered 3").await;
    let sent: Vec<_> = receiver.all().into_iter().map(|(headers, _)| headers["webhook-id"].clone()).collect();
    assert_eq!(sent, [&sent[0]; 3]);
}

#[tokio::test]
async fn two_servers_deliver_each_request_once() {
    let receiver = Receiver::start(&[]).await;
    let first = receiver.app().await;
    let second = first.second_server().await;
    let leads =
        [&first, &second].repeat(25).into_iter().map(|app| send_lead(app, json!({ "message": "Hi" })));
    futures_util::future::join_all(leads).await;
    delivery_becomes(&first, "delivered 1").await;
    let ids: BTreeSet<_> =
        receiver.all().into_iter().map(|(headers, _)| headers["webhook-id"].clone()).collect();
    assert_eq!((ids.len(), receiver.all().len()), (50, 50));
}

#[tokio::test]
async fn a_redirect_is_a_failure_and_the_eleventh_is_the_last() {
    let receiver = Receiver::start(&[307; 3]).await;
    let app = receiver.app().await;
    send_lead(&app, json!({ "message": "Hi" })).await;
    delivery_becomes(&app, "pending 1 The server answered HTTP 307").await;
    app.sql("UPDATE outbox SET attempts = 10, due_at = 1").await;
    delivery_becomes(&app, "failed 11 The server answered HTTP 307").await;
    app.merchant().await.get("/inbox/settings").await.says("Given up").says("Redirects are not followed");
}

#[tokio::test]
async fn a_shoppers_deletion_takes_the_undelivered_webhook_with_it() {
    let receiver = Receiver::start(&[500; 5]).await;
    let app = receiver.app().await;
    let shopper = waiting_shopper(&app).await;
    delivery_becomes(&app, "pending 1 The server answered HTTP 500").await;
    shopper.post("/v1/forget", &shopper.request).await.unwrap();
    for table in ["outbox", "requests", "threads", "entries"] {
        assert!(app.sql(&format!("SELECT 'left' FROM {table}")).await.is_empty(), "{table}");
    }
    assert!(!app.log().contains("ada@") && !app.log().contains("kettle"));
}

#[tokio::test]
async fn the_guard_stands_before_the_webhook() {
    let (receiver, app) = (Receiver::start(&[]).await, TestApp::new().await);
    let mut merchant = app.merchant().await;
    let refused = merchant.post("/inbox/settings", &[("step", "test"), ("webhook_url", &receiver.url)]).await;
    refused.says("only public addresses").says("WEBNAV_PRIVATE_ORIGINS");
    app.change_settings(json!({ "webhook_url": receiver.url })).await;
    send_lead(&app, json!({ "message": "Hi" })).await;
    delivery_becomes(&app, "pending 1 127.0.0.1 is").await;
    assert!(receiver.all().is_empty());
}

#[tokio::test]
async fn contact_details_are_saved_clean_or_refused_with_what_was_typed() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let saved =
        merchant.post("/inbox/settings", &[("step", "contact"), ("email", "Help＠Shop.Example")]).await;
    saved.says(r#"value="help@shop.example""#);
    let refused = merchant.post("/inbox/settings", &[("step", "contact"), ("email", "help at shop")]).await;
    refused.says("contact email must be").says(r#"value="help at shop""#);
}
