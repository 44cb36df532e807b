use webnav_protocol::State;
use webnav_session::{Command, Msg};

use crate::tab::{Tab, guest, shopper};

fn two_tabs() -> (Tab, Tab) {
    let first = Tab::talking();
    let mut second = first.browser.open(guest());
    second.settle();
    (first, second)
}

#[test]
fn a_turn_and_a_draft_in_one_tab_reach_the_other() {
    let (mut first, mut second) = two_tabs();
    first.say("More");
    first.hear_state(State { busy: true, ..State::default() });
    first.send(Msg::Drafted("And th".into()));
    first.tell(&mut second);
    assert_eq!((second.sent().conversation.as_str(), second.session.draft()), ("secret", "And th"));
}

#[test]
fn starting_over_clears_a_tab_that_listens_and_one_that_slept() {
    let (mut first, mut second) = two_tabs();
    let mut asleep = first.browser.open(guest());
    first.send(Msg::StartOver);
    first.tell(&mut second);
    asleep.send(Msg::Woke { stored: Some(first.browser.records()) });
    assert_eq!([second.session.conversation(), asleep.session.conversation()], ["", ""]);
}

#[test]
fn waking_without_storage_keeps_the_conversation() {
    let mut tab = Tab::talking();
    tab.send(Msg::Woke { stored: None });
    assert_eq!(tab.sent().conversation, "secret");
}

#[test]
fn only_a_tab_with_a_login_card_takes_another_tabs_token() {
    for has_login_card in [true, false] {
        let (mut first, mut second) = two_tabs();
        let on_token = if has_login_card { "resume" } else { "" }.into();
        second.hear_state(State { on_token, ..State::default() });
        let ann = shopper("token", "ann");
        second.send(Msg::OtherTabIdentified { shopper: ann.clone(), stored: first.browser.records() });
        first.identify(ann.clone());
        first.tell(&mut second);
        assert_eq!(second.commands.contains(&Command::Adopt(ann)), has_login_card);
        assert_eq!(second.session.conversation(), if has_login_card { "secret" } else { "" });
    }
}
