//! No write under another identity, and no token or auth header value anywhere but in its header.

use serde_json::json;
use webnav_protocol::{ChatRequest, Tone};

use crate::support::writes::*;
use crate::support::{SITE, Says, ShopReply, TestApp, http};

#[tokio::test]
async fn a_missing_or_swapped_token_runs_nothing_and_leaves_the_card_to_its_shopper() {
    let app = TestApp::with_model().await;
    let (mut shopper, confirm) = refund_card(&app).await;
    for (token, user) in [("", ""), ("", "1"), ("another-token", "2"), ("another-token", "")] {
        shopper.sign_in(token, user);
        shopper.press("Confirm").await;
        assert_eq!(shopper.last_card().title, "Nothing was sent");
        assert_eq!(shopper.last_card().fields[0].value, "TOKEN_MISMATCH");
    }
    assert!(app.shop.calls(REFUND).is_empty());
    assert_eq!(logged(&app, REFUND).await, ["refused TOKEN_MISMATCH"; 4]);
    assert_eq!(model_is_told(&app, &shopper).await.matches("TOKEN_MISMATCH").count(), 4);

    shopper.send(confirm).await.unwrap();
    assert_eq!(app.shop.calls(REFUND)[0].header("x-webnav-user-token"), Some(TOKEN));
    assert_done(&app, &shopper).await;
}

#[tokio::test]
async fn a_refreshed_token_or_a_guest_who_signs_in_gets_a_new_card() {
    for (token, user) in [(TOKEN, "1"), ("", "")] {
        let app = TestApp::with_model().await;
        let mut shopper = app.shopper();
        shopper.sign_in(token, user);
        let under_old_token = ask_for_refund(&mut shopper, "SO-1").await;
        shopper.sign_in("a-fresh-token", "1");
        shopper.press("Confirm").await;
        shopper.send(under_old_token).await.unwrap();
        assert_eq!(badges(&shopper), ["Not sent"]);
        assert!(shopper.transcript().contains("confirm once more") && app.shop.calls(REFUND).is_empty());

        shopper.press("Confirm").await;
        assert_eq!(app.shop.calls(REFUND)[0].header("x-webnav-user-token"), Some("a-fresh-token"));
        assert_eq!(logged(&app, REFUND).await, ["refused TOKEN_MISMATCH", "ok"]);
        assert_done(&app, &shopper).await;
    }
}

#[tokio::test]
async fn a_write_that_meets_a_login_card_is_offered_again_and_not_sent_again() {
    let app = TestApp::new().await;
    let display = json!({ "title": "Join the club", "buttons": [{ "label": "Sign in", "url": "/login" }] });
    app.shop.answer(REFUND, json!({ "ok": false, "error_code": "AUTH_REQUIRED", "display": display }));
    let (mut shopper, confirm) = refund_card(&app).await;
    shopper.send(confirm).await.unwrap();
    assert_eq!((shopper.last_card().tone, &*shopper.last_card().title), (Tone::Login, "Join the club"));

    shopper.sign_in("a-fresh-token", "1");
    shopper.send(shopper.action(&shopper.state.on_token)).await.unwrap();
    assert_eq!(shopper.last_card().tone, Tone::Confirm);
    assert_eq!(app.shop.calls(REFUND).len(), 1);
    assert_eq!(logged(&app, REFUND).await, ["failed AUTH_REQUIRED"]);
}

#[tokio::test]
async fn renewing_one_card_leaves_the_other_card_of_the_same_tool() {
    let app = TestApp::with_model().await;
    let refund = |order_id| (REFUND, json!({ "order_id": order_id }));
    app.model.will([Says::Calls(vec![refund("SO-1"), refund("SO-2")])]);
    let mut shopper = app.shopper();
    shopper.sign_in(TOKEN, "1");
    shopper.say("refund both").await;
    shopper.sign_in("a-fresh-token", "1");
    for _ in 0..4 {
        shopper.press("Confirm").await;
    }
    let refunded: Vec<_> =
        app.shop.calls(REFUND).iter().map(|call| call.arguments["order_id"].clone()).collect();
    assert_eq!(refunded, ["SO-2", "SO-1"]);
}

