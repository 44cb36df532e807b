//! Visiting agents, in the page and on the signed channel.

mod channel;
mod contact;
mod delegation;
mod door;
mod outcomes;
mod page;
mod quarantine;
mod set_up;

use serde_json::{Value, json};
use webnav_muretai::{CARD_PATH, Did, Identity, Visit};

use crate::support::{Merchant, SITE, TestApp, http};

fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

async fn read_json(request: reqwest::RequestBuilder) -> Value {
    serde_json::from_slice(&request.send().await.unwrap().bytes().await.unwrap()).unwrap()
}

async fn envelope_on(app: &TestApp, origin: &str) -> Value {
    let body = json!({ "site": origin, "tool": "contact_on_muretai" }).to_string();
    read_json(http().post(format!("{}/v1/agent/call", app.url)).body(body)).await
}

async fn envelope(app: &TestApp) -> Value {
    envelope_on(app, SITE).await
}

/// A visitor with a key of its own, which verifies every reply.
#[derive(Clone)]
struct Agent {
    identity: Identity,
    site: Did,
    door: String,
}

impl Agent {
    async fn new(app: &TestApp, seed: u8) -> Self {
        let handoff = envelope(app).await["muretai"].take();
        let door =
            handoff["connect"].as_str().unwrap().replace(CARD_PATH, "").replace("localhost", "127.0.0.1");
        Self {
            identity: Identity::from_seed([seed; 32]),
            site: handoff["to"].as_str().unwrap().parse().unwrap(),
            door,
        }
    }

    async fn approved(app: &TestApp, merchant: &mut Merchant, seed: u8) -> Self {
        let agent = Self::new(app, seed).await;
        agent.is("approved", merchant).await;
        agent
    }

    fn with_key(&self, seed: u8) -> Self {
        Self { identity: Identity::from_seed([seed; 32]), ..self.clone() }
    }

    fn did(&self) -> String {
        self.identity.did().to_string()
    }

    async fn is(&self, standing: &str, merchant: &mut Merchant) {
        let shown = merchant.post("/agents/visitors", &[("did", &self.did()), ("standing", standing)]).await;
        assert_eq!(shown.status, 200);
    }

    fn sign(&self, text: &str) -> Visit {
        Visit::new(&self.identity, &self.site, Some("talk"), text, now(), fastrand::u128(..).to_be_bytes())
            .unwrap()
    }

    async fn post(&self, body: &Value) -> Value {
        read_json(http().post(&self.door).body(body.to_string())).await
    }

    async fn say(&self, text: &str) -> String {
        let visit = self.sign(text);
        visit.verify_reply(self.post(&visit.body()).await.to_string().as_bytes(), now()).unwrap().text
    }

    async fn call(&self, tool: &str, arguments: Value) -> String {
        self.say(&json!({ "tool": tool, "arguments": arguments }).to_string()).await
    }
}

/// Leaves `words` with a stranger, who is held, and with an approved agent, who orders.
pub async fn talkative_agents(app: &TestApp, merchant: &mut Merchant, words: &str) {
    Agent::new(app, 2).await.say(words).await;
    let agent = Agent::approved(app, merchant, 1).await;
    delegation::greet_with_delegated_key(&agent).await;
    let order = json!({ "items": [{ "sku": "MUG-1", "quantity": 1 }], "address": words });
    agent.say(channel::confirmation(&agent.call("create_order", order).await)).await;
}

#[track_caller]
fn assert_says(reply: &str, phrase: &str) {
    assert!(reply.contains(phrase), "no {phrase:?} in:\n{reply}");
}
