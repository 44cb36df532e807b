//! The merchant finds out that the model does not work, and why.

use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};

use crate::support::{Says, TestApp, self_signed};

fn calls_the_tool() -> Says {
    Says::Calls(vec![("query_order", json!({ "order_id": "SO4711" }))])
}

async fn probe(app: &TestApp) -> (bool, String) {
    let output = app.try_run(&["probe", "--model"]).await;
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[tokio::test]
async fn probe_makes_a_tool_call_and_names_the_cause_and_the_fix_of_a_failure() {
    let mut app = TestApp::blank().await;
    let (is_ok, printed) = probe(&app).await;
    assert!(!is_ok && printed.contains("set WEBNAV_MODEL"), "{printed}");

    app.use_model();
    app.model.will([calls_the_tool(), Says::Text("It has been shipped.")]);
    let (is_ok, printed) = probe(&app).await;
    assert!(is_ok && printed.contains("/v1/chat/completions"), "{printed}");
    for (says, cause, fix) in [
        (Says::Status(401), "key is missing or was refused", "WEBNAV_MODEL_KEY"),
        (Says::Refusal(404, "No such model"), "No such model", "name in WEBNAV_MODEL"),
        (Says::Refusal(402, "Pay up"), "quota or credit is spent", "Add credit"),
        (Says::Text("No idea."), "without calling the tool", "can call tools"),
    ] {
        app.model.will([says]);
        let (is_ok, printed) = probe(&app).await;
        assert!(!is_ok && printed.contains(cause) && printed.contains(fix), "{printed}");
    }
    app.model.will([Says::Status(401)]);
    let report: Value =
        serde_json::from_slice(&app.try_run(&["probe", "--model", "--json"]).await.stdout).unwrap();
    assert!(report["ok"] == false && report["fix"].is_string(), "{report}");
    assert!(!app.data_dir().exists(), "probe stores nothing");
}

#[tokio::test]
async fn the_dashboard_tests_the_model_and_says_when_it_is_failing_or_its_budget_is_spent() {
    const FAILING: &str = "The model is failing";
    let app = TestApp::with_model().await;
    let mut merchant = app.merchant().await;
    merchant.get("/overview").await.lacks(FAILING).lacks("budget is spent");
    app.model.will([Says::Status(401), Says::Refusal(402, "<b>Pay up</b>"), calls_the_tool()]);
    app.shopper().say("hello").await;
    merchant
        .get("/overview")
        .await
        .says(FAILING)
        .says("key is missing or was refused")
        .says("WEBNAV_MODEL_KEY");

    merchant.post("/assistant/test", &[]).await.says("&lt;b&gt;Pay up").says("Add credit");
    merchant.post("/assistant/test", &[]).await.says("The model works").lacks(FAILING);
    app.change_settings(json!({ "daily_tokens": 50 })).await;
    app.shopper().say("hello").await;
    merchant.get("/overview").await.says("budget is spent").lacks(FAILING);
}

/// Puts TLS in front of `url`. Returns the new URL, and the certificate that it needs.
async fn behind_tls(url: &str) -> (String, String) {
    let (acceptor, certificate) = self_signed();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let secure = format!("https://{}/v1/", listener.local_addr().unwrap());
    let target = url::Url::parse(url).unwrap().authority().to_owned();
    tokio::spawn(async move {
        while let Ok((connection, _)) = listener.accept().await {
            let Ok(mut client) = acceptor.accept(connection).await else { continue };
            let mut server = TcpStream::connect(&target).await.unwrap();
            tokio::spawn(async move { tokio::io::copy_bidirectional(&mut client, &mut server).await });
        }
    });
    (secure, certificate)
}

#[tokio::test]
async fn the_model_is_reached_with_the_roots_in_ssl_cert_file() {
    let mut app = TestApp::blank().await;
    app.use_model();
    let (url, certificate) = behind_tls(&app.model.url).await;
    app.set("WEBNAV_MODEL_URL", &url);
    let (is_ok, printed) = probe(&app).await;
    assert!(!is_ok && printed.contains("certificate") && printed.contains("SSL_CERT_FILE"), "{printed}");

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, certificate).unwrap();
    app.set("SSL_CERT_FILE", file.path().to_str().unwrap());
    app.model.will([calls_the_tool()]);
    let (is_ok, printed) = probe(&app).await;
    assert!(is_ok, "{printed}");
}
