use serde_json::{Value, json};
use webnav_muretai::{Error, Handoff, Site, VerifiedCard, Warning, card, check_grant, envelope, signed_card};

use crate::*;

const SHOP: &str = "https://shop.example";
const CARD_URL: &str = "https://shop.example/.well-known/agent-card.json";

fn grant(owner: &Identity) -> Value {
    json!({"typ": "contact-grant", "did": owner.did(), "uses": 5, "exp": NOW + 1, "sig": "c2ln", "more": [1.0]})
}

fn handoff(to: &Identity, connect: impl Into<Value>) -> Handoff {
    Handoff::read(&envelope(to.did(), connect.into(), None, "Message us.", None)).unwrap()
}

fn card_at(address: &str, owner: &Identity, org: Value) -> VerifiedCard {
    let mut plain = card(owner.did(), "Shop", "", address);
    plain["org"] = org;
    verify_at(address, &plain, &signed_card(owner, plain.clone(), NOW).unwrap()).unwrap()
}

/// Visits a page. Whichever site is asked for its card answers with one that `owner` signed.
fn follow(handoff: &Handoff, page: &str, owner: &Identity) -> (String, Result<Vec<Warning>, Error>) {
    let page = Site::parse(page).unwrap();
    let asked = handoff.confirming_site(&page).to_string();
    let verdict = handoff.check(&page, &card_at(&asked, owner, Value::Null), NOW);
    (asked, verdict)
}

fn addressed(owner: &Identity) -> String {
    owner.did().to_string().replace("did:key:", "https://muretai.net/")
}

#[test]
fn an_envelope_has_all_four_members_and_reads_back() {
    let result = envelope(shop().did(), CARD_URL.into(), None, "Message us.", Some("Any oolong?"));
    let expected = json!({
        "text": "Message us.",
        "content": [{"type": "text", "text": "Message us."}],
        "muretai": {"v": 1, "action": "dm", "to": shop().did(), "connect": CARD_URL, "suggested_message": "Any oolong?"},
        "_meta": {"handoff": {"v": 1, "next": [{"kind": "a2a", "card": CARD_URL}]}},
    });
    assert_eq!(result, expected);
    let read = Handoff::read(&result.to_string().into()).unwrap();
    assert_eq!(read.suggested_message.as_deref(), Some("Any oolong?"));
    assert_eq!(follow(&read, SHOP, &shop()), (SHOP.into(), Ok(vec![])));
}

#[test]
fn a_grant_passes_through_untouched_and_meta_names_only_a_card() {
    for (card_url, next) in [(Some(CARD_URL), json!([{"kind": "a2a", "card": CARD_URL}])), (None, json!([]))]
    {
        let result = envelope(shop().did(), grant(&shop()), card_url, "Message us.", None);
        assert_eq!(result["muretai"]["connect"].to_string(), grant(&shop()).to_string());
        assert_eq!(result["_meta"]["handoff"]["next"], next);
    }
}

#[test]
fn a_malformed_envelope_is_refused() {
    let good = envelope(shop().did(), CARD_URL.into(), None, "", None);
    for (member, value) in [
        ("", Value::Null),
        ("/v", json!(2)),
        ("/action", json!("pay")),
        ("/to", json!("did:web:shop.example")),
        ("/connect", json!("file:///card.json")),
        ("/connect", Value::Null),
    ] {
        let result = with(&good, &format!("/muretai{member}"), value);
        assert!(matches!(Handoff::read(&result), Err(Error::Malformed(..))), "{result}");
    }
}

#[test]
fn a_page_cannot_vouch_for_a_did_with_a_card_from_elsewhere() {
    let hijack = handoff(&stranger(), "https://evil.example/.well-known/agent-card.json");
    let unconfirmed = Error::UnconfirmedDid { named: *stranger().did(), confirmed: *shop().did() };
    assert_eq!(follow(&hijack, SHOP, &shop()), (SHOP.into(), Err(unconfirmed)));

    let evil_card = card_at("https://evil.example", &stranger(), Value::Null);
    assert!(matches!(hijack.check(&SHOP.parse().unwrap(), &evil_card, NOW), Err(Error::CardForElsewhere(_))));
}

#[test]
fn a_grant_is_refused_when_wrong_and_never_called_verified() {
    let verdict = |grant| follow(&handoff(&shop(), grant), SHOP, &shop()).1;
    assert_eq!(verdict(grant(&shop())), Ok(vec![Warning::UnverifiedGrant]));
    assert_eq!(verdict(with(&grant(&shop()), "/exp", NOW)), Err(Error::GrantExpired));
    let for_another = Error::GrantForAnother { grant: *stranger().did(), to: *shop().did() };
    assert_eq!(verdict(grant(&stranger())), Err(for_another));
    for member in ["", "/typ", "/did", "/uses", "/exp", "/sig"] {
        let lacking = with(&grant(&shop()), member, Value::Null);
        assert!(matches!(check_grant(&lacking, shop().did(), NOW), Err(Error::Malformed(..))), "{member}");
    }
}

#[test]
fn only_a_did_addressed_site_may_redirect_and_it_warns() {
    let (home, away) = (addressed(&shop()), addressed(&stranger()));
    assert_eq!(follow(&handoff(&shop(), &*home), &home, &shop()).1, Ok(vec![]));

    let redirect = Warning::Redirect { site: *shop().did(), to: *stranger().did() };
    let by_card = handoff(&stranger(), &*away);
    assert_eq!(follow(&by_card, &home, &stranger()), (away.clone(), Ok(vec![redirect.clone()])));
    let by_grant = follow(&handoff(&stranger(), grant(&stranger())), &home, &stranger());
    assert_eq!(by_grant, (away, Ok(vec![redirect, Warning::UnverifiedGrant])));

    let lookalike = home.replace("muretai.net", "shop.example");
    assert!(matches!(follow(&by_card, &lookalike, &shop()).1, Err(Error::UnconfirmedDid { .. })));
}

#[test]
fn the_roots_card_confirms_a_page_and_its_affiliation_is_called_unverified() {
    let card = card_at(SHOP, &shop(), json!({"name": "Tea Guild"}));
    let page = Site::parse("shop.example/products/1").unwrap();
    assert_eq!(handoff(&shop(), CARD_URL).check(&page, &card, NOW), Ok(vec![Warning::UnverifiedAffiliation]));
}
