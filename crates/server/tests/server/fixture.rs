//! Databases that earlier releases wrote must open whole. Each is kept as SQL that both databases read.

use std::path::{Path, PathBuf};

use axum::response::Html;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;

use crate::support::{Merchant, PASSWORD, SITE, Says, TestApp, eventually, serve, writes};

const KEY: &str = "the fixture's master key, which protects nothing";
/// Stands for the test's own servers, whose ports differ from run to run.
const LOOPBACK: &str = "http://loopback.invalid";
const SECRET_LINE: &str = "-- The shopper's conversation: ";
const WORDS: &str = "Wren's 雲";
/// Tables whose rows a migration has moved to another.
const MOVED: [(&str, &str); 2] = [("merchant", "accounts"), ("deliveries", "outbox")];

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/server/fixtures")
}

/// Uses the product until every table has a row. Returns the dump, and the tables that are still empty.
async fn fill_and_dump() -> (String, Vec<String>) {
    let page = axum::routing::get(Html("<h1>Shipping</h1><p>Parcels take two days.</p>"));
    let front = serve(axum::Router::new().route("/", page)).await;
    let mut app = TestApp::blank().await;
    app.use_sqlite();
    app.set("WEBNAV_MASTER_KEY", KEY);
    writes::allow_origin(&mut app, &front);
    let header = "Authorization: Bearer only-for-tests";
    app.run(&["site", "add", SITE, "--mcp", &app.shop.endpoint(), "--header", header]).await;
    app.change_settings(json!({ "name": "Fern & Co", "retention_days": 3650 })).await;
    app.add_help("/returns", "# Returns\n\nSend it back within sixty days.").await;
    app.start().await;

    let shopper = app.talkative_shopper(WORDS).await;
    let mut leaving = app.shopper();
    leaving.call("query_order", json!({ "order_id": "SO-GONE" })).await;
    leaving.post("/v1/forget", &leaving.request).await.unwrap();
    writes::answer_status(&app.shop, "create_refund", 500);
    let (mut in_doubt, confirm) = writes::refund_card(&app).await;
    in_doubt.send(confirm).await.unwrap();
    let mut merchant = app.merchant().await;
    crate::agents::talkative_agents(&app, &mut merchant, WORDS).await;
    let thread =
        format!("/inbox/{}", app.sql("SELECT conversation_id FROM requests WHERE source = 'lead'").await[0]);
    let mut staff = merchant.invite("Robin", "staff", &merchant.site.clone()).await;
    staff.post(&thread, &[("step", "reply"), ("text", WORDS)]).await;
    staff.post(&thread, &[("step", "hand_back")]).await;
    Merchant::stranger(&app.url).post("/admin/sign-in", &[("password", "not the password")]).await;

    // What visits a shop's own pages needs a site that is really there.
    let added = merchant.post("/admin/sites", &[("address", &front)]).await;
    merchant.post(&added.path.replace("/install", "/agents/check"), &[]).await;
    app.run(&["pages", "crawl", &front]).await;

    app.kill().await;
    app.use_model();
    app.start().await;
    app.model.will([Says::Text("Once upon a time.")]);
    app.shopper().say("Tell me a story").await;
    app.terminate();
    app.ended().await;

    let mut lines = vec![
        format!("-- Written by Webnav {} through scripts/fixture.sh.", env!("CARGO_PKG_VERSION")),
        format!("{SECRET_LINE}{}", shopper.request.conversation),
    ];
    let schema = "SELECT sql || ';' FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite%' ORDER BY rowid";
    lines.extend(app.sql(schema).await);
    let mut empty = Vec::new();
    for table in app.tables().await {
        let rows = app.rows(&table).await;
        lines.extend(rows.iter().map(|row| format!("INSERT INTO {table} VALUES ({row});")));
        empty.extend(rows.is_empty().then_some(table));
    }
    let dump = lines.join("\n") + "\n";
    (dump.replace(&app.shop.origin, LOOPBACK).replace(&front, LOOPBACK), empty)
}

