use wasm_bindgen_test::wasm_bindgen_test;
use webnav_widget::identity::{Record, guest_carries_on, has_user_id, owner};
use webnav_widget::json::{parse, stringify};

const NOW: u32 = 100_000;

fn record(owner: &str, idle: u32) -> Record {
    Record { owner: owner.into(), conversation: "secret".into(), touched: NOW - idle, ..Record::default() }
}

#[wasm_bindgen_test]
fn a_user_id_outlasts_tokens_and_means_nothing_without_one() {
    assert_eq!(owner("first", "ann"), owner("second", "ann"));
    assert_ne!(owner("first", "ann"), owner("first", "bob"));
    assert_ne!(owner("first", ""), owner("second", ""));
    assert_ne!(owner("ann", ""), owner("first", "ann"));
    assert_eq!(owner("", "ann"), "");
    assert!(has_user_id(&owner("first", "ann")) && !has_user_id(&owner("first", "")));
}

#[wasm_bindgen_test]
fn only_an_idle_guest_who_waits_for_nobody_expires() {
    assert!(!record("", 3599).is_expired(NOW));
    assert!(record("", 3600).is_expired(NOW));
    assert!(!Record { live: true, ..record("", 3600) }.is_expired(NOW));
    assert!(!record("u1", NOW).is_expired(NOW));
    assert!(!record("", 0).is_expired(NOW - 60), "the clock was put back");
}

#[wasm_bindgen_test]
fn signing_in_keeps_the_conversation_that_the_shopper_was_having() {
    let (guest, warm, cold) = (record("", 5), record("u1", 60), record("u1", 7200));
    for (why, guest, own, carries_on) in [
        ("a first sign-in", guest.clone(), Record::default(), true),
        ("an old visit", guest.clone(), cold.clone(), true),
        ("a late token", guest.clone(), warm.clone(), false),
        ("a person is answering the old one", guest.clone(), Record { live: true, ..cold.clone() }, false),
        ("a login card", Record { login: true, ..guest.clone() }, warm, true),
        ("nothing said yet", Record { conversation: String::new(), ..guest }, cold, false),
        ("a guest long gone", record("", 7200), Record::default(), false),
    ] {
        assert_eq!(guest_carries_on(&guest, &own, NOW), carries_on, "{why}");
    }
}

#[wasm_bindgen_test]
fn a_record_comes_back_as_it_was_stored() {
    let [draft, unsent, unsent_id] = ["a", "b", "c"].map(String::from);
    let stored = Record { draft, unsent, unsent_id, live: true, login: true, ..record("u1", 1) };
    assert_eq!(parse(&stringify(&stored)), Some(stored));
}
