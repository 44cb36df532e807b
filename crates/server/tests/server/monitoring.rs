//! Health, metrics, the log, and what start-up says.

use serde_json::{Value, json};

use crate::support::{TestApp, eventually, http};

#[tokio::test]
async fn a_new_server_is_healthy_keeps_its_metrics_to_itself_and_points_the_way() {
    let app = TestApp::new().await;
    assert_eq!(app.fetch("/healthz").await, (200, "ok\n".to_owned()));
    assert_eq!(app.fetch("/metrics").await, (404, "metrics are off: set WEBNAV_METRICS_TOKEN\n".to_owned()));
    assert_eq!(http().get(&app.url).send().await.unwrap().headers()["location"], "/admin");
    assert!(app.log().contains("set WEBNAV_PUBLIC_URL"));
}

#[tokio::test]
async fn metrics_need_their_token_and_count_what_happened() {
    let app = TestApp::with(|app| {
        app.use_model();
        app.set("WEBNAV_METRICS_TOKEN", "for Prometheus");
    })
    .await;
    let scrape =
        async |token| http().get(format!("{}/metrics", app.url)).bearer_auth(token).send().await.unwrap();
    assert_eq!(app.fetch("/metrics").await.0, 401);
    assert_eq!(scrape("for someone else").await.status(), 401);

    let mut shopper = app.shopper_about_to_refund().await;
    shopper.press("Confirm").await;
    shopper.say("Tell me a story").await;
    let metrics = async || scrape("for Prometheus").await.text().await.unwrap();
    eventually("the turns have ended", async || metrics().await.contains("webnav_turns_running 0")).await;
    let metrics = metrics().await;
    for line in [
        r#"webnav_tool_calls_total{kind="write",outcome="ok"} 1"#,
        r#"webnav_responses_total{status="401"} 2"#,
        "webnav_turn_seconds_count 3",
        "webnav_model_tokens_total 100",
    ] {
        assert!(metrics.lines().any(|shown| shown == line), "no {line} in:\n{metrics}");
    }
}

#[tokio::test]
async fn the_log_can_be_json_and_has_a_level() {
    for (setting, writes) in [("JSON", 1), ("warn, json", 0)] {
        let app = TestApp::with(|app| app.set("WEBNAV_LOG", setting)).await;
        app.shopper_about_to_refund().await.press("Confirm").await;
        let log = app.log();
        let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let found = lines.filter(|line| line["message"] == "write" && line["outcome"] == json!("ok"));
        assert_eq!(found.count(), writes, "{log}");
    }
}
