use serde_json::{Value, json};
use webnav_muretai::{
    MAX_BODY_BYTES, MAX_ID_BYTES, MAX_TEXT_BYTES, SignedMessage, Visit, canonical_json, card,
};

use crate::*;

fn code(body: &impl ToString) -> i64 {
    let refusal = knock(body).unwrap_err();
    assert_eq!(refusal.status, 200);
    assert!(!refusal.body.to_string().contains("MARK"), "{}", refusal.body);
    refusal.body["error"]["code"].as_i64().unwrap()
}

fn changed(member: &str, value: impl Into<Value>) -> Value {
    with(&visit("MARK").body(), &format!("/params/message/{member}"), value)
}

#[test]
fn only_an_oversized_or_unparsed_body_gets_an_http_error() {
    let body = visit("Hi").body().to_string();
    let padded = |length: usize| body.clone() + &" ".repeat(length - body.len());
    assert!(knock(&padded(MAX_BODY_BYTES)).is_ok());
    assert_eq!(knock(&padded(MAX_BODY_BYTES + 1)).unwrap_err().status, 413);
    for body in ["", "null", "{", &format!("[{body}]"), &"[".repeat(100_000)] {
        assert_eq!(knock(&body).unwrap_err().status, 400);
    }
}

#[test]
fn each_check_comes_before_all_that_follow_it() {
    let faults_last_first = [
        ("/params/message/messageId", json!("MARK"), -32001),
        ("/params/message/metadata/timestamp", json!(NOW - 301), -32002),
        ("/params/message/metadata/to", json!(stranger().did()), -32003),
        ("/params/message/metadata/sig", Value::Null, -32001),
        ("/params/message/parts/0/text", json!("MARK".repeat(MAX_TEXT_BYTES / 4) + "!"), -32005),
        ("/params/message/kind", json!("MARK"), -32600),
        ("/params/message", json!(["MARK"]), -32602),
        ("/method", json!("MARK"), -32601),
    ];
    let mut body = visit("MARK").body();
    for (pointer, fault, expected) in faults_last_first {
        body = with(&body, pointer, fault);
        assert_eq!(code(&body), expected, "{pointer}");
    }
}

#[test]
fn a_member_of_the_wrong_shape_is_an_invalid_request() {
    for (member, value) in [
        ("messageId", json!(1)),
        ("messageId", json!("")),
        ("messageId", json!("a\0")),
        ("contextId", json!(1)),
        ("contextId", json!("x".repeat(MAX_ID_BYTES + 1))),
        ("parts", json!("MARK")),
        ("parts/0", json!("MARK")),
        ("parts/0/text", json!(1)),
        ("metadata", json!([])),
        ("metadata/from", json!(1)),
        ("metadata/sig", json!({})),
    ] {
        assert_eq!(code(&changed(member, value)), -32600, "{member}");
    }
    assert_eq!(code(&visit("MARK").body().to_string().replace("MARK", r"\ud800")), -32600);
}

#[test]
fn changing_any_signed_field_breaks_the_signature() {
    for (member, value) in [
        ("contextId", Value::Null),
        ("messageId", json!("other")),
        ("parts/0/text", json!("MARK ")),
        ("metadata/timestamp", json!(NOW + 1)),
        ("metadata/from", json!(stranger().did())),
        ("metadata/from", json!(format!(" {}", visitor().did()))),
        ("metadata/sig", json!("MARK")),
    ] {
        assert_eq!(code(&changed(member, value)), -32001, "{member}");
    }
    let for_another = Visit::new(&visitor(), stranger().did(), None, "Hi", NOW, [0; 16]).unwrap().body();
    assert_eq!(code(&with(&for_another, "/params/message/metadata/to", json!(shop().did()))), -32001);
}

#[test]
fn the_timestamp_is_an_integer_within_five_minutes() {
    for offset in [-300, 300] {
        assert!(
            knock(&Visit::new(&visitor(), shop().did(), None, "", NOW + offset, [0; 16]).unwrap().body())
                .is_ok()
        );
    }
    for timestamp in
        [json!(NOW + 301), json!(NOW as f64 + 0.5), json!(NOW.to_string()), json!(i64::MIN), Value::Null]
    {
        assert_eq!(code(&changed("metadata/timestamp", timestamp)), -32002);
    }
}

#[test]
fn only_a_wholly_unsigned_message_is_taught_the_terms() {
    let terms = &card(shop().did(), "", "", DOOR)["securitySchemes"]["did-key-ed25519"]["agentEntry"];
    for metadata in [Value::Null, json!({"from": null, "timestamp": NOW})] {
        let error = &knock(&changed("metadata", metadata)).unwrap_err().body["error"];
        assert_eq!((&error["code"], &error["data"]["accepts"]), (&json!(-32001), &json!([terms])));
    }
    assert_eq!(knock(&changed("metadata/sig", Value::Null)).unwrap_err().body["error"].get("data"), None);
}

#[test]
fn text_parts_are_joined_and_unsigned_parts_are_dropped() {
    let parts =
        json!([{"kind": "text", "text": "a"}, {"kind": "data", "text": "x"}, {"kind": "text", "text": "b"}]);
    assert_eq!(
        knock(&with(&visit("a\nb").body(), "/params/message/parts", parts)).unwrap().message.text,
        "a\nb"
    );
}

#[test]
fn only_a_portable_request_id_is_echoed() {
    let echoed = |id: &str| knock(&format!(r#"{{"id":{id}}}"#)).unwrap_err().body["id"].to_string();
    for id in [r#""a""#, "7", "-1.5", "9007199254740992", "null"] {
        assert_eq!(echoed(id), id);
    }
    for id in ["{}", "[1]", "true", r#""\udc00""#, "9007199254740993", "1e300", "1e999"] {
        assert_eq!(echoed(id), "null", "{id}");
    }
}

#[test]
fn the_callers_refusals_carry_their_codes_and_the_request_id() {
    let knock = knock(&with(&visit("Hi").body(), "/id", 9)).unwrap();
    for (refusal, code) in
        [(knock.replayed(), -32002), (knock.rate_limited(), -32004), (knock.internal_error(), -32603)]
    {
        assert_eq!(
            json!([refusal.status, refusal.body["id"], refusal.body["error"]["code"]]),
            json!([200, 9, code])
        );
    }
}

#[test]
fn any_text_arrives_whole_and_its_receipt_verifies_from_storage() {
    let mut random = fastrand::Rng::with_seed(3);
    for text in (0..25).map(|_| awkward_text(&mut random)).chain(["x".repeat(MAX_TEXT_BYTES)]) {
        let mut stored = json!(knock(&visit(&text).body()).unwrap().message);
        let receipt: SignedMessage = serde_json::from_value(stored.clone()).unwrap();
        assert!(receipt.is_authentic() && receipt.text == text);
        stored.as_object_mut().unwrap().remove("sig");
        assert_eq!(receipt.signed_text(), canonical_json(&stored).unwrap());
    }
}

#[test]
fn a_damaged_body_is_refused_or_says_the_same() {
    let (sent, site) = (visit("Two tins"), *shop().did());
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..400 {
        let mut body = sent.body().to_string().into_bytes();
        let at = random.usize(..body.len());
        body[at] = random.u8(..);
        if let Ok(knock) = Knock::check(&body, &site, DOOR, NOW) {
            assert_eq!(knock.message, sent.message);
        }
    }
}
