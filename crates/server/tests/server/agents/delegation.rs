//! Agents that sign with a delegated key, as muretai's nodes do.

use serde_json::{Value, json};
use webnav_muretai::{Identity, canonical_json};

use super::{Agent, now};
use crate::support::TestApp;

fn key(seed: u8) -> Identity {
    Identity::from_seed([seed; 32])
}

/// The record by which `owner` delegates to key `seed`, with `changes` made before it is signed.
fn record(owner: &Identity, epoch: u32, seed: u8, changes: Value) -> Value {
    let public = bs58::decode(&owner.did().to_string()["did:key:z".len()..]).into_vec().unwrap();
    let mut record = json!({
        "typ": "muretai/keystate/1", "rootDid": owner.did(), "epoch": epoch, "opDid": key(seed).did(),
        "rootKey": public[2..].iter().map(|byte| format!("{byte:02x}")).collect::<String>(),
        "rootNextHash": "", "opNextHash": "", "encPub": "", "encNextHash": "", "guardiansHash": null,
        "revokedOps": [], "notBefore": 0, "notAfter": null, "ts": 1_800_000_000.123_456_7,
    });
    record.as_object_mut().unwrap().extend(changes.as_object().cloned().unwrap_or_default());
    record["sig"] = owner.sign(canonical_json(&record).unwrap().as_bytes()).into();
    record
}

async fn is_heard(agent: &Agent, seed: u8, record: &Value) -> bool {
    let visit = agent.sign("Hello");
    let mut body = visit.body();
    let metadata = &mut body["params"]["message"]["metadata"];
    metadata["sig"] = key(seed).sign(visit.message.signed_text().as_bytes()).into();
    metadata["keystate"] = record.clone();
    let answer = agent.post(&body).await;
    assert!(answer["result"].is_object() || answer["error"]["code"] == -32001, "{answer}");
    answer["result"].is_object()
}

pub(super) async fn greet_with_delegated_key(agent: &Agent) {
    assert!(is_heard(agent, 10, &record(&agent.identity, 0, 10, Value::Null)).await);
}

#[tokio::test]
async fn a_delegated_key_is_heard_only_under_a_record_that_its_did_signed_and_that_holds_now() {
    let app = TestApp::new().await;
    let agent = Agent::new(&app, 1).await;
    let owner = &agent.identity;
    let mut forged = record(owner, 0, 11, Value::Null);
    forged["opDid"] = json!(key(10).did());
    for flawed in [
        Value::Null,
        forged,
        record(&key(2), 0, 10, Value::Null),
        record(&key(2), 0, 10, json!({ "rootDid": owner.did() })),
        record(owner, 0, 10, json!({ "typ": "muretai/devicebinding/2" })),
        record(owner, 0, 10, json!({ "notAfter": now() - 10 })),
        record(owner, 0, 10, json!({ "notBefore": now() + 100 })),
        record(owner, 0, 10, json!({ "revokedOps": [key(10).did()] })),
    ] {
        assert!(!is_heard(&agent, 10, &flawed).await, "{flawed}");
    }
    assert!(is_heard(&agent, 10, &record(owner, 0, 10, json!({ "encPubPqHash": "" }))).await);
}

#[tokio::test]
async fn a_key_that_its_did_has_replaced_is_refused_also_after_a_restart() {
    let mut app = TestApp::new().await;
    let owner = key(1);
    let [first, second, fork] =
        [(1, 10), (2, 11), (2, 12)].map(|(epoch, seed)| record(&owner, epoch, seed, Value::Null));
    let agent = Agent::new(&app, 1).await;
    assert!(is_heard(&agent, 10, &first).await && is_heard(&agent, 11, &second).await);

    app.kill().await;
    app.start().await;
    let agent = Agent::new(&app, 1).await;
    assert!(!is_heard(&agent, 10, &first).await && !is_heard(&agent, 12, &fork).await);
    assert!(is_heard(&agent, 11, &second).await && is_heard(&agent, 1, &first).await);

    let revoking = record(&owner, 3, 11, json!({ "revokedOps": [key(11).did()] }));
    assert!(is_heard(&agent, 1, &revoking).await && !is_heard(&agent, 11, &second).await);
}
