//! `webnav contact`.

use serde_json::json;
use webnav_muretai::Identity;

use super::{Agent, assert_says, envelope};
use crate::support::TestApp;

#[tokio::test]
async fn contact_keeps_its_key_and_prints_the_verified_reply() {
    let app = TestApp::new().await;
    let door = Agent::new(&app, 0).await.door.replace("127.0.0.1", "localhost");
    assert_says(&app.run(&["contact", &door, "Hello"]).await, "held");
    let did = &app.sql("SELECT did FROM correspondents").await[0];
    app.merchant().await.post("/agents/visitors", &[("did", did), ("standing", "approved")]).await;
    assert_says(&app.run(&["contact", &door, "enamel mug"]).await, "$12.10");

    let other_key = app.data_dir().join("keys/other.key");
    assert_says(&app.run(&["contact", &door, "Hello", "--key", other_key.to_str().unwrap()]).await, "held");
}

#[tokio::test]
async fn contact_sends_nothing_for_an_envelope_or_a_card_that_does_not_hold() {
    let app = TestApp::new().await;
    let by_number = Agent::new(&app, 0).await.door;
    let (door, real) = (by_number.replace("127.0.0.1", "localhost"), envelope(&app).await);
    let (ours, other) = (&real["muretai"]["to"], json!(Identity::from_seed([9; 32]).did()));
    let grant =
        |did, exp: i64| json!({ "typ": "contact-grant", "did": did, "uses": 1, "exp": exp, "sig": "c2ln" });
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let contact = async |address: &str, member: &str, value| {
        let mut envelope = real.clone();
        envelope["muretai"][member] = value;
        std::fs::write(&file, format!("\u{feff}{envelope}\r\n")).unwrap();
        let output = app.try_run(&["contact", address, "Hello", "--envelope", file.to_str().unwrap()]).await;
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    for (address, member, value, cause) in [
        (&door, "to", other.clone(), "the site's card confirms"),
        (&door, "connect", grant(&other, 4_000_000_000), "the contact grant is for"),
        (&door, "connect", grant(ours, 1), "has expired"),
        (&by_number, "to", ours.clone(), "not for this address"),
    ] {
        let (is_sent, said) = contact(address, member, value).await;
        assert_says(&said, cause);
        assert!(!is_sent);
    }
    assert!(app.sql("SELECT id FROM seen_messages").await.is_empty());

    let (is_sent, said) = contact(&door, "connect", grant(ours, 4_000_000_000)).await;
    assert_says(&said, "the contact grant is not verified");
    assert!(is_sent);
}
