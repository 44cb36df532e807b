use webnav_protocol::{Card, Completed, Entry, Field, Mark, Tag, Tone};
use webnav_session::{Arrival, Command, Msg, PREVIEW_ENTRY, PageEvent, Press};

use crate::tab::{Tab, form, guest, words};

fn arrivals(tab: &Tab) -> Vec<Arrival> {
    let arrival =
        |command: &Command| if let Command::Show(_, arrival) = command { Some(*arrival) } else { None };
    tab.commands.iter().filter_map(arrival).collect()
}

#[test]
fn an_entry_finishes_once_and_a_repeat_is_not_shown() {
    let mut tab = Tab::talking();
    for revision in [0, 1, 1, 0, 2] {
        tab.hear_entry(words(1, revision, "Hi"));
    }
    let new = Arrival::New { asks: false, answers_press: false };
    assert_eq!(arrivals(&tab), [Arrival::Streaming, new, Arrival::Changed]);
    assert_eq!(tab.count(|command| matches!(command, Command::Emit(PageEvent::Message { .. }))), 1);
}

#[test]
fn a_form_that_answers_a_press_asks_for_the_focus() {
    let mut tab = Tab::talking();
    tab.press("open", 0, Press::Once);
    tab.hear_entry(form(1, 1, ""));
    assert_eq!(arrivals(&tab), [Arrival::New { asks: true, answers_press: true }]);
}

#[test]
fn history_is_neither_announced_nor_passed_to_the_page() {
    let mut tab = Tab::talking().browser.open(guest());
    tab.hear_entry(Entry { completed: Some(Completed::default()), ..words(1, 1, "Ordered") });
    tab.settle();
    assert_eq!(arrivals(&tab), [Arrival::History]);
    assert!(tab.commands.contains(&Command::DrawHistory));
    assert_eq!(tab.count(|command| matches!(command, Command::Emit(_) | Command::Announce(_))), 0);
}

#[test]
fn the_page_hears_once_of_a_login_card_and_of_a_finished_write() {
    let mut tab = Tab::talking();
    for revision in [1, 2] {
        let card = Some(Card { tone: Tone::Login, ..Card::default() });
        tab.hear_entry(Entry { card, completed: Some(Completed::default()), ..words(1, revision, "") });
    }
    assert_eq!(tab.count(|command| *command == Command::Emit(PageEvent::AuthRequired)), 1);
    assert_eq!(tab.count(|command| matches!(command, Command::Emit(PageEvent::Action(_)))), 1);
}

#[test]
fn an_announcement_has_a_line_for_each_block_and_for_what_sums_up_the_card() {
    let mut tab = Tab::talking();
    let word = |word: &str| Mark::Text(word.into());
    let text = vec![
        Mark::List(1),
        Mark::Open(Tag::Li),
        word("a"),
        Mark::Open(Tag::Em),
        word("b"),
        Mark::Open(Tag::Li),
        word("c"),
    ];
    let total = Some(Field { label: "Total".into(), value: "$5".into() });
    let card = Some(Card { title: "Order".into(), total, ..Card::default() });
    tab.hear_entry(Entry { id: 1, revision: 1, text, card, ..Entry::default() });
    assert!(tab.commands.contains(&Command::Announce("ab\nc\nOrder\nTotal $5".into())));
}

#[test]
fn an_unfinished_entry_goes_when_its_turn_ends() {
    let mut tab = Tab::talking();
    tab.hear_entry(words(1, 1, "Kept"));
    tab.hear_entry(words(2, 0, "Hal"));
    tab.settle();
    tab.commands.retain(|command| matches!(command, Command::Remove(_)));
    assert_eq!(tab.commands, [Command::Remove(2)]);
}

#[test]
fn a_preview_goes_when_the_conversation_goes_on() {
    let mut tab = Tab::talking();
    tab.send(Msg::Previewed(Some(Box::default())));
    assert!(!tab.commands.contains(&Command::Remove(PREVIEW_ENTRY)));
    tab.say("Next");
    assert!(tab.commands.contains(&Command::Remove(PREVIEW_ENTRY)));
}
