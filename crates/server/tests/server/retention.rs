//! Age, and a shopper's own deletion, remove every copy of their text.

use std::collections::BTreeSet;

use serde_json::json;

use crate::agents::talkative_agents;
use crate::leads::send_lead;
use crate::support::{SITE, TestApp, eventually, http, writes};

const MARKER: &str = "zyxmarker";
const DAY: i64 = 24 * 60 * 60 * 1000;

async fn tables_with(app: &TestApp, text: &str) -> BTreeSet<String> {
    let rows = app.everything_stored().await.into_iter().filter(|row| row.contains(text));
    rows.map(|row| row.split_once(':').unwrap().0.to_owned()).collect()
}

/// The data folder's files and the server's log, as text.
fn files(app: &TestApp) -> String {
    let files = std::fs::read_dir(app.data_dir()).into_iter().flatten();
    let bytes: Vec<_> =
        files.flat_map(|file| std::fs::read(file.unwrap().path()).unwrap_or_default()).collect();
    app.log() + &String::from_utf8_lossy(&bytes)
}

async fn assert_stored(app: &TestApp) {
    let tables = tables_with(app, MARKER).await;
    for table in ["calls", "confirmations", "entries", "requests", "unanswered"] {
        assert!(tables.contains(table), "{table} is not among {tables:?}");
    }
    assert!(app.is_on_postgres() || files(app).contains(MARKER));
}

/// No row anywhere has the text, or still belongs to the conversation.
async fn assert_gone(app: &TestApp, conversation_id: &str) {
    for text in [MARKER, conversation_id] {
        assert_eq!(tables_with(app, text).await, BTreeSet::new(), "{text}");
    }
}

/// A stop compacts the file, which a running server does once a day.
async fn assert_files_are_clean_after_a_stop(app: &mut TestApp) {
    app.terminate();
    assert!(app.ended().await.success());
    assert!(!files(app).contains(MARKER));
}

async fn only_conversation(app: &TestApp) -> String {
    app.sql("SELECT id FROM conversations").await.pop().unwrap()
}

async fn age(app: &TestApp, days: i64) {
    let by = days * DAY;
    app.sql(&format!(
        "UPDATE conversations SET created_at = created_at - {by}, updated_at = updated_at - {by}"
    ))
    .await;
    app.sql(&format!("UPDATE calls SET at = at - {by}")).await;
}

/// A server sweeps when it starts.
async fn sweep(app: &mut TestApp, conversations: usize) {
    app.kill().await;
    app.start().await;
    let done = format!("conversations={conversations}\n");
    eventually("the sweep has ended", async || app.log().contains(&done)).await;
}

const STRIPPED: &str = "SELECT tool || ' ' || outcome || ' ' || order_id FROM calls
    WHERE order_id <> '' AND at > 0 AND duration_ms = 0 AND conversation_id || arguments || error_code || notes = ''
    ORDER BY tool";

#[tokio::test]
async fn a_shopper_deletes_every_copy_of_their_text_from_tables_and_files() {
    let app = TestApp::with(|app| app.set("WEBNAV_LOG", "trace")).await;
    let shopper = app.talkative_shopper(MARKER).await;
    let id = only_conversation(&app).await;
    assert_stored(&app).await;
    shopper.post("/v1/forget", &shopper.request).await.unwrap();
    assert_gone(&app, &id).await;
    assert_eq!(app.sql(STRIPPED).await, ["create_order ok SO-1001", "query_logistics failed SO-7"]);
    eventually("the files no longer hold the text", async || !files(&app).contains(MARKER)).await;
}

#[tokio::test]
async fn a_read_that_ends_after_the_deletion_is_logged_without_its_text() {
    let app = TestApp::new().await;
    let hold = writes::hold(&app.shop, "query_order", json!({ "ok": true, "data": { "note": MARKER } }));
    let mut shopper = app.shopper();
    shopper.say("mug").await;
    let id = only_conversation(&app).await;
    let call =
        json!({ "call": { "tool": "query_order", "arguments": { "order_id": "SO-1", "note": MARKER } } });
    shopper.post("/v1/chat", &shopper.action(&call.to_string())).await.unwrap();
    writes::received(&app.shop, "query_order", 1).await;
    shopper.post("/v1/forget", &shopper.request).await.unwrap();
    drop(hold);
    eventually("the read is logged", async || app.sql(STRIPPED).await == ["query_order ok SO-1"]).await;
    assert_gone(&app, &id).await;
    eventually("the files no longer hold the text", async || !files(&app).contains(MARKER)).await;
}

