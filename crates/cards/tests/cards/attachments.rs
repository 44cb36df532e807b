//! Content blocks that hold no text.

use serde_json::{Value, json};
use webnav_cards::{Drawn, Lang, ToolResult, plain_text};

use crate::draw_in;

const INVOICE: &str = "https://shop.example/invoices/7.pdf";

fn draw(blocks: Value) -> Drawn {
    // Python's SDKs copy the blocks into `structuredContent`.
    let copied = json!({ "content": blocks, "structuredContent": { "result": blocks } });
    let drawn = draw_in(Lang::negotiate("en"), "get_invoice", json!({ "content": blocks }));
    assert_eq!(draw_in(Lang::negotiate("en"), "get_invoice", copied), drawn);
    drawn
}

#[test]
fn a_link_becomes_one_button_with_or_without_text_beside_it() {
    let link = json!({ "type": "resource_link", "uri": INVOICE, "name": "7.pdf", "title": "Invoice 7" });
    let file = json!({ "type": "resource", "resource": { "uri": INVOICE, "blob": "AAAA" } });
    for (blocks, subtitle, label) in [
        (json!([link, link]), "", "Invoice 7"),
        (json!([{ "type": "text", "text": "Here it is." }, link]), "Here it is.", "Invoice 7"),
        (json!([file]), "", "Open"),
    ] {
        let Drawn { card, notes } = draw(blocks);
        let card = card.unwrap();
        let buttons: Vec<_> = card.buttons.iter().map(|button| (&*button.label, &*button.url)).collect();
        assert_eq!((&*card.subtitle, buttons, notes.len()), (subtitle, vec![(label, INVOICE)], 0));
    }
}

#[test]
fn what_cannot_be_shown_is_reported_to_shopper_model_and_merchant() {
    for block in [
        json!({ "type": "image", "mimeType": "image/png", "data": "AAAA" }),
        json!({ "type": "audio", "mimeType": "audio/wav", "data": "AAAA" }),
        json!({ "type": "resource_link", "uri": "file:///srv/7.pdf", "name": "7" }),
        json!({ "type": "resource_link", "uri": "javascript:alert(1)", "name": "7" }),
    ] {
        let Drawn { card, notes } = draw(json!([block]));
        let card = card.unwrap();
        assert!(card.buttons.is_empty() && plain_text(&card).contains("cannot be shown"), "{card:?}");
        assert!(notes[0].contains(block["type"].as_str().unwrap()), "{notes:?}");
    }
}

#[test]
fn a_link_for_the_model_alone_is_not_shown() {
    let blocks =
        json!([{ "type": "resource_link", "uri": INVOICE, "annotations": { "audience": ["assistant"] } }]);
    assert!(ToolResult::read(json!({ "content": blocks })).text_for_model.contains(INVOICE));
    assert_eq!(draw(blocks).card, None);
}
