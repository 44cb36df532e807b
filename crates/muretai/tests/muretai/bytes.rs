//! Canonical JSON, DIDs and signatures.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use webnav_muretai::{Did, Error, Identity, canonical_json};

use crate::*;

fn did_of(multicodec: [u8; 2], key: &[u8]) -> String {
    format!("did:key:z{}", bs58::encode([&multicodec, key].concat()).into_string())
}

#[test]
fn keys_sort_by_code_point_at_every_depth() {
    // In UTF-16 the teacup would come first.
    let value = json!({"🍵": [{"b": null, "B": true}], "\u{ffee}": -3, "a": 2.5});
    assert_eq!(
        canonical_json(&value).unwrap(),
        "{\"a\":2.5,\"\u{ffee}\":-3,\"🍵\":[{\"B\":true,\"b\":null}]}"
    );
}

#[test]
fn only_quotes_backslashes_and_control_characters_are_escaped() {
    let text = canonical_json(&json!("\"\\\t\u{8}\u{1b}/\u{7f}\u{2028}e\u{301}")).unwrap();
    assert_eq!(text, "\"\\\"\\\\\\t\\b\\u001b/\u{7f}\u{2028}e\u{301}\"");
}

#[test]
fn numbers_that_languages_write_differently_are_refused() {
    for number in
        ["9007199254740992", "-9007199254740992", "18446744073709551615", "3.0", "-0.0", "1e21", "0.00009"]
    {
        let value: Value = serde_json::from_str(&format!("[{number}]")).unwrap();
        assert!(matches!(canonical_json(&value), Err(Error::UnportableNumber(_))), "{number}");
    }
    assert_eq!(
        canonical_json(&json!([-9007199254740991_i64, 0.0001])).unwrap(),
        "[-9007199254740991,0.0001]"
    );
}

#[test]
fn canonical_json_keeps_the_value_and_forgets_the_order() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let member =
            |at| (format!("{}{at}", awkward_text(&mut random)), json!([awkward_text(&mut random), at]));
        let mut members: Vec<_> = (0..6).map(member).collect();
        let value = Value::from_iter(members.clone());
        random.shuffle(&mut members);
        let text = canonical_json(&value).unwrap();
        assert_eq!(canonical_json(&Value::from_iter(members)).unwrap(), text);
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), value);
    }
}

#[test]
fn every_key_has_a_did_that_reads_back_even_when_pasted() {
    let mut random = fastrand::Rng::with_seed(2);
    let keys = (0..300).map(|_| std::array::from_fn(|_| random.u8(..)));
    for key in keys.chain([[0; 32], [255; 32]]) {
        let text = did_of([0xed, 1], &key);
        assert_eq!(format!(" {text}\r\n").parse::<Did>().unwrap().to_string(), text);
    }
}

#[test]
fn other_dids_are_refused() {
    let good = shop().did().to_string();
    let others = [
        String::new(),
        "did:web:shop.example".into(),
        did_of([0xec, 1], &[9; 32]),
        did_of([0xed, 1], &[9; 31]),
        good.replace("z6", "z16"),
        format!("{}0", &good[..55]),
        format!("{good}#key"),
        format!("did:key:z{}", "2".repeat(1 << 20)),
    ];
    for text in others {
        assert_eq!(Did::parse(&text), Err(Error::NotADid));
    }
}

#[test]
fn a_signature_has_one_spelling_one_signer_and_one_text() {
    let signature = shop().sign(b"tea");
    assert!(shop().did().verifies(b"tea", &signature));
    assert!(!shop().did().verifies(b"tea ", &signature) && !visitor().did().verifies(b"tea", &signature));
    let spare_bits_set = format!("{}{}==", &signature[..85], char::from(signature.as_bytes()[85] + 1));
    for spelling in [signature.trim_end_matches('='), &format!("{signature}\n"), &spare_bits_set, ""] {
        assert!(!shop().did().verifies(b"tea", spelling), "{spelling}");
    }
}

#[test]
fn the_key_that_would_sign_everything_signs_nothing() {
    let mut neutral_point = [0; 64];
    neutral_point[0] = 1;
    let weak = Did::parse(&did_of([0xed, 1], &neutral_point[..32])).unwrap();
    assert!(!weak.verifies(b"anything", &STANDARD.encode(neutral_point)));
}

#[test]
fn debugging_an_identity_shows_only_its_did() {
    let identity = Identity::from_seed([9; 32]);
    assert_eq!(format!("{identity:?}"), format!("Identity({})", identity.did()));
}
