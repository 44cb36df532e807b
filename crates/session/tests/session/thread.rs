use webnav_protocol::{Entry, Speaker, State};
use webnav_session::{Command, Msg};

use crate::tab::{Tab, words};

fn reported(tab: &Tab) -> Vec<u32> {
    let after =
        |command: &Command| if let Command::Seen(request) = command { Some(request.after) } else { None };
    tab.commands.iter().filter_map(after).collect()
}

#[test]
fn a_reply_is_reported_once_and_only_from_an_open_panel() {
    let mut tab = Tab::talking();
    tab.send(Msg::Shown(false));
    tab.hear_entry(Entry { speaker: Speaker::Person, ..words(1, 7, "Here I am") });
    assert!(reported(&tab).is_empty());
    tab.send(Msg::Shown(true));
    tab.hear_entry(words(2, 8, "From the assistant"));
    assert_eq!(reported(&tab), [7]);
    tab.send(Msg::Woke { stored: None });
    assert_eq!(reported(&tab), [7, 7]);
}

#[test]
fn starting_over_is_reported_only_from_an_open_thread() {
    for live in [false, true] {
        let mut tab = Tab::talking();
        tab.hear_state(State { live, ..State::default() });
        tab.send(Msg::StartOver);
        let leaves = |command: &Command| matches!(command, Command::Leave(it) if !it.conversation.is_empty());
        assert_eq!(tab.count(leaves), usize::from(live));
    }
}
