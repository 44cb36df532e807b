//! The door's checks, through HTTP.

use http::Method;
use serde_json::{Value, json};
use webnav_muretai::{CARD_ALIAS_PATH, CARD_PATH, SIGNED_CARD_PATH};

use super::{Agent, assert_says};
use crate::support::{TestApp, http};

async fn code(agent: &Agent, body: &Value) -> Value {
    agent.post(body).await["error"]["code"].take()
}

#[tokio::test]
async fn each_check_fails_before_all_that_follow_it() {
    let app = TestApp::new().await;
    let agent = Agent::new(&app, 1).await;
    let mut body = agent.sign("a secret wish").body();
    assert!(agent.post(&body).await["result"].is_object());
    assert_eq!(code(&agent, &body).await, -32002);

    // From the last check to the first, each flaw is added to all before it.
    for (pointer, flaw, expected) in [
        ("/params/message/contextId", json!("another"), -32001),
        ("/params/message/metadata/timestamp", json!(super::now() - 400), -32002),
        ("/params/message/metadata/to", json!(agent.did()), -32003),
        ("/params/message/metadata/sig", Value::Null, -32001),
        ("/params/message/parts/0/text", json!("a secret wish".repeat(6000)), -32005),
        ("/params/message/kind", json!("task"), -32600),
        ("/params/message", json!(["a secret wish"]), -32602),
        ("/method", json!("message/stream"), -32601),
    ] {
        *body.pointer_mut(pointer).unwrap() = flaw;
        let response = http().post(&agent.door).body(body.to_string()).send().await.unwrap();
        assert_eq!(response.status(), 200, "{pointer}");
        let text = response.text().await.unwrap();
        let error = serde_json::from_str::<Value>(&text).unwrap()["error"].take();
        assert_eq!((&error["code"], &error["data"]), (&json!(expected), &Value::Null), "{pointer}");
        assert!(!text.contains("secret"), "{text}");
    }
    for (body, status) in
        [("[]".to_owned(), 400), (" ".repeat(1 << 20), 400), (" ".repeat((1 << 20) + 1), 413)]
    {
        assert_eq!(http().post(&agent.door).body(body).send().await.unwrap().status(), status);
    }
}

fn unsigned(agent: &Agent) -> Value {
    let mut body = agent.sign("Hello").body();
    body["params"]["message"]["metadata"] = json!({});
    body
}

#[tokio::test]
async fn an_unsigned_message_is_taught_how_to_sign() {
    let app = TestApp::new().await;
    let agent = Agent::new(&app, 1).await;
    let error = agent.post(&unsigned(&agent)).await["error"].take();
    assert_eq!(error["code"], -32001);
    assert_eq!(error["data"]["accepts"][0]["recipient"], agent.site.to_string());
}

#[tokio::test]
async fn the_cards_and_the_door_answer_any_origin_and_name_their_methods() {
    let app = TestApp::new().await;
    let door = Agent::new(&app, 1).await.door;
    for (path, allowed) in
        [("", "POST"), (CARD_PATH, "GET"), (CARD_ALIAS_PATH, "GET"), (SIGNED_CARD_PATH, "GET")]
    {
        for (method, status) in [(Method::OPTIONS, 204), (Method::PUT, 405)] {
            let response = http().request(method, format!("{door}{path}")).send().await.unwrap();
            assert_eq!(response.status(), status);
            assert_says(response.headers()["allow"].to_str().unwrap(), allowed);
            assert_eq!(response.headers()["access-control-allow-origin"], "*");
        }
    }
    let get = async |path| http().get(format!("{door}{path}")).send().await.unwrap();
    assert_eq!(
        get(CARD_PATH).await.bytes().await.unwrap(),
        get(CARD_ALIAS_PATH).await.bytes().await.unwrap()
    );
    assert_eq!(get("/via/https-other.example/.well-known/agent.json").await.status(), 404);
}

#[tokio::test]
async fn a_replay_is_refused_after_a_restart_and_on_another_server() {
    let mut app = TestApp::new().await;
    let agent = Agent::new(&app, 1).await;
    let body = agent.sign("Hello").body();
    assert!(agent.post(&body).await["result"].is_object());
    app.kill().await;
    app.start().await;
    for server in [&app.second_server().await, &app] {
        assert_eq!(code(&Agent::new(server, 1).await, &body).await, -32002);
    }
}

#[tokio::test]
async fn the_rate_limit_covers_all_strangers_on_all_servers_and_junk_does_not_count() {
    let app = TestApp::with(|app| app.set("WEBNAV_RATE_LIMITS", "on")).await;
    let second = app.second_server().await;
    let doors = [Agent::new(&app, 0).await, Agent::new(&second, 0).await];
    let first = doors[0].sign("Hello").body();
    doors[0].post(&first).await;
    // So that the minute cannot end during the test.
    app.sql("UPDATE door_rates SET minute = minute + 60").await;

    let mut forged = doors[0].sign("Hello").body();
    forged["params"]["message"]["contextId"] = "another".into();
    for junk in [&unsigned(&doors[0]), &forged, &first].repeat(21) {
        assert_ne!(code(&doors[0], junk).await, -32004);
    }
    for seed in 1..60 {
        assert_says(&doors[usize::from(seed % 2)].with_key(seed).say("Hello").await, "held");
    }
    let late = doors[1].with_key(60);
    let refused = late.sign("Hello").body();
    assert_eq!(code(&late, &refused).await, -32004);
    assert_eq!(code(&late, &first).await, -32002);
    assert_says(
        &Agent::approved(&app, &mut app.merchant().await, 61).await.say("tools").await,
        "query_order",
    );

    app.sql("UPDATE door_rates SET minute = 0").await;
    assert!(late.post(&refused).await["result"].is_object());
}
