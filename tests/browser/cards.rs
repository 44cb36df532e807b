use wasm_bindgen_test::wasm_bindgen_test;
use webnav_protocol::{Card, Pair};
use webnav_widget::card::{Place, Press, card};
use webnav_widget::dom::El;
use webnav_widget::json::parse;

use crate::stage::{Recorder, attached, recorder, texts};

fn draw(json: &str) -> (El, &'static Recorder) {
    let stage = recorder();
    (attached(card(&parse::<Card>(json).unwrap(), Place { stage, entry: 7 })), stage)
}

#[wasm_bindgen_test]
fn parts_come_in_order_and_markup_stays_text() {
    let (card, _) = draw(
        r#"{"buttons": [{"label": "8", "url": "/"}], "cautions": ["7"], "timeline": [{"title": "6"}],
            "fields": [{"value": "5"}], "total": {"value": "4"}, "subtitle": "2", "badge": "3", "title": "<b>1</b>"}"#,
    );
    assert_eq!(card.text_content().unwrap(), "<b>1</b>2345678");
    assert!(card.find("b").is_none());
}

#[wasm_bindgen_test]
fn a_button_sends_its_action_with_every_input_of_its_card() {
    let (card, stage) = draw(
        r#"{"inputs": [{"name": "appendChild", "value": "kept"}, {"kind": "heading", "label": "More"},
              {"name": "h", "kind": "hidden", "value": "1"}, {"name": "on", "kind": "checkbox", "value": "true"},
              {"name": "off", "kind": "checkbox"},
              {"name": "size", "kind": "select", "required": true, "choices": [{"label": "Small", "value": "s"}]}],
            "buttons": [{"label": "Go", "action": "go", "primary": true}]}"#,
    );
    card.find("button").unwrap().click();
    let (request, press) = stage.asked.take().remove(0);
    let expected = [("appendChild", "kept"), ("h", "1"), ("on", "true"), ("size", "")];
    assert_eq!(request.values, expected.map(|(name, value)| Pair { name: name.into(), value: value.into() }));
    assert_eq!((request.action.as_str(), request.entry, press), ("go", 7, Press::Once));
}

#[wasm_bindgen_test]
fn options_cannot_be_submitted_until_one_is_chosen() {
    let (card, stage) =
        draw(r#"{"options": [{"label": "A", "prompt": "a"}, {"label": "B", "prompt": "b"}]}"#);
    let submit = card.find("button").unwrap();
    assert!(submit.is(":disabled"));
    card.find_all("[type=radio]")[1].click();
    submit.click();
    assert_eq!(stage.asked.take().remove(0).0.text, "b");
}

#[wasm_bindgen_test]
fn adding_a_product_names_it() {
    let (card, stage) = draw(
        r#"{"products": [{"name": "Mug", "button": {"label": "Add", "action": "add"}}, {"name": "Lamp"}]}"#,
    );
    assert_eq!(texts(&card, ".name"), ["Mug", "Lamp"]);
    card.find("[aria-label='Add: Mug']").unwrap().click();
    assert_eq!(stage.asked.take().remove(0).1, Press::Add("Mug".into()));
}

#[wasm_bindgen_test]
fn a_script_address_makes_no_link_and_no_image() {
    let (card, _) = draw(
        r#"{"buttons": [{"label": "Run", "url": " JavaScript:1"}],
            "products": [{"name": "Mug", "url": "data:text/html,1", "image": "javascript:1"}]}"#,
    );
    assert!(card.find("a, img, button:enabled").is_none());
}
