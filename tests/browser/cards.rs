use fastrand::Rng;
use wasm_bindgen_test::wasm_bindgen_test;
use webnav_protocol::Pair;

use crate::widget::{Widget, rendered};

async fn widget_with(card: &str) -> Widget {
    let widget = Widget::new();
    widget.show_card(1, card).await;
    widget
}

/// A basket with these names and quantities.
fn basket(lines: &[(&str, u32)]) -> String {
    let line = |(name, quantity): &(&str, u32)| {
        format!(
            r#"{{"name": "{name}", "quantity": {quantity}, "amount": "${quantity}",
                "less": {{"label": "less {name}", "action": "-{name}"}},
                "more": {{"label": "more {name}", "action": "+{name}"}}}}"#
        )
    };
    format!(r#"{{"lines": [{}]}}"#, lines.iter().map(line).collect::<Vec<_>>().join(","))
}

#[wasm_bindgen_test]
async fn parts_come_in_order_and_markup_stays_text() {
    let widget = widget_with(
        r#"{"buttons": [{"label": "9", "url": "/"}], "cautions": ["8"], "timeline": [{"title": "7"}],
            "fields": [{"value": "6"}], "total": {"value": "5"}, "lines": [{"name": "4"}],
            "subtitle": "2", "badge": "3", "title": "<b>1</b>"}"#,
    )
    .await;
    assert_eq!(widget.texts(".card"), ["<b>1</b>23456789"]);
    assert!(widget.all("b").is_empty());
}

#[wasm_bindgen_test]
async fn a_button_sends_its_action_with_every_input_of_its_card() {
    let widget = widget_with(
        r#"{"inputs": [{"name": "appendChild", "value": "old"}, {"kind": "heading", "label": "More"},
              {"name": "h", "kind": "hidden", "value": "1"}, {"name": "on", "kind": "checkbox"},
              {"name": "size", "kind": "select", "required": true, "choices": [{"label": "Small", "value": "s"}]}],
            "buttons": [{"label": "Go", "action": "go", "primary": true}]}"#,
    )
    .await;
    widget.type_in("[type=text]", "typed");
    widget.one("[type=checkbox]").click();
    let request = widget.press(".card button").await;
    let expected = [("appendChild", "typed"), ("h", "1"), ("on", "true"), ("size", "")];
    assert_eq!(request.values, expected.map(|(name, value)| Pair { name: name.into(), value: value.into() }));
    assert_eq!((request.action.as_str(), request.entry), ("go", 7));
}

#[wasm_bindgen_test]
async fn options_cannot_be_submitted_until_one_is_chosen() {
    let widget =
        widget_with(r#"{"options": [{"label": "A", "prompt": "a"}, {"label": "B", "prompt": "b"}]}"#).await;
    assert_eq!(widget.all(".card button:disabled").len(), 1);
    widget.one("[type=radio]").click();
    rendered().await;
    assert_eq!(widget.press(".card button").await.text, "b");
}

#[wasm_bindgen_test]
async fn a_script_address_makes_no_link_and_no_image() {
    let widget = widget_with(
        r#"{"buttons": [{"label": "Run", "url": " JavaScript:1"}],
            "products": [{"name": "Mug", "url": "data:text/html,1", "image": "javascript:1"}]}"#,
    )
    .await;
    assert_eq!(widget.texts(".name, .buttons :disabled"), ["Mug", "Run"]);
    assert!(widget.all("a, img").is_empty());
}

#[wasm_bindgen_test]
async fn a_changed_card_keeps_the_nodes_of_its_other_parts() {
    let card = |title| format!(r#"{{"title": "{title}", "products": [{{"name": "Mug"}}]}}"#);
    let widget = widget_with(&card("Before")).await;
    let kept = widget.all(".card, .product");
    widget.show_card(2, &card("After")).await;
    assert_eq!((widget.all(".card, .product"), widget.texts("h3")), (kept, vec!["After".into()]));
}

#[wasm_bindgen_test]
async fn an_input_keeps_its_focus_and_its_text_when_another_comes_before_it() {
    let widget = widget_with(r#"{"inputs": [{"name": "note", "label": "Note"}]}"#).await;
    let note = widget.type_in("[aria-label=Note]", "Ring twice");
    widget
        .show_card(2, r#"{"inputs": [{"name": "new"}, {"name": "note", "label": "Note", "value": "Old"}]}"#)
        .await;
    assert_eq!((widget.focused().as_ref(), note.value().as_str()), (Some(&*note), "Ring twice"));
    assert_eq!(widget.all("input").len(), 2);
}

#[wasm_bindgen_test]
async fn the_focus_goes_to_a_refused_input_only_from_inside_its_card() {
    let card = |error| {
        format!(r#"{{"inputs": [{{"name": "a", "error": "{error}"}}], "buttons": [{{"action": "go"}}]}}"#)
    };
    let widget = widget_with(&card("")).await;
    widget.show_card(2, &card("Fill this in.")).await;
    assert_eq!(widget.focused(), None);
    widget.one(".card button").focus().unwrap();
    widget.show_card(3, &card("Still empty.")).await;
    assert_eq!(widget.focused(), Some(widget.one("[aria-invalid]")));
    assert_eq!(widget.texts(".notes"), ["Still empty."]);
}

#[wasm_bindgen_test]
async fn the_focus_stays_on_a_lines_button_and_never_passes_to_another_products() {
    let widget = widget_with(&basket(&[("Mug", 2), ("Lamp", 1)])).await;
    let less = widget.one("[aria-label='less Mug']");
    less.focus().unwrap();
    widget.show_card(2, &basket(&[("Mug", 1), ("Lamp", 1)])).await;
    assert_eq!(widget.focused(), Some(less));
    widget.show_card(3, &basket(&[("Lamp", 1)])).await;
    assert_eq!(widget.focused(), Some(widget.one("#entry7")));
}

#[wasm_bindgen_test]
async fn lines_of_one_name_each_show_their_own_figures() {
    let lines =
        r#"{"lines": [{"name": "Mug", "quantity": 2, "amount": "$4"}, {"name": "Mug", "amount": "$9"}]}"#;
    assert_eq!(widget_with(lines).await.texts(".amount"), ["$4× 2", "$9"]);
}

#[wasm_bindgen_test]
async fn however_a_list_changes_it_shows_its_items_in_order() {
    for seed in 0..20 {
        let (mut rng, widget) = (Rng::with_seed(seed), Widget::new());
        for revision in 1..10 {
            let mut lines = ["a", "b", "c", "d", "e"].map(|name| (name, rng.u32(1..3))).to_vec();
            lines.swap(rng.usize(..5), rng.usize(..5));
            lines.retain(|_| rng.u8(..4) > 0);
            widget.show_card(revision, &basket(&lines)).await;
            let expected: Vec<_> =
                lines.iter().map(|(name, count)| format!("{name}${count}{count}")).collect();
            assert_eq!(widget.texts(".line"), expected, "seed {seed}");
        }
    }
}
