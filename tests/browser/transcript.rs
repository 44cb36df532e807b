use wasm_bindgen_test::wasm_bindgen_test;
use webnav_protocol::{Event, Patch};
use webnav_session::{Msg, Note, Record};

use crate::widget::{Widget, rendered, words};

#[wasm_bindgen_test]
async fn entries_end_in_order_and_at_their_newest_however_they_arrive() {
    for seed in 0..30 {
        let mut arriving = [
            words(1, 1, "old"),
            words(2, 0, "tw"),
            words(2, 2, "two"),
            words(1, 3, "one"),
            words(3, 4, "three"),
        ];
        fastrand::Rng::with_seed(seed).shuffle(&mut arriving);
        let widget = Widget::new();
        for entry in arriving {
            widget.show(entry).await;
        }
        assert_eq!(widget.texts(".bubble"), ["one", "two", "three"], "seed {seed}");
    }
}

#[wasm_bindgen_test]
async fn the_first_patch_shows_at_once_and_an_unfinished_entry_is_dropped() {
    let widget = Widget::new();
    widget.show(words(1, 1, "Kept")).await;
    widget.show(words(2, 0, "Hel")).await;
    widget.hear(Event::Patch(Patch { entry: 2, keep: 1, extend: "lo".into(), marks: Vec::new() })).await;
    assert_eq!(widget.texts(".bubble"), ["Kept", "Hello"]);
    widget.hear(Event::State(Box::default())).await;
    assert_eq!(widget.texts(".bubble"), ["Kept"]);
}

#[wasm_bindgen_test]
async fn history_is_drawn_from_its_end() {
    let widget = Widget::new();
    let record = Record { conversation: "secret".into(), ..Record::default() };
    widget.chat.dispatch(Msg::OtherTab(Note::Advanced, record));
    for id in 1..=500 {
        widget.show(words(id, id, &id.to_string())).await;
    }
    assert!(widget.all(".bubble").is_empty());
    widget.hear(Event::State(Box::default())).await;
    assert_eq!(widget.texts(".bubble"), ["497", "498", "499", "500"]);
}

#[wasm_bindgen_test]
async fn the_next_conversations_entry_takes_nothing_from_one_with_the_same_id() {
    let widget = Widget::new();
    widget.show(words(1, 1, "Private")).await;
    widget.chat.dispatch(Msg::StartOver);
    widget.show(words(1, 1, "New")).await;
    assert_eq!(widget.texts(".bubble"), ["New"]);
}

#[wasm_bindgen_test]
async fn destroying_leaves_the_frame_as_the_loader_made_it() {
    let widget = Widget::new();
    widget.show_card(1, r#"{"buttons": [{"label": "Go", "action": "go"}]}"#).await;
    widget.chat.dispatch(Msg::Heard(Some(Event::Entry(words(8, 2, "Not drawn yet").into()))));
    widget.destroy();
    widget.chat.dispatch(Msg::StartOver);
    rendered().await;
    let classes: Vec<_> = widget.all(".panel *").iter().map(|element| element.class_name()).collect();
    assert_eq!(classes, ["header", "avatar", "heading", "close", "body", "composer", "input", "send"]);
}
