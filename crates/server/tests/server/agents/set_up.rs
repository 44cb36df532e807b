//! The dashboard's Agents page, and the check that a shop's origin confirms the DID.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Request;
use axum::response::IntoResponse;
use http::StatusCode;
use serde_json::json;
use webnav_muretai::{CARD_PATH, Identity};

use super::{assert_says, envelope, envelope_on};
use crate::support::{SITE, TestApp, http, serve};

/// A shop's web server. It forwards cards to the first address and the door to the second, where set.
async fn shop_front() -> (String, Arc<Mutex<[String; 2]>>) {
    let upstreams = Arc::<Mutex<[String; 2]>>::default();
    let shared = upstreams.clone();
    let forward = async move |request: Request| {
        let [cards, door] = shared.lock().unwrap().clone();
        let url = if request.uri() == "/agent" { door } else { cards + request.uri().path() };
        if !url.starts_with("http") {
            return StatusCode::NOT_FOUND.into_response();
        }
        let sent = http().request(request.method().clone(), url);
        let body = axum::body::to_bytes(request.into_body(), usize::MAX).await.unwrap();
        sent.body(body).send().await.unwrap().bytes().await.unwrap().into_response()
    };
    (serve(Router::new().fallback(forward)).await, upstreams)
}

#[tokio::test]
async fn the_envelope_names_the_shop_only_while_its_proxy_works() {
    let (front, upstreams) = shop_front().await;
    let app = TestApp::with(|app| {
        app.set("WEBNAV_PRIVATE_ORIGINS", &format!("{} {front}", app.shop.origin));
    })
    .await;
    let mut merchant = app.merchant().await;
    merchant.post("/install", &[("origins", &front)]).await;
    let connect = async || envelope_on(&app, &front).await["muretai"]["connect"].as_str().unwrap().to_owned();
    let ours = connect().await;
    let page = merchant.get("/agents").await;
    page.says("Careful visitors will refuse");
    let upstream = format!("{}{}", app.url, page.between("(.*)$ ", "$2"));

    let (nowhere, our_door) = (String::new(), ours.replace(CARD_PATH, ""));
    for (forwarded, said, named) in [
        ([&nowhere, &nowhere], "HTTP 404", ours.clone()),
        ([&our_door, &our_door], "not for this address", ours.clone()),
        ([&upstream, &upstream], "Confirms your DID", format!("{front}{CARD_PATH}")),
        ([&upstream, &nowhere], "/agent: it answers HTTP 404", ours.clone()),
    ] {
        *upstreams.lock().unwrap() = forwarded.map(String::clone);
        merchant.post("/agents/check", &[]).await.says(said);
        assert_eq!(connect().await, named);
    }

    let did = Identity::from_seed([7; 32]).did().to_string();
    merchant
        .post("/agents", &[("identity", "node"), ("did", &did), ("card_url", &front)])
        .await
        .says("Not checked");
    merchant.post("/agents/check", &[]).await.says("Not confirmed");
}

#[tokio::test]
async fn the_check_goes_through_the_outbound_guard() {
    let reached = Arc::new(Mutex::new(false));
    let noted = reached.clone();
    let private = serve(Router::new().fallback(async move || *noted.lock().unwrap() = true)).await;
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    merchant.post("/install", &[("origins", &private)]).await;
    merchant.post("/agents/check", &[]).await.says("Not confirmed");
    assert!(!*reached.lock().unwrap());
}

#[tokio::test]
async fn the_form_saves_the_choices_and_keeps_what_it_refuses() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    merchant.get("/agents").await.says(r#"value="query_order""#).lacks(r#"value="create_order""#);
    let choices = [
        ("identity", "hosted"),
        ("dm_policy", "open"),
        ("page_tool", "query_order"),
        ("suggested_message", "Hi"),
    ];
    merchant.post("/agents", &choices).await.says("Saved.");
    assert_eq!(envelope(&app).await["muretai"]["suggested_message"], "Hi");
    let settings = app.run(&["site", "set", SITE]).await;
    assert_says(&settings, r#""dm_policy": "open""#);

    let did = Identity::from_seed([7; 32]).did().to_string();
    let expired =
        json!({ "typ": "contact-grant", "did": did, "uses": 1, "exp": 1, "sig": "c2ln" }).to_string();
    for (did, grant, cause) in [
        ("did:web:shop", "", "not an Ed25519 DID"),
        (&did, "", "card's address or a contact grant"),
        (&did, "{", "not JSON"),
        (&did, &expired, "has expired"),
    ] {
        let shown = merchant.post("/agents", &[("identity", "node"), ("did", did), ("grant", grant)]).await;
        assert_eq!(shown.says(cause).says(did).status, 422);
    }
    assert_eq!(app.run(&["site", "set", SITE]).await, settings);
}
