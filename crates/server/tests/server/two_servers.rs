//! Servers that share a database need no sticky routing.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::{SITE, Says, TestApp, eventually, writes};

#[tokio::test]
async fn a_confirmation_made_on_one_server_is_confirmed_on_the_other() {
    let first = TestApp::new().await;
    let second = first.second_server().await;
    let mut shopper = first.shopper_about_to_refund().await;
    shopper.at(&second.url).press("Confirm").await;
    shopper.resume().await;
    assert!(shopper.transcript().contains("RF-1"), "{}", shopper.transcript());
    assert_eq!(first.shop.calls("create_refund").len(), 1);
}

#[tokio::test]
async fn a_confirmation_raced_on_two_servers_is_sent_once_though_its_server_is_killed() {
    let first = TestApp::new().await;
    let mut servers = [first.second_server().await, first];
    let _hold = writes::hold(&servers[0].shop, "create_refund", writes::refunded());
    let shopper = servers[0].shopper_about_to_refund().await;
    let confirm = shopper.button("Confirm", &[]);
    let tabs: Vec<_> = (0..8).map(|tab| shopper.at(&servers[tab % 2].url)).collect();
    let answers = join_all(tabs.iter().map(|tab| tab.post("/v1/chat", &confirm))).await;
    let winners: Vec<_> = (0..8).filter(|tab| answers[*tab].is_ok()).collect();
    let [winner] = winners[..] else { panic!("the tabs {winners:?} were let through") };
    writes::received(&servers[0].shop, "create_refund", 1).await;

    servers[winner % 2].kill().await;
    let survivor = &servers[1 - winner % 2];
    let mut shopper = shopper.at(&survivor.url);
    shopper.resume().await;
    assert!(shopper.transcript().contains("Outcome unknown"), "{}", shopper.transcript());
    shopper.send(confirm).await.unwrap();
    assert_eq!(survivor.shop.calls("create_refund").len(), 1);
    assert_eq!(survivor.sql("SELECT outcome FROM calls WHERE is_write = 1").await, ["unknown"]);
}

#[tokio::test]
async fn a_reply_is_resumed_on_the_other_server_with_nothing_lost_or_doubled() {
    let first = TestApp::with_model().await;
    let second = first.second_server().await;
    let (shopper, events, tokens) = first.shopper_in_a_reply().await;
    drop(events);
    let mut shopper = shopper.at(&second.url);
    shopper.state.busy = false;
    let mut events = shopper.post("/v1/chat", &shopper.request).await.unwrap();
    while !shopper.state.busy {
        shopper.read(&mut events).await.unwrap();
    }
    tokens.send("a time.".to_owned()).unwrap();
    drop(tokens);
    while shopper.read(&mut events).await.is_some() {}
    assert!(!shopper.state.busy);
    let words: Vec<_> = shopper.transcript().split_whitespace().map(str::to_owned).collect();
    assert_eq!(words.join(" "), "Tell me a story Once upon a time.");
    assert_eq!(first.model.requests().len(), 1);
}

#[tokio::test]
async fn stop_on_one_server_ends_a_reply_on_the_other() {
    let first = TestApp::with_model().await;
    let second = first.second_server().await;
    let (mut shopper, mut events, tokens) = first.shopper_in_a_reply().await;
    shopper.at(&second.url).post("/v1/stop", &shopper.request).await.unwrap();
    while shopper.read(&mut events).await.is_some() {}
    assert!(shopper.transcript().contains("Stopped."), "{}", shopper.transcript());
    eventually("the model is let go", async || tokens.is_closed()).await;
}

#[tokio::test]
async fn a_budget_set_once_is_spent_by_both_servers_together() {
    let first = TestApp::with_model().await;
    let second = first.second_server().await;
    // The scripted model counts 100 tokens for each reply.
    first.change_settings(json!({ "daily_tokens": 200 })).await;
    first.model.will([Says::Text("One."), Says::Text("Two."), Says::Text("Three.")]);
    for (server, expected) in
        [(&first, "One."), (&second, "Two."), (&first, "not available"), (&second, "not available")]
    {
        let mut shopper = server.shopper();
        shopper.say("Tell me a story").await;
        assert!(shopper.transcript().contains(expected), "{}", shopper.transcript());
    }
    assert_eq!(first.model.requests().len(), 2);
}

#[tokio::test]
async fn a_tool_that_is_switched_off_is_off_on_every_server_at_once() {
    let first = TestApp::new().await;
    let second = first.second_server().await;
    let shoppers = [first.shopper_about_to_refund().await, second.shopper_about_to_refund().await];
    let off = json!({ "name": "Renamed", "actions": { "tools": { "create_refund": { "enabled": false } } } });
    first.change_settings(off).await;
    for (server, mut shopper) in [&first, &second].into_iter().zip(shoppers) {
        assert!(server.fetch(&format!("/v1/site?site={SITE}")).await.1.contains("Renamed"));
        shopper.press("Confirm").await;
    }
    assert!(first.shop.calls("create_refund").is_empty());
}

#[tokio::test]
async fn servers_that_start_together_on_an_empty_database_agree_on_schema_and_key() {
    let first = TestApp::blank().await;
    let mut servers = [first.twin(), first.twin(), first.twin(), first];
    join_all(servers.iter_mut().map(TestApp::start)).await;
    servers[0].run(&["site", "add", SITE, "--mcp", &servers[0].shop.endpoint()]).await;
    let mut shopper = servers[0].shopper();
    for server in &servers {
        shopper = shopper.at(&server.url);
        shopper.call("query_order", json!({ "order_id": "SO-1" })).await;
    }
    assert_eq!(servers[0].shop.calls("query_order").len(), 4);
    assert_eq!(servers[0].rows("installation").await.len(), 1);
}