async fn assert_opens_whole(dump: &str) {
    let mut app = TestApp::blank().await;
    app.set("WEBNAV_MASTER_KEY", KEY);
    app.load(&dump.replace(LOOPBACK, &app.shop.origin)).await;
    // The clock is all that has changed since.
    let now = jiff::Timestamp::now().as_millisecond();
    app.sql(&format!("UPDATE conversations SET updated_at = {now}")).await;
    app.sql(&format!("UPDATE confirmations SET expires_at = {now} + 600000 WHERE state = 'pending'")).await;
    let mut counts = Vec::new();
    for table in app.tables().await {
        counts.push((app.rows(&table).await.len(), table));
    }

    let opened = app.try_run(&["site", "set", SITE]).await;
    let advice = "Add a migration, or if this version is not released, run scripts/fixture.sh.";
    assert!(opened.status.success(), "{}{advice}", String::from_utf8_lossy(&opened.stderr));
    assert!(String::from_utf8(opened.stdout).unwrap().contains(r#""name": "Fern & Co""#));
    for (count, table) in counts {
        let table = MOVED.iter().find(|(old, _)| *old == table).map_or(&*table, |(_, new)| new);
        assert!(app.rows(table).await.len() >= count, "{table} has lost rows");
    }
    assert!(app.run(&["pages", "show", &app.shop.origin]).await.contains("Parcels take two days."));
    app.start().await;
    assert_shopper_goes_on(&app, dump.lines().find_map(|line| line.strip_prefix(SECRET_LINE)).unwrap()).await;
    assert_merchant_finds_everything(&app).await;
}

async fn assert_shopper_goes_on(app: &TestApp, secret: &str) {
    let mut shopper = app.shopper();
    shopper.sign_in("token-of-a-shopper", "1");
    shopper.request.conversation = secret.to_owned();
    shopper.resume().await;
    for text in [WORDS, "SO-1001", "Items total: $12.10"] {
        assert!(shopper.transcript().contains(text), "no {text} in {}", shopper.transcript());
    }
    shopper.press("Confirm").await;
    let [refund] = &app.shop.calls("create_refund")[..] else { panic!("{}", shopper.transcript()) };
    assert_eq!(refund.arguments, json!({ "order_id": "SO-1001", "reason": WORDS }));
    assert_eq!(refund.header("authorization"), Some("Bearer only-for-tests"));
    shopper.say("returns").await;
    assert!(shopper.transcript().contains("sixty days"), "{}", shopper.transcript());
}

async fn assert_merchant_finds_everything(app: &TestApp) {
    let mut merchant = Merchant::stranger(&app.url);
    let sites = merchant.post("/admin/sign-in", &[("password", PASSWORD)]).await;
    merchant.site = format!("/admin/sites/{}", sites.between(r#"href="/admin/sites/"#, "/"));
    merchant.get("/calls").await.says("create_order").says("SO-1001").says("SO-GONE").says("雲");
    merchant.get("/inbox").await.says("雲");
    merchant.get("/overview").await.says("雲");
    merchant.get("/agents/visitors").await.says("did:key:");
    for id in app.sql("SELECT id FROM conversations").await {
        assert_eq!(merchant.get(&format!("/conversations/{id}")).await.status, 200);
    }
}

#[tokio::test]
async fn a_database_filled_by_use_survives_a_dump() {
    let (dump, empty) = fill_and_dump().await;
    if std::env::var_os("WEBNAV_WRITE_FIXTURE").is_some() {
        std::fs::create_dir_all(folder()).unwrap();
        std::fs::write(folder().join(concat!(env!("CARGO_PKG_VERSION"), ".sql")), &dump).unwrap();
    }
    assert_opens_whole(&dump).await;
    assert!(empty.is_empty(), "make `fill_and_dump` use what fills {empty:?}");
}

#[tokio::test]
async fn a_crawled_page_that_was_edited_under_the_first_release_stays_away_once_deleted() {
    let dump = std::fs::read_to_string(folder().join("0.1.0.sql")).unwrap();
    let mut app = TestApp::blank().await;
    app.set("WEBNAV_MASTER_KEY", KEY);
    app.load(&dump.replace("'crawled', 'http", "'written', 'http").replace(LOOPBACK, &app.shop.origin)).await;
    let id = &app.sql("SELECT id FROM help_pages WHERE title = 'Shipping'").await[0];
    app.run(&["pages", "remove", &app.shop.origin, id]).await;
    assert_eq!(app.sql("SELECT source FROM help_pages ORDER BY title").await, ["written", "excluded"]);
}

#[tokio::test]
async fn every_stored_database_opens_whole() {
    let files: Vec<_> = std::fs::read_dir(folder()).unwrap().map(|file| file.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        assert_opens_whole(&std::fs::read_to_string(file).unwrap()).await;
    }
}

#[tokio::test]
async fn a_session_and_a_pending_webhook_of_the_first_release_go_on() {
    let mut app = TestApp::blank().await;
    app.set("WEBNAV_MASTER_KEY", KEY);
    let dump = std::fs::read_to_string(folder().join("0.1.0.sql")).unwrap();
    app.load(&dump.replace(LOOPBACK, &app.shop.origin)).await;
    let now = jiff::Timestamp::now().as_millisecond();
    app.sql(&format!("UPDATE conversations SET updated_at = {now}")).await;
    app.sql("UPDATE deliveries SET due_at = 1").await;
    app.sql(&format!("INSERT INTO passes VALUES ('{}', 'session', {now} + 600000)", session_id("a secret")))
        .await;
    app.start().await;

    let mut merchant = Merchant::stranger(&app.url);
    merchant.cookies.insert("webnav_session".into(), "a secret".into());
    merchant.get("/admin/staff").await.says(">Owner<").says(">You<");
    let tried_again =
        "SELECT subject FROM outbox JOIN requests ON id = subject WHERE attempts > 1 AND cause LIKE '%404%'";
    eventually("both webhooks are tried again", async || app.sql(tried_again).await.len() == 2).await;
}

/// The keyed hash that release 0.1.0 stored for a session's cookie.
fn session_id(secret: &str) -> String {
    let mut mac = Hmac::<Sha256>::new_from_slice(KEY.as_bytes()).unwrap();
    for part in ["session", secret] {
        mac.update(&(part.len() as u64).to_be_bytes());
        mac.update(part.as_bytes());
    }
    URL_SAFE_NO_PAD.encode(&mac.finalize().into_bytes()[..18])
}
