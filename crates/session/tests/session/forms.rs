use webnav_protocol::{Field, Input, InputKind, Pair, State, code};
use webnav_session::{Msg, form_of};

use crate::tab::{Browser, HOUR, Tab, form, guest, hidden, shopper};

const ADDRESS: &str = "1 Mill Lane";

fn address_in_basket(mut tab: Tab) -> Tab {
    tab.hear_entry(form(1, 1, "basket"));
    tab.type_in("basket", "address", ADDRESS);
    tab
}

fn address(tab: &Tab) -> Option<&str> {
    tab.session.typed("basket", "address")
}

#[test]
fn a_press_sends_what_was_typed_and_otherwise_what_the_server_gave() {
    let input = |name: &str, kind, value: &str| Input {
        name: name.into(),
        kind,
        value: value.into(),
        choices: vec![Field { label: "Small".into(), value: "s".into() }],
        ..Input::default()
    };
    let inputs = [
        input("typed", InputKind::Text, "old"),
        input("erased", InputKind::Text, "old"),
        input("untouched", InputKind::Text, "old"),
        input("group", InputKind::Heading, ""),
        input("rows", InputKind::Hidden, "2"),
        input("ticked", InputKind::Checkbox, ""),
        input("unticked", InputKind::Checkbox, "true"),
        input("size", InputKind::Select, "gone"),
    ];
    let mut tab = Tab::talking();
    for (name, value) in
        [("typed", "new"), ("erased", ""), ("rows", "9"), ("ticked", "true"), ("unticked", "false")]
    {
        tab.type_in("#1", name, value);
    }
    let expected = [
        ("typed", "new"),
        ("erased", ""),
        ("untouched", "old"),
        ("rows", "2"),
        ("ticked", "true"),
        ("size", ""),
    ];
    let expected = expected.map(|(name, value)| Pair { name: name.into(), value: value.into() });
    assert_eq!(tab.session.values("#1", &inputs), expected);
}

#[test]
fn a_value_never_reaches_another_form() {
    let mut tab = Tab::talking();
    tab.type_in(&form_of(1, ""), "address", ADDRESS);
    for other in [form_of(2, ""), form_of(1, "basket")] {
        assert_eq!(tab.session.typed(&other, "address"), None);
    }
}

#[test]
fn a_value_follows_the_basket_to_its_new_entry_and_through_a_reload() {
    let mut tab = address_in_basket(Tab::talking());
    tab.hear_entry(hidden(1, 2));
    tab.hear_state(State { busy: true, ..State::default() });
    tab.hear_entry(form(2, 3, "basket"));
    tab.settle();
    assert_eq!(address(&tab), Some(ADDRESS));

    let mut tab = tab.browser.open(guest());
    tab.hear_entry(form(2, 3, "basket"));
    tab.settle();
    assert_eq!(address(&tab), Some(ADDRESS));
}

#[test]
fn a_guest_who_signs_in_keeps_what_they_typed() {
    let mut tab = address_in_basket(Tab::talking());
    tab.identify(shopper("token", "ann"));
    assert_eq!(address(&tab), Some(ADDRESS));
}

#[test]
fn a_value_leaves_the_screen_and_the_storage_with_its_form_or_its_shopper() {
    type Ending = fn(&mut Tab);
    let endings: [(&str, Ending); 6] = [
        ("submitted", |tab| {
            tab.hear_entry(hidden(1, 2));
            tab.settle();
        }),
        ("signed out", |tab| tab.identify(guest())),
        ("another shopper", |tab| tab.identify(shopper("other", "bob"))),
        ("started over", |tab| tab.send(Msg::StartOver)),
        ("deleted", |tab| tab.send(Msg::Forgotten { conversation: "secret".into(), answer: Ok("".into()) })),
        ("past retention", |tab| {
            tab.say("Hello");
            tab.end(code::NO_CONVERSATION);
        }),
    ];
    for (ending, end) in endings {
        let mut tab = Browser::default().open(shopper("token", "ann"));
        tab.talk("secret");
        let mut tab = address_in_basket(tab);
        assert!(tab.browser.stored_text().contains(ADDRESS));
        end(&mut tab);
        assert_eq!(address(&tab), None, "{ending}");
        assert!(!tab.browser.stored_text().contains(ADDRESS), "{ending}");
    }
}

#[test]
fn a_guests_value_is_gone_after_an_idle_hour() {
    let browser = address_in_basket(Tab::talking()).browser;
    browser.wait(HOUR);
    assert_eq!(address(&browser.open(guest())), None);
    assert!(!browser.stored_text().contains(ADDRESS));
}

#[test]
fn another_tab_does_not_store_over_a_value() {
    for hears_the_note in [true, false] {
        let mut first = Tab::talking();
        let mut second = first.browser.open(guest());
        first = address_in_basket(first);
        if hears_the_note {
            first.tell(&mut second);
        } else {
            second.send(Msg::Woke { stored: Some(first.browser.records()) });
        }
        second.send(Msg::Drafted("Hello".into()));
        assert_eq!(address(&second), Some(ADDRESS));
        assert!(first.browser.stored_text().contains(ADDRESS));
    }
}
