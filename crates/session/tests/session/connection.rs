use webnav_protocol::{Button, Refusal, State, code};
use webnav_session::{Command, Msg, Press, Problem, Toast};

use crate::tab::{Browser, Tab, guest, words};

#[test]
fn nothing_is_sent_or_stored_before_the_first_message() {
    let tab = Browser::default().open(guest());
    assert_eq!((&tab.stream, tab.browser.records()), (&None, Vec::new()));
}

#[test]
fn requests_go_one_at_a_time_and_in_order() {
    let mut tab = Tab::talking();
    tab.say("one");
    tab.say("two");
    assert_eq!(tab.sent().text, "one");
    tab.hear_state(State { busy: true, ..State::default() });
    assert_eq!(tab.sent().text, "one");
    tab.settle();
    assert_eq!(tab.sent().text, "two");
    tab.settle();
    assert!(tab.stream.is_none() && !tab.session.is_waiting());
}

#[test]
fn a_cut_stream_resumes_after_the_last_whole_replay() {
    let mut tab = Tab::talking();
    tab.say("Count");
    tab.hear_entry(words(1, 4, "One"));
    tab.hear_state(State { busy: true, ..State::default() });
    tab.hear_entry(words(2, 9, "Two"));
    tab.end("");
    tab.fire_timer();
    assert_eq!((tab.sent().after, tab.sent().text.as_str()), (4, ""));
}

#[test]
fn the_waits_double_and_then_the_shopper_is_told_once() {
    let mut tab = Tab::talking();
    tab.say("Anyone?");
    let first = tab.sent().clone();
    for wait in [250, 500, 1000, 2000] {
        tab.end("");
        assert_eq!((tab.timer, tab.session.problem()), (Some(wait), None));
        tab.fire_timer();
        assert_eq!(*tab.sent(), first);
    }
    tab.end("");
    assert_eq!((tab.timer, tab.session.problem()), (None, Some(&Problem::Offline)));
    assert_eq!(tab.count(|command| matches!(command, Command::Report(_))), 1);
    tab.send(Msg::Retry);
    assert_eq!((tab.sent(), tab.session.problem()), (&first, None));
}

#[test]
fn a_stream_that_is_silent_for_45_seconds_is_replaced() {
    let mut tab = Tab::talking();
    tab.say("Hello");
    tab.fire_timer();
    tab.send(Msg::Heard(None));
    for is_open in [true, true, false] {
        tab.fire_timer();
        assert_eq!(tab.stream.is_some(), is_open);
    }
}

#[test]
fn a_request_that_meets_another_turn_waits_for_its_end() {
    let mut tab = Tab::talking();
    tab.say("Mine");
    tab.end(code::BUSY);
    assert_eq!(tab.sent().text, "");
    tab.settle();
    assert_eq!(tab.sent().text, "Mine");
}

#[test]
fn a_message_outlives_its_conversation_and_a_press_does_not() {
    let mut tab = Tab::talking();
    tab.press("confirm", 3, Press::Once);
    tab.say("Hello");
    tab.end(code::NO_CONVERSATION);
    assert_eq!((tab.sent().text.as_str(), tab.sent().conversation.as_str()), ("Hello", ""));
}

#[test]
fn a_message_that_is_refused_for_good_goes_back_to_the_text_box() {
    let mut tab = Tab::talking();
    tab.say("Too long. ");
    tab.send(Msg::Drafted("More".into()));
    tab.end(code::BAD_REQUEST);
    assert!(tab.commands.contains(&Command::SetDraft("Too long. More".into())));
    assert_eq!(tab.session.unsent_messages().count(), 0);
}

#[test]
fn a_choice_counts_once_a_step_every_time_and_the_later_choice_wins() {
    let mut tab = Tab::talking();
    tab.say("Busy");
    for (action, press) in [("more", Press::Step), ("confirm", Press::Once), ("cancel", Press::Once)] {
        tab.press(action, 3, press.clone());
        tab.press(action, 3, press);
    }
    let mut sent = Vec::new();
    tab.settle();
    while let Some(request) = tab.stream.clone() {
        sent.push(request.action);
        tab.settle();
    }
    assert_eq!(sent, ["more", "more", "cancel"]);
}

#[test]
fn a_product_is_said_to_be_added_only_if_the_basket_changed() {
    let mut tab = Tab::talking();
    for name in ["Mug", "Sold-out lamp"] {
        tab.press("add", 1, Press::Add(name.into()));
        let basket = Some(Button { label: "Basket (1)".into(), ..Button::default() });
        tab.hear_state(State { basket, ..State::default() });
    }
    assert_eq!(tab.count(|command| matches!(command, Command::Toast(_))), 1);
    assert!(tab.commands.contains(&Command::Toast(Toast::Added("Mug".into()))));
}

#[test]
fn a_conversation_is_forgotten_only_once_the_server_has_deleted_it() {
    for (code, is_gone) in [(None, true), (Some(code::NO_CONVERSATION), true), (Some(""), false)] {
        let mut tab = Tab::talking();
        tab.send(Msg::Delete);
        assert!(matches!(&tab.commands[..], [Command::Forget(request)] if request.conversation == "secret"));
        let refusal = code.map(|code| Refusal { code: code.into(), ..Refusal::default() });
        tab.send(Msg::Forgotten {
            conversation: "secret".into(),
            answer: refusal.map_or(Ok("".into()), Err),
        });
        assert_eq!(tab.browser.records().is_empty(), is_gone);
        assert!(tab.commands.contains(&Command::Toast(if is_gone {
            Toast::Deleted
        } else {
            Toast::NotDeleted
        })));
    }
}
