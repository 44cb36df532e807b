use webnav_protocol::State;
use webnav_session::{Command, Msg, Record};

use crate::tab::{Browser, HOUR, Tab, guest, shopper};

#[test]
fn a_user_id_outlasts_tokens_and_means_nothing_without_one() {
    let owner = |token, user| shopper(token, user).owner();
    assert_eq!(owner("first", "ann"), owner("second", "ann"));
    assert_ne!(owner("first", "ann"), owner("first", "bob"));
    assert_ne!(owner("first", ""), owner("second", ""));
    assert_ne!(owner("ann", ""), owner("first", "ann"));
    assert_eq!(owner("", "ann"), "");
}

#[test]
fn a_record_that_release_0_1_0_stored_is_found() {
    let stored = r#"[{"owner":"uaf63dc4c8601ec8c","conversation":"secret","draft":"Hi","touched":7,"live":false,
        "login":false,"unsent":"","unsent_id":""}]"#;
    let stored: Vec<Record> = serde_json::from_str(stored).unwrap();
    let mut tab = Browser::default().open(guest());
    tab.send(Msg::Identified { shopper: shopper("token", "a"), stored });
    assert_eq!((tab.session.conversation(), tab.session.draft()), ("secret", "Hi"));
}

#[test]
fn only_an_idle_guest_who_waits_for_nobody_is_forgotten() {
    for (who, idle, live, is_kept) in [
        (guest(), HOUR - 1, false, true),
        (guest(), HOUR, false, false),
        (guest(), HOUR, true, true),
        (shopper("token", "ann"), 100 * HOUR, false, true),
    ] {
        let mut tab = Browser::default().open(who.clone());
        tab.talk("secret");
        tab.hear_state(State { live, ..State::default() });
        tab.browser.wait(idle);
        let reloaded = tab.browser.open(who);
        tab.send(Msg::Shown(true));
        for tab in [tab, reloaded] {
            assert_eq!(tab.session.conversation() == "secret", is_kept, "{idle} seconds, live: {live}");
        }
    }
}

#[test]
fn signing_in_keeps_the_conversation_that_the_shopper_was_having() {
    let (idle, live) = (State::default(), State { live: true, ..State::default() });
    let at_login = State { on_token: "resume".into(), ..State::default() };
    for (why, own_age, own_state, guest_state, kept) in [
        ("an old visit", 2 * HOUR, &idle, &idle, "guest's"),
        ("a late token", 60, &idle, &idle, "own"),
        ("a person is answering the old one", 2 * HOUR, &live, &idle, "own"),
        ("a login card", 60, &idle, &at_login, "guest's"),
    ] {
        let browser = Browser::default();
        let mut earlier = browser.open(shopper("token", "ann"));
        earlier.talk("own");
        earlier.hear_state(own_state.clone());
        browser.wait(own_age);
        let mut tab = browser.open(guest());
        tab.talk("guest's");
        tab.hear_state(guest_state.clone());
        tab.identify(shopper("token", "ann"));
        assert_eq!(tab.session.conversation(), kept, "{why}");
        assert!(!browser.records().iter().any(Record::is_guest), "{why}");
    }
}

#[test]
fn each_token_is_offered_once_to_a_login_card() {
    let mut tab = Tab::talking();
    for token in ["expired", "expired", "good"] {
        tab.identify(shopper(token, "ann"));
        tab.hear_state(State { on_token: "resume".into(), ..State::default() });
    }
    assert_eq!(tab.count(|command| matches!(command, Command::Resume(_))), 2);
}

#[test]
fn tokens_without_a_user_id_keep_each_others_records_and_warn_once() {
    let mut tab = Browser::default().open(shopper("first", ""));
    tab.talk("secret");
    for token in ["second", "third", "first"] {
        tab.identify(shopper(token, ""));
    }
    assert_eq!(tab.session.conversation(), "secret");
    assert_eq!(tab.count(|command| *command == Command::WarnOfNoUserId), 1);
}

#[test]
fn an_unsent_message_is_sent_after_a_reload_unless_it_is_old() {
    for (idle, is_sent) in [(60, true), (HOUR, false)] {
        let mut tab = Browser::default().open(shopper("token", "ann"));
        tab.say("Still there?");
        tab.browser.wait(idle);
        let reloaded = tab.browser.open(shopper("token", "ann"));
        assert_eq!(reloaded.stream, if is_sent { tab.stream } else { None });
        assert_eq!(reloaded.session.draft(), if is_sent { "" } else { "Still there?" });
    }
}
