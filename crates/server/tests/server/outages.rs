//! A full disk and a lost database: clear errors, no write without its claim, and recovery.

use serde_json::json;
use webnav_db::{Db, Location, sql};
use webnav_protocol::code;

use crate::support::{Relay, Shopper, TestApp, eventually, writes};

const WRITES: &str = "SELECT outcome FROM calls WHERE is_write = 1";
const NEEDS_POSTGRES: &str = "this test needs WEBNAV_TEST_POSTGRES";

async fn assert_down(app: &TestApp) {
    let shopper = app.shopper();
    let refusal = shopper.post("/v1/chat", &shopper.message("mug")).await.err().expect("a turn began");
    assert!(refusal.code == code::UNAVAILABLE && refusal.detail.contains("database"), "{refusal:?}");
    eventually("the health check fails", async || app.fetch("/healthz").await.0 == 503).await;
}

/// Waits until the server is well again, and has closed the shopper's turn.
async fn recover(app: &TestApp, shopper: &mut Shopper) {
    eventually("the health check passes", async || app.fetch("/healthz").await.0 == 200).await;
    app.let_leases_lapse().await;
    eventually("the shopper is served", async || {
        shopper.send(shopper.request.clone()).await.is_ok() && !shopper.state.busy
    })
    .await;
}

