//! The shop's content, put through the search and the card rules that the assistant uses.

use serde_json::{Map, Value, json};
use webnav_cards::{CardContext, Drawn, Lang, Replacements, Strings, ToolResult, listings};
use webnav_demo_shop::{CURRENCY, STARTERS, help_pages};
use webnav_search::{Document, Index, WORTH_SHOWING, passages};

use crate::open_shop;

/// The titles of the `(title, body)` pairs that are worth showing for a question, best first.
fn found<'a>(documents: &'a [(String, String)], question: &str) -> Vec<&'a str> {
    let index = Index::build(documents.iter().map(|(title, body)| Document { key: "", title, body }));
    let hits = index.search(question, 24).into_iter().filter(|hit| hit.coverage >= WORTH_SHOWING);
    hits.map(|hit| documents[hit.position].0.as_str()).collect()
}

fn draw(tool: &str, result: Value) -> Drawn {
    let replacements = Replacements::default();
    let strings = Strings::new(Lang::negotiate("en"), &replacements);
    CardContext { strings, currency: CURRENCY, login_url: "/login", order_button: &|_| None }
        .card(tool, &ToolResult::read(result))
}

#[tokio::test]
async fn keyword_search_answers_the_starters_and_the_category_picker() {
    let shop = open_shop().await;
    let catalogue = listings(&ToolResult::read(shop.call("list_products", json!({})).await)).unwrap();
    let products: Vec<_> = catalogue
        .iter()
        .map(|item| (item.name.clone(), format!("{} {}", item.category, item.desc)))
        .collect();
    let help: Vec<_> = help_pages()
        .iter()
        .flat_map(|page| passages(page.title, page.markdown))
        .map(|passage| (passage.heading, passage.markdown))
        .collect();

    assert_eq!(found(&products, STARTERS[0])[0], "Waxed Field Jacket");
    for question in &STARTERS[1..] {
        assert!(found(&help, question)[0].ends_with(question), "{question}");
    }
    let picker = draw("list_categories", shop.call("list_categories", json!({})).await).card.unwrap();
    assert_eq!(picker.options.len(), 4);
    for choice in picker.options {
        let names = found(&products, &choice.prompt);
        let shelf = catalogue.iter().filter(|item| item.category == choice.label);
        let missing: Vec<_> = shelf.filter(|item| !names[..6].contains(&item.name.as_str())).collect();
        assert!(missing.is_empty(), "{}: {names:?}", choice.prompt);
    }
}

#[tokio::test]
async fn every_tool_gives_a_card_with_nothing_dropped() {
    let shopper = open_shop().await.signed_in("first").await;
    let arguments = json!({ "order_id": "FW-1001", "items": [{ "sku": "KT-MUG", "quantity": 1 }] });
    let reads = ["list_products", "list_categories", "list_orders", "query_order", "query_logistics"];
    for tool in reads.into_iter().chain(["top_up_wallet", "create_order", "create_refund"]) {
        let result = shopper.call(tool, arguments.clone()).await;
        assert_eq!(result["ok"], true, "{tool}");
        let drawn = draw(tool, result);
        assert!(drawn.card.is_some() && drawn.notes.is_empty(), "{tool}: {:?}", drawn.notes);
    }
}

#[test]
fn only_the_gallerys_example_of_mistakes_loses_anything() {
    let examples: Map<String, Value> = serde_json::from_str(include_str!("../../gallery.json")).unwrap();
    for (name, result) in examples {
        let drawn = draw("", result);
        assert!(drawn.card.is_some(), "{name}");
        assert_eq!(drawn.notes.is_empty(), !name.starts_with("Mistakes"), "{name}: {:?}", drawn.notes);
    }
}