#[tokio::test]
async fn by_default_a_conversation_is_deleted_after_ninety_idle_days() {
    let mut app = TestApp::new().await;
    app.talkative_shopper(MARKER).await;
    let id = only_conversation(&app).await;
    assert_stored(&app).await;
    let mut returning = app.shopper();
    returning.say("mug").await;
    age(&app, 2).await;
    returning.say("returning").await;
    app.talkative_shopper("bystander").await;
    let before = tables_with(&app, "bystander").await;
    age(&app, 89).await;

    sweep(&mut app, 1).await;
    assert_gone(&app, &id).await;
    assert_eq!(app.sql(STRIPPED).await, ["create_order ok SO-1001", "query_logistics failed SO-7"]);
    assert_eq!(tables_with(&app, "bystander").await, before);
    assert!(tables_with(&app, "returning").await.contains("entries"));
    assert_files_are_clean_after_a_stop(&mut app).await;
}

#[tokio::test]
async fn a_clock_that_jumps_ahead_ages_conversations_by_only_an_hour_a_sweep() {
    let mut app = TestApp::new().await;
    app.shopper().say(MARKER).await;
    age(&app, 91).await;
    app.shopper().say("recent").await;
    eventually("the first sweep has ended", async || {
        !app.sql("SELECT id FROM sites WHERE swept_at > 0").await.is_empty()
    })
    .await;
    // To the server, every stored time moving back is the same as its clock moving ahead.
    age(&app, 1000).await;
    app.sql(&format!("UPDATE sites SET swept_at = swept_at - {}", 1000 * DAY)).await;

    sweep(&mut app, 1).await;
    assert!(tables_with(&app, MARKER).await.is_empty());
    assert!(tables_with(&app, "recent").await.contains("entries"));
    assert!(app.log().contains("the clock has jumped ahead"));
}

#[tokio::test]
async fn a_backlog_goes_in_batches_with_the_calls_that_had_no_conversation_and_other_sites_keep_theirs() {
    let mut app = TestApp::new().await;
    app.shopper().call("query_order", json!({ "order_id": "SO-1", "note": MARKER })).await;
    let id = only_conversation(&app).await;
    app.multiply("conversations", "id", 250).await;
    app.multiply("calls", "id", 900).await;
    app.sql("UPDATE calls SET conversation_id = ''").await;
    app.run(&["site", "add", "other.example"]).await;
    let mut elsewhere = app.shopper();
    elsewhere.request.site = "https://other.example".to_owned();
    elsewhere.say("bystander").await;
    app.change_settings(json!({ "retention_days": 7 })).await;
    age(&app, 8).await;

    sweep(&mut app, 251).await;
    assert_gone(&app, &id).await;
    assert_eq!(app.sql(STRIPPED).await.len(), 901);
    assert!(tables_with(&app, "bystander").await.contains("entries"));
    assert_files_are_clean_after_a_stop(&mut app).await;
}

#[tokio::test]
async fn agents_messages_receipts_and_leads_without_a_conversation_age_out_too() {
    let mut app = TestApp::new().await;
    talkative_agents(&app, &mut app.merchant().await, MARKER).await;
    send_lead(&app, json!({ "message": MARKER })).await;
    app.change_settings(json!({ "agents": { "page_tools": ["query_order"] } })).await;
    let call =
        json!({ "site": SITE, "tool": "query_order", "arguments": { "order_id": "SO-1", "note": MARKER } });
    http().post(format!("{}/v1/agent/call", app.url)).body(call.to_string()).send().await.unwrap();
    assert_eq!(app.shop.calls("query_order").len(), 1);
    let (id, tables) = (only_conversation(&app).await, tables_with(&app, MARKER).await);
    assert!(tables.contains("receipts") && tables.contains("requests"), "{tables:?}");
    age(&app, 91).await;

    sweep(&mut app, 3).await;
    assert_gone(&app, &id).await;
    assert_files_are_clean_after_a_stop(&mut app).await;
}

/// SQLite leaves a stale copy behind when it moves a row between pages.
#[tokio::test]
async fn no_fragment_outlives_many_deletions_and_a_stop() {
    let mut app = TestApp::with(TestApp::use_sqlite).await;
    let mut random = fastrand::Rng::with_seed(1);
    let mut shoppers: Vec<_> = (0..60).map(|_| app.shopper()).collect();
    for step in 0..300 {
        let who: usize = (step / 5 + random.usize(..6)) % shoppers.len();
        let word = if who.is_multiple_of(3) { "bystander " } else { "zyxmarker " };
        shoppers[who].say(&word.repeat(random.usize(1..40))).await;
    }
    random.shuffle(&mut shoppers);
    for shopper in shoppers.iter().filter(|shopper| shopper.transcript().contains(MARKER)) {
        shopper.post("/v1/forget", &shopper.request).await.unwrap();
    }
    assert_files_are_clean_after_a_stop(&mut app).await;
    assert!(files(&app).contains("bystander"));
}

#[tokio::test]
async fn a_merchant_sets_the_retention_in_the_dashboard() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    merchant.get("/privacy").await.says(r#"value="90""#);
    for (typed, said) in [("0", "1 to 3650 days"), ("a year", "whole number"), (" 30 ", "Retention saved.")] {
        merchant.post("/privacy", &[("retention_days", typed)]).await.says(said);
    }
    assert!(app.run(&["site", "set", SITE]).await.contains(r#""retention_days": 30"#));
}