/// A limit on the size of the server's files stands in for the disk.
#[cfg(target_os = "linux")]
pub fn limit_files(app: &TestApp, bytes: u64) {
    let limit = Some((bytes, rlimit::INFINITY));
    rlimit::prlimit(app.process_id() as i32, rlimit::Resource::FSIZE, limit, None).unwrap();
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_is_reported_and_the_server_goes_on_once_there_is_room() {
    let app = TestApp::with(TestApp::use_sqlite).await;
    let mut shopper = app.shopper_about_to_refund().await;
    // Leaves room for the log, but for no page of the database.
    limit_files(&app, 4000);
    assert_down(&app).await;
    assert!(app.log().contains("disk"), "{}", app.log());
    limit_files(&app, 0);
    assert_down(&app).await;
    assert!(shopper.send(shopper.button("Confirm", &[])).await.is_err());
    assert!(app.shop.calls("create_refund").is_empty());

    limit_files(&app, rlimit::INFINITY);
    recover(&app, &mut shopper).await;
    shopper.press("Confirm").await;
    assert_eq!(app.sql(WRITES).await, ["ok"]);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_write_whose_claim_does_not_fit_on_the_disk_is_not_sent() {
    let app = TestApp::with(TestApp::use_sqlite).await;
    let mut shopper = app.shopper_about_to_refund().await;
    let log_size = || app.data_dir().join("webnav.sqlite-wal").metadata().unwrap().len();
    // A page more each time, until the turn can begin. Its claim then finds no room.
    let confirm = shopper.button("Confirm", &[]);
    let mut limit = log_size();
    loop {
        limit_files(&app, limit);
        if shopper.post("/v1/chat", &confirm).await.is_ok() {
            break;
        }
        limit += 4096;
    }
    eventually("the claim fails", async || app.log().contains("a turn broke off")).await;
    // The shopper is not left to wait for a turn that cannot be closed.
    let mut waiting = shopper.clone();
    waiting.resume().await;
    assert!(app.log().contains("no server can close"), "{}", app.log());
    assert!(app.shop.calls("create_refund").is_empty() && app.sql(WRITES).await.is_empty());

    limit_files(&app, rlimit::INFINITY);
    recover(&app, &mut shopper).await;
    shopper.press("Confirm").await;
    assert_eq!(app.shop.calls("create_refund").len(), 1);
    assert_eq!(app.sql("PRAGMA integrity_check").await, ["ok"]);
}

/// A server that reaches PostgreSQL through a relay.
async fn behind_a_relay() -> (TestApp, Relay) {
    let mut app = TestApp::new().await;
    assert!(app.is_on_postgres(), "{NEEDS_POSTGRES}");
    let direct = app.env["WEBNAV_DATABASE_URL"].clone();
    let relay = Relay::to(&direct).await;
    app.kill().await;
    app.set("WEBNAV_DATABASE_URL", &relay.url);
    app.set("WEBNAV_MCP_TIMEOUT", "3");
    app.start().await;
    app.set("WEBNAV_DATABASE_URL", &direct);
    (app, relay)
}

#[tokio::test]
#[ignore = "needs PostgreSQL: ./build.sh test postgres"]
async fn on_postgres_a_write_whose_claim_is_lost_is_not_sent() {
    let (app, relay) = behind_a_relay().await;
    let mut shopper = app.shopper_about_to_refund().await;
    relay.cut_at("SET state = 'sending'");
    let _ = shopper.send(shopper.button("Confirm", &[])).await;
    assert!(relay.is_cut());
    assert_down(&app).await;
    assert!(app.shop.calls("create_refund").is_empty() && app.sql(WRITES).await.is_empty());

    relay.set_cut(false);
    recover(&app, &mut shopper).await;
    shopper.press("Confirm").await;
    assert_eq!(app.shop.calls("create_refund").len(), 1);
    assert_eq!(app.sql(WRITES).await, ["ok"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: ./build.sh test postgres"]
async fn on_postgres_a_write_whose_answer_cannot_be_stored_is_logged_later_and_not_sent_again() {
    let (app, relay) = behind_a_relay().await;
    let hold = writes::hold(&app.shop, "create_refund", writes::refunded());
    let mut shopper = app.shopper_about_to_refund().await;
    let confirm = shopper.button("Confirm", &[]);
    shopper.post("/v1/chat", &confirm).await.unwrap();
    writes::received(&app.shop, "create_refund", 1).await;
    assert_eq!(app.sql(WRITES).await, ["sending"]);
    relay.set_cut(true);
    drop(hold);
    eventually("the turn breaks off", async || app.log().contains("a turn broke off")).await;
    assert!(app.log().contains(r#"tool="create_refund" outcome="ok""#), "{}", app.log());

    relay.set_cut(false);
    recover(&app, &mut shopper).await;
    eventually("the log has the answer", async || app.sql(WRITES).await == ["ok"]).await;
    // Which of the two it is depends on whether the answer was logged before the turn was closed.
    let badges = writes::badges(&shopper);
    assert!(badges == ["Confirmed"] || badges == ["Outcome unknown"], "{}", shopper.transcript());
    shopper.send(confirm).await.unwrap();
    assert_eq!(app.shop.calls("create_refund").len(), 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: ./build.sh test postgres"]
async fn on_postgres_neither_a_notice_nor_a_slow_query_brings_text_into_the_log() {
    let app = TestApp::with(|app| app.set("WEBNAV_LOG", "trace")).await;
    assert!(app.is_on_postgres(), "{NEEDS_POSTGRES}");
    app.load(
        "CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql
         AS 'BEGIN RAISE WARNING ''%'', NEW.arguments; PERFORM pg_sleep(1.1); RETURN NEW; END';
         CREATE TRIGGER audit BEFORE INSERT ON calls FOR EACH ROW EXECUTE FUNCTION audit()",
    )
    .await;
    app.shopper().call("query_order", json!({ "order_id": "SO-1", "note": "private" })).await;
    assert!(app.rows("calls").await.concat().contains("private"));
    assert!(!app.log().contains("private") && !app.log().contains("INSERT"), "{}", app.log());
}

#[tokio::test]
#[ignore = "needs PostgreSQL: ./build.sh test postgres"]
async fn on_postgres_idle_connections_that_have_fallen_silent_do_not_fail_a_query() {
    let relay = Relay::to(&std::env::var("WEBNAV_TEST_POSTGRES").expect(NEEDS_POSTGRES)).await;
    let db = Db::open(&Location::Postgres(relay.url.clone().into())).await.unwrap();
    // The pool now holds several connections, and they are idle for longer than it trusts them.
    let query = async |text| db.rows::<(String,)>(sql!(text)).await.unwrap();
    futures_util::future::join_all([(); 4].map(|()| query("SELECT pg_sleep(0.2)::text"))).await;
    tokio::time::sleep(std::time::Duration::from_millis(1500)).await;
    relay.freeze();
    assert_eq!(query("SELECT 'here'").await, [("here".to_owned(),)]);
}
