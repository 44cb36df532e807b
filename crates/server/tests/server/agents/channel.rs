//! An approved agent: the assistant, tools, and writes that it confirms with a code.

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use webnav_muretai::SignedMessage;

use super::{Agent, assert_says};
use crate::support::{Merchant, Says, TestApp, eventually};

async fn approved(app: &TestApp) -> (Agent, Merchant) {
    let mut merchant = app.merchant().await;
    (Agent::approved(app, &mut merchant, 1).await, merchant)
}

fn mugs(quantity: u32) -> Value {
    json!({ "items": [{ "sku": "MUG-1", "quantity": quantity }], "address": "1 Quay Street" })
}

#[track_caller]
pub(super) fn confirmation(offer: &str) -> &str {
    assert_says(offer, "send only: confirm");
    offer.split_once("send only: ").unwrap().1.lines().next().unwrap()
}

#[tokio::test]
async fn cards_come_as_text_that_says_how_to_call_the_tools() {
    let app = TestApp::new().await;
    let (agent, _) = approved(&app).await;
    let found = agent.say("enamel mug").await;
    for phrase in ["Enamel mug", "$12.10", "sku: MUG-1", r#"{"tool": NAME"#, "create_order"] {
        assert_says(&found, phrase);
    }
    assert_says(&agent.say(" Tools ").await, r#""required":["items"]"#);
    assert_says(&agent.call("query_order", json!({ "order_id": "SO-1" })).await, "$31.40");
    assert_eq!(app.shop.calls("query_order")[0].header("x-webnav-agent-did"), Some(&*agent.did()));

    assert_says(&agent.call("query_order", json!({})).await, "order_id");
    assert_says(&agent.call("drop_tables", json!({})).await, "NO_SUCH_TOOL");
    assert_says(&agent.say(r#"{"tool": "query_order""#).await, "no tool call");
    let logged = app.sql("SELECT outcome FROM calls WHERE asker = 'signed_agent' ORDER BY outcome").await;
    assert_eq!(logged, ["ok", "refused", "refused"]);
}

#[tokio::test]
async fn a_write_runs_once_when_its_own_did_signs_the_code() {
    let app = TestApp::new().await;
    let (agent, mut merchant) = approved(&app).await;
    let offer = agent.call("create_order", mugs(2)).await;
    assert_says(&offer, "$24.20");
    assert_says(&agent.say("yes").await, "A write is waiting");
    let other = Agent::approved(&app, &mut merchant, 2).await;
    assert_says(&other.say(confirmation(&offer)).await, "no such code");
    assert!(app.shop.calls("create_order").is_empty());

    let replies = join_all([(); 4].map(|()| agent.say(confirmation(&offer)))).await;
    assert!(replies.iter().all(|reply| reply.contains("SO-1001")), "{replies:?}");
    assert_eq!(replies.iter().filter(|reply| reply.contains("code is spent")).count(), 3, "{replies:?}");
    let [sent] = &app.shop.calls("create_order")[..] else { panic!("the order was not sent once") };
    assert_eq!(sent.header("x-webnav-agent-did"), Some(&*agent.did()));
    assert_says(&offer, &json!({ "tool": "create_order", "arguments": sent.arguments }).to_string());
}

#[tokio::test]
async fn both_signed_messages_are_the_receipt_until_the_conversation_is_deleted() {
    let app = TestApp::with_model().await;
    let (agent, mut merchant) = approved(&app).await;
    app.model.will([Says::Calls(vec![("create_order", mugs(1))])]);
    let offer = agent.say("One mug, please").await;
    merchant.get("/agents/visitors").await.says("No receipts yet");
    agent.say(confirmation(&offer)).await;

    let list = merchant.get("/agents/visitors").await;
    let path = format!("/agents/receipts/{}", list.says("SO-1001").between("/agents/receipts/", "\""));
    let receipt: Value = serde_json::from_str(&merchant.get(&path).await.html).unwrap();
    for (member, from, text) in
        [("offer", agent.site, &*offer), ("confirmation", *agent.identity.did(), confirmation(&offer))]
    {
        let message: SignedMessage = serde_json::from_value(receipt[member].clone()).unwrap();
        assert!(message.is_authentic());
        assert_eq!((message.from, &*message.text), (from, text));
    }

    let id = &app.sql("SELECT id FROM conversations").await[0];
    merchant.post(&format!("/conversations/{id}/delete"), &[]).await;
    assert!(app.sql("SELECT did FROM receipts UNION SELECT did FROM correspondents").await.is_empty());
    assert_says(&agent.say("Still approved?").await, "Done.");
}

#[tokio::test]
async fn a_code_that_was_replaced_cancelled_expired_or_blocked_sends_nothing() {
    let app = TestApp::new().await;
    let (agent, mut merchant) = approved(&app).await;
    let replaced = agent.call("create_order", mugs(1)).await;
    let cancelled = agent.call("create_order", mugs(2)).await;
    assert_says(&agent.say(confirmation(&replaced)).await, "replaced");
    agent.say(&confirmation(&cancelled).replace("confirm", "cancel")).await;
    assert_says(&agent.say(confirmation(&cancelled)).await, "cancelled");

    let expired = agent.call("create_order", mugs(3)).await;
    app.sql("UPDATE confirmations SET expires_at = 1").await;
    assert_says(&agent.say(confirmation(&expired)).await, "Expired");

    let blocked = agent.call("create_order", mugs(4)).await;
    agent.is("blocked", &mut merchant).await;
    agent.say(confirmation(&blocked)).await;
    assert!(app.shop.calls("create_order").is_empty());
    merchant.get("/agents/visitors").await.says("No receipts yet");
}

#[tokio::test]
async fn messages_sent_together_each_get_their_own_answer() {
    let app = TestApp::new().await;
    let (agent, _) = approved(&app).await;
    let ids = ["SO-11", "SO-22", "SO-33", "SO-44"];
    let replies = join_all(ids.map(|id| agent.call("query_order", json!({ "order_id": id })))).await;
    for (id, reply) in ids.iter().zip(replies) {
        assert_eq!(ids.iter().filter(|id| reply.contains(*id)).collect::<Vec<_>>(), [id], "{reply}");
    }
}

#[tokio::test]
async fn an_answer_that_the_agent_hung_up_on_comes_with_the_next() {
    let app = TestApp::with(|app| {
        app.use_model();
        // With one thread, the turn cannot run between the closing of the socket and the end of its handler.
        app.set("TOKIO_WORKER_THREADS", "1");
    })
    .await;
    let (agent, _) = approved(&app).await;
    let (tokens, slowly) = mpsc::unbounded_channel();
    app.model.will([Says::Slowly(slowly)]);
    let door = url::Url::parse(&agent.door).unwrap();
    let (host, path, body) = (door.authority(), door.path(), agent.sign("Hello").body().to_string());
    let request =
        format!("POST {path} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    let mut connection = TcpStream::connect(host).await.unwrap();
    connection.write_all(request.as_bytes()).await.unwrap();
    eventually("the model is asked", async || !app.model.requests().is_empty()).await;

    // The agent closes only its sending half, so that it can see the server hang up in turn.
    connection.shutdown().await.unwrap();
    let mut response = String::new();
    connection.read_to_string(&mut response).await.unwrap();
    assert_eq!(response, "");

    tokens.send("A late answer.".to_owned()).unwrap();
    drop(tokens);
    assert!(agent.say("Again").await.starts_with("A late answer.\n\nDone."));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_write_whose_turn_breaks_off_gets_a_signed_reply_that_its_outcome_is_unknown() {
    use crate::support::writes;

    let app = TestApp::with(|app| {
        app.use_sqlite();
        // The server tries to store the answer for as long as a write may take.
        app.set("WEBNAV_MCP_TIMEOUT", "3");
    })
    .await;
    let (agent, _) = approved(&app).await;
    let offer = agent.call(writes::REFUND, json!({ "order_id": "SO-1" })).await;
    let held = writes::hold(&app.shop, writes::REFUND, writes::refunded());
    let (reply, ()) = tokio::join!(agent.say(confirmation(&offer)), async {
        writes::received(&app.shop, writes::REFUND, 1).await;
        crate::outages::limit_files(&app, 0);
        drop(held);
    });
    assert_says(&reply, "The outcome is unknown");
    assert_eq!(app.shop.calls(writes::REFUND).len(), 1);
}
