use serde_json::{Value, json};
use webnav_muretai::{Error, Site, canonical_json, card, signed_card};

use crate::*;

fn published(door: &str, ts: i64) -> (Value, Value) {
    let plain = card(shop().did(), "茶行", "Tea by post", door);
    (plain.clone(), signed_card(&shop(), plain, ts).unwrap())
}

#[test]
fn a_published_card_verifies_at_its_origin_and_under_its_door() {
    let (plain, signed) = published(DOOR, NOW);
    for address in ["https://shop.example", DOOR] {
        let card = verify_at(address, &plain, &signed).unwrap();
        assert_eq!((&card.did, card.door_url.as_str()), (shop().did(), DOOR));
        assert!(card.open_door && !card.claims_affiliation);
    }
}

#[test]
fn the_signature_covers_the_first_four_members() {
    let signed = signed_card(&shop(), json!({"url": "u", "did": "d"}), 5).unwrap();
    let text = r#"{"card":{"did":"d","url":"u"},"ts":5,"typ":"agentcard","v":1}"#;
    assert!(shop().did().verifies(text.as_bytes(), signed["sig"].as_str().unwrap()));
}

#[test]
fn a_stranger_who_fills_in_the_cards_example_is_let_in() {
    let (plain, _) = published(DOOR, NOW);
    let scheme = &plain["securitySchemes"]["did-key-ed25519"];
    assert_eq!((&scheme["agentEntry"], &plain["agentEntry"]), (&scheme["muretai"], &plain["muretai"]));
    let terms = &scheme["agentEntry"];
    let mut request = terms["exampleRequest"].clone();
    let message = &mut request["params"]["message"];
    message["metadata"]["from"] = json!(stranger().did());
    message["metadata"]["timestamp"] = NOW.into();
    let fields = terms["signedFields"].as_array().unwrap().iter().map(|name| {
        let name = name.as_str().unwrap();
        (
            name,
            [message, &message["metadata"], &message["parts"][0]].iter().find_map(|it| it.get(name)).cloned(),
        )
    });
    let signature = stranger().sign(canonical_json(&fields.collect()).unwrap().as_bytes());
    message["metadata"]["sig"] = signature.into();
    assert_eq!(knock(&request).unwrap().message.from, *stranger().did());
}

#[test]
fn a_card_copied_to_another_origin_or_path_is_refused() {
    let (plain, signed) = published(DOOR, NOW);
    for address in [
        "https://evil.example",
        "https://shop.example.evil.example",
        "http://shop.example",
        "https://shop.example:8443",
        "https://shop.example/mallory",
        "https://shop.example/age",
        "https://shop.example/agent/below",
    ] {
        assert_eq!(
            verify_at(address, &plain, &signed),
            Err(Error::CardForElsewhere(DOOR.into())),
            "{address}"
        );
    }
}

#[test]
fn a_card_that_was_changed_or_signed_by_another_is_refused() {
    let (plain, signed) = published(DOOR, NOW);
    assert_eq!(verify_at(DOOR, &with(&plain, "/name", "x"), &signed), Err(Error::CardNotSigned));
    let forged = signed_card(&stranger(), plain.clone(), NOW).unwrap();
    for signed in [with(&signed, "/card/name", "x"), with(&signed, "/ts", NOW + 1), forged] {
        assert_eq!(verify_at(DOOR, &signed["card"], &signed), Err(Error::BadSignature("the card")));
    }
    for signed in [with(&signed, "/ts", NOW as f64), with(&signed, "/v", 2), json!([]), published("", NOW).1]
    {
        assert!(
            matches!(verify_at(DOOR, &published("", NOW).0, &signed), Err(Error::Malformed(..))),
            "{signed}"
        );
    }
}

#[test]
fn a_signed_card_holds_for_six_hours_either_way() {
    for (offset, holds) in [(-21_601, false), (-21_600, true), (21_600, true), (21_601, false)] {
        let (plain, signed) = published(DOOR, NOW + offset);
        let stale = Error::Stale { what: "the signed card", seconds: 21_601, limit: 21_600 };
        assert_eq!(verify_at(DOOR, &plain, &signed).err(), (!holds).then_some(stale));
    }
}

#[test]
fn an_address_is_read_as_people_type_it() {
    let card_url = "https://shop.example/.well-known/agent-card.json";
    for address in [" Shop.Example\n", "HTTPS://shop.example:443/?a#b", card_url] {
        assert_eq!(Site::parse(address).unwrap().card_url(), card_url);
    }
    let page = Site::parse("http://localhost:4000/tea/").unwrap();
    assert_eq!(page.signed_card_url(), "http://localhost:4000/tea/.well-known/agent-card.sig.json");
    assert_eq!(page.root().to_string(), "http://localhost:4000");
    for address in ["", "ftp://shop.example", "https://shop.example@evil.example"] {
        assert_eq!(Site::parse(address), Err(Error::NotAnAddress));
    }
}