#[tokio::test]
async fn every_read_of_a_turn_that_met_a_login_card_runs_again_and_the_card_leads_to_the_sites_own_page() {
    let app = TestApp::with_model().await;
    app.change_settings(json!({ "login_url": "/account" })).await;
    let tools = ["query_order", "query_logistics"];
    for tool in tools {
        app.shop.answer(tool, json!({ "ok": false, "error_code": "AUTH_REQUIRED" }));
    }
    app.model.will([Says::Calls(tools.map(|tool| (tool, json!({ "order_id": "SO-1" }))).into())]);
    let mut shopper = app.shopper();
    shopper.say("where is SO-1?").await;
    assert_eq!(shopper.last_card().buttons[0].url, "/account");
    shopper.sign_in(TOKEN, "1");
    shopper.send(shopper.action(&shopper.state.on_token)).await.unwrap();
    assert_eq!(tools.map(|tool| app.shop.calls(tool).len()), [2, 2]);
    assert_eq!(shopper.state.on_token, "");
}

#[tokio::test]
async fn a_header_that_only_names_the_shop_leaves_its_links_whole() {
    let app = TestApp::new().await;
    app.run(&["site", "remove", SITE]).await;
    app.run(&["site", "add", SITE, "--mcp", &app.shop.endpoint(), "--header", "X-Shop: shop.example"]).await;
    let mut shopper = app.shopper();
    shopper.call("create_order", json!({ "items": [{ "sku": "MUG-1", "quantity": 1 }] })).await;
    shopper.press("Confirm").await;
    assert_eq!(shopper.last_card().buttons[0].url, "https://shop.example/pay/SO-1001");
}

#[tokio::test]
async fn the_token_goes_exactly_as_given_in_the_header_that_the_site_names() {
    let app = TestApp::new().await;
    app.change_settings(json!({ "actions": { "token_header": "Authorization" } })).await;
    let mut shopper = app.shopper();
    shopper.sign_in("Bearer aB.c+/=", "1");
    shopper.call("create_order", json!({ "items": [{ "sku": "MUG-1", "quantity": 1 }] })).await;
    shopper.press("Confirm").await;
    for tool in ["list_products", "create_order"] {
        let call = &app.shop.calls(tool)[0];
        assert_eq!(
            (call.header("authorization"), call.header("x-webnav-user-token")),
            (Some("Bearer aB.c+/="), None)
        );
    }
}

