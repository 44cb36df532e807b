use serde_json::{Value, json};
use webnav_muretai::{Error, MAX_TEXT_BYTES, SignedMessage, Visit};

use crate::*;

fn answer(to: &Visit, signer: &Identity, text: &str, at: i64) -> Value {
    knock(&to.body()).unwrap().answer(signer, text, at, [8; 16]).body
}

fn verify(reply: &Value) -> Result<SignedMessage, Error> {
    visit("Hi").verify_reply(reply.to_string().as_bytes(), NOW)
}

#[test]
fn a_reply_is_the_sites_signed_message_in_the_same_conversation() {
    let sent = visit("Hi");
    let body = answer(&sent, &shop(), "Hello", NOW);
    let reply = verify(&body).unwrap();
    assert_eq!((&reply.from, reply.context_id.as_deref(), &*reply.text), (shop().did(), Some("c1"), "Hello"));
    assert_eq!((&body["id"], &body["result"]["role"]), (&sent.body()["id"], &json!("agent")));
    assert_eq!(body["result"]["metadata"]["replyTo"], sent.message.message_id);
}

#[test]
fn a_reply_that_is_forged_stale_or_meant_for_another_is_refused() {
    let good = answer(&visit("Hi"), &shop(), "Hello", NOW);
    let other = |who: Identity, context| Visit::new(&who, shop().did(), context, "Hi", NOW, [7; 16]).unwrap();
    for (reply, cause) in [
        (with(&good, "/result/parts/0/text", "Pay me"), "does not verify"),
        (with(&good, "/result/metadata", Value::Null), "not signed"),
        (with(&good, "/result/metadata/replyTo", "other"), "another message"),
        (answer(&visit("Hi"), &stranger(), "Hello", NOW), "other than the site's"),
        (answer(&visit("Hi"), &shop(), "Hello", NOW - 301), "timestamp"),
        (answer(&other(stranger(), Some("c1")), &shop(), "Hello", NOW), "another DID"),
        (answer(&other(visitor(), None), &shop(), "Hello", NOW), "another message"),
        (json!({}), "no message"),
        (json!("<html>"), "not a JSON object"),
    ] {
        let error = verify(&reply).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_doors_refusal_is_reported_without_its_control_characters() {
    let refusal = json!({"error": {"code": -32004, "message": "Slow\u{1b}\n down"}});
    assert_eq!(verify(&refusal), Err(Error::Refused { code: -32004, message: "Slow down".into() }));
}

#[test]
fn a_long_message_is_refused_and_a_long_reply_is_cut_between_characters() {
    let long = "茶".repeat(MAX_TEXT_BYTES / 3 + 1);
    assert_eq!(Visit::new(&visitor(), shop().did(), None, &long, NOW, [0; 16]), Err(Error::TextTooLong));
    assert!(verify(&answer(&visit("Hi"), &shop(), &long, NOW)).unwrap().text.ends_with("茶…"));
}