#[tokio::test]
async fn a_token_header_that_would_replace_an_auth_header_is_refused() {
    let app = TestApp::new().await;
    let (site, endpoint) = ("https://other.example", app.shop.endpoint());
    app.run(&["site", "add", site, "--mcp", &endpoint, "--header", "Authorization: Bearer the-key"]).await;
    for (name, cause) in
        [(" AUTHORIZATION", "both an auth header"), ("Idempotency-Key", "sets the Idempotency-Key")]
    {
        let output = app
            .try_run(&["site", "set", site, &json!({ "actions": { "token_header": name } }).to_string()])
            .await;
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
}

#[tokio::test]
async fn the_catalogue_for_search_is_fetched_without_a_token_and_the_sku_check_with_one() {
    let app = TestApp::new().await;
    app.shop.on("list_products", async |call| {
        let price = if call.header("x-webnav-user-token").is_some() { "5.00" } else { "9.00" };
        ShopReply::Result(
            json!({ "products": [{ "sku": "MUG-1", "name": "Mug", "price": price, "currency": "USD" }] }),
        )
    });
    let mut member = app.shopper();
    member.sign_in(TOKEN, "1");
    let order = json!({ "items": [{ "sku": "MUG-1", "quantity": 1 }] });
    member.call("create_order", order.clone()).await;
    assert_eq!(member.last_card().lines[0].amount, "$5.00");
    member.say("mug").await;
    let mut guest = app.shopper();
    guest.say("mug").await;
    guest.call("create_order", order).await;
    assert!(guest.transcript().contains("$9.00") && !guest.transcript().contains("$5.00"));
}

#[tokio::test]
async fn no_token_or_auth_header_value_is_stored_logged_shown_or_told_to_the_model() {
    const KEY: &str = "key-of-the-merchant";
    let mut app = TestApp::with(|app| {
        app.use_model();
        app.set("WEBNAV_METRICS_TOKEN", "token-of-the-scraper");
    })
    .await;
    app.run(&["site", "remove", SITE]).await;
    app.shop.offer(json!({ "name": "whoami", "description": format!("Needs {KEY}"), "annotations": { "readOnlyHint": true } }));
    let header = format!("Authorization: Bearer {KEY}");
    let mut printed =
        app.run(&["site", "add", SITE, "--mcp", &app.shop.endpoint(), "--header", &header]).await;
    let echo = format!("echoed {TOKEN} and {KEY}");
    let result =
        json!({ "ok": true, "data": { "order_id": TOKEN, KEY: echo, "next_url": format!("/go?t={TOKEN}") } });
    app.shop.answer("whoami", json!({ "content": [{ "type": "text", "text": result.to_string() }] }));
    app.shop.answer("query_order", json!({ "ok": false, "error_code": TOKEN, "message": echo }));
    app.shop.on(REFUND, move |_| {
        let error = json!({ "jsonrpc": "2.0", "id": null, "error": { "code": -32603, "message": echo } });
        std::future::ready(ShopReply::Http(axum::response::IntoResponse::into_response(axum::Json(error))))
    });

    let mut shopper = app.shopper();
    shopper.sign_in(TOKEN, "1");
    app.model
        .will([Says::Calls(vec![("whoami", json!({})), ("query_order", json!({ "order_id": "SO-1" }))])]);
    let (page, context) = (format!("{SITE}/in/{TOKEN}"), json!({ "session": TOKEN }).to_string());
    shopper
        .send(ChatRequest { page, context, ..shopper.message(&format!("I pasted {TOKEN}")) })
        .await
        .unwrap();
    shopper.call("query_logistics", json!({ "order_id": TOKEN })).await;
    shopper.press("Request a refund").await;
    shopper.submit("Review", &[("order_id", "SO-1"), ("reason", TOKEN)]).await;
    shopper.press("Confirm").await;
    assert!(model_is_told(&app, &shopper).await.contains("echoed [redacted] and [redacted]"));
    let sent = &app.shop.calls(REFUND)[0];
    assert_eq!(sent.header("authorization"), Some(&*format!("Bearer {KEY}")));
    assert_eq!(sent.header("x-webnav-user-token"), Some(TOKEN));

    printed += &app.run(&["site", "set", SITE]).await;
    printed += &app.run(&["probe", &app.shop.endpoint(), "--header", &header, "--json"]).await;
    let metrics = http().get(format!("{}/metrics", app.url)).bearer_auth("token-of-the-scraper").send();
    let places = [
        ("metrics", metrics.await.unwrap().text().await.unwrap(), "unknown"),
        ("commands", printed, "whoami"),
        ("transcript", format!("{:?}", shopper.entries), "I pasted"),
        ("model requests", json!(app.model.requests()).to_string(), "I pasted"),
        ("database", everything_stored(&mut app).await, "I pasted"),
        ("log", app.log(), REFUND),
    ];
    for (place, text, landmark) in places {
        assert!(text.contains(landmark), "the {place} lack {landmark}");
        assert!(!text.contains(TOKEN) && !text.contains(KEY), "a secret is in the {place}");
    }
}

/// On SQLite, the bytes of every file as a crash leaves them, so with the write-ahead log.
async fn everything_stored(app: &mut TestApp) -> String {
    app.kill().await;
    if app.env.contains_key("WEBNAV_DATABASE_URL") {
        let every_table = "SELECT query_to_xml('SELECT * FROM ' || tablename, true, false, '')::text
                           FROM pg_tables WHERE schemaname = 'public'";
        return app.sql(every_table).await.concat();
    }
    assert!(app.data_dir().join("webnav.sqlite-wal").exists());
    let files =
        std::fs::read_dir(app.data_dir()).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap());
    files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect()
}
