use fastrand::Rng;
use serde_json::{Value, json};
use webnav_cards::{Lang, link, plain_text};
use webnav_protocol::{Card, Tone};

use crate::{any_json, draw_in, pick, rows};

fn card(tool: &str, raw: Value) -> Card {
    let drawn = draw_in(Lang::En, tool, raw);
    assert_eq!(drawn.notes, [""; 0]);
    drawn.card.unwrap()
}

fn text(tool: &str, data: Value) -> String {
    plain_text(&card(tool, json!({"ok": true, "data": data})))
}

#[test]
fn every_example_in_the_manual_gives_a_card_without_notes() {
    let examples: Vec<_> = include_str!("../../../../docs/cards.md").split("```json").skip(1).collect();
    assert!(examples.len() >= 7);
    for example in examples {
        let raw = serde_json::from_str(example.split("```").next().unwrap()).unwrap();
        assert_ne!(plain_text(&card("any_tool", raw)), "");
    }
}

#[test]
fn malformed_parts_are_dropped_and_noted_while_the_rest_shows() {
    let drawn = draw_in(
        Lang::En,
        "x",
        json!({"display": {
            "title": 42, "subtitle": {"a": 1}, "items": null, "feilds": [],
            "fields": [{"label": "Gift", "value": true}, {"label": "Note", "value": null}, {"label": "X", "value": {"a": 1}}],
            "buttons": [{"label": "Bad", "url": "javascript:go()"}, {"label": "Good", "url": "/a", "style": "secondary"}],
            "products": {"name": "Tea", "price": "from 5", "image": "tea.png"},
        }}),
    );
    let card = drawn.card.unwrap();
    assert_eq!(plain_text(&card), "42\nGift: Yes\nNote: —\n1. Tea · from 5\nGood: /a");
    assert!(!card.buttons[0].primary && card.products[0].button.is_none());
    let places: Vec<_> = drawn.notes.iter().map(|note| note.split(':').next().unwrap()).collect();
    assert_eq!(places, ["display", "subtitle", "fields[2]", "products", "buttons[0]"]);
}

#[test]
fn an_option_leads_to_the_url_else_the_prompt_else_its_value() {
    let with = |submit: Value| {
        let card =
            card("x", json!({"display": {"options": [{"label": "A B", "value": 1}], "submit": submit}}));
        (card.options[0].url.clone(), card.options[0].prompt.clone(), card.submit.label, card.submit.new_tab)
    };
    let both = json!({"url": "/w?m={value}&l={label}", "prompt": "No", "label": "Go", "target": "_blank"});
    assert_eq!(with(both), ("/w?m=1&l=A%20B".into(), "".into(), "Go".into(), true));
    assert_eq!(
        with(json!({"prompt": "Show {label}"})),
        ("".into(), "Show A B".into(), "Continue".into(), false)
    );
    assert_eq!(with(Value::Null).1, "1");
}

#[test]
fn the_five_known_tools_have_default_cards() {
    let products = json!({"products": [{"sku": "T", "name": "Tea", "price": "4.5", "url": "/t", "specs": {"Net": "1 kg"}}]});
    assert_eq!(text("list_products", products.clone()), "1. Tea · $4.50 · Net: 1 kg · /t");
    assert_eq!(card("listProducts", products).products[0].button.as_ref().unwrap().action, "add T");
    let order = json!({"order_id": "S1", "status": "paid", "amount": 9, "currency": "EUR", "address": "Main St",
        "items": [{"sku": "T", "name": "Tea", "qty": "2"}]});
    assert_eq!(text("query_order", order), "Order S1 · Paid\n- 2 × Tea · T\nTotal: €9.00\nAddress: Main St");
    let parcel = json!({"orderId": "S1", "carrier": "Post", "tracking_no": 77, "status": "IN_TRANSIT",
        "tracks": [{"time": "09:10", "desc": "Left the depot"}]});
    assert_eq!(
        text("query_logistics", parcel),
        "Delivery of order S1 · In transit\nCarrier: Post\nTracking number: 77\n- 09:10 · Left the depot"
    );
    let placed = json!({"order": {"order_id": "S2", "pay_url": "https://pay.example/S2", "amount": "39.98"}});
    assert_eq!(
        text("create_order", placed),
        "Order S2 placed\nTotal: $39.98\nPay now: https://pay.example/S2"
    );
    let refund = json!({"refund_id": "R1", "status": "pending", "amount": "199.00"});
    assert_eq!(
        text("create_refund", refund.clone()),
        "Refund requested · Pending\nRefund number: R1\nAmount: $199.00"
    );
    let chinese = draw_in(Lang::ZhHant, "create_refund", refund).card.unwrap();
    assert_eq!(plain_text(&chinese), "已申請退款 · 待處理\n退款編號: R1\n金額: US$199.00");
}

#[test]
fn any_other_result_is_readable() {
    let data = json!({"total": 2, "member": {"firstName": "Ann", "vip": false}, "tags": ["a", "b"], "help_url": "/help",
        "orders": [{"order_id": "S1", "status": "shipped", "total": 5, "currency": "GBP"}, {"gift": true}]});
    assert_eq!(
        text("my_account", data),
        "Total: 2\nMember · First name: Ann\nMember · Vip: No\nTags: a, b\nS1: Status: Shipped\nTotal: £5.00\n\
         Orders 2: Gift: Yes\nHelp URL: /help"
    );
    assert_eq!(
        card("hours", json!({"content": [{"type": "text", "text": "Open 9 to 5"}]})).subtitle,
        "Open 9 to 5"
    );
    assert_eq!(text("my_orders", json!({"orders": []})), "Nothing was found.");
    assert_eq!(draw_in(Lang::En, "ping", json!({"ok": true})).card, None);
}

#[test]
fn members_with_private_names_get_no_row() {
    let order = json!({"order_id": "S1", "_debug": {"sql": "x"}, "internal_note": "x", "costPrice": 2, "api_key": "x",
        "customer": {"name": "Ann", "customer_ip": "x"}, "ip_rating": "IP67", "tip": "Keep dry"});
    assert_eq!(text("query_order", order), "Order S1\nCustomer · Name: Ann\nIp rating: IP67\nTip: Keep dry");
}

#[test]
fn failures_show_their_message_and_code_or_ask_to_sign_in() {
    let failed =
        card("create_order", json!({"ok": false, "message": "Sold out", "data": {"error_code": "GONE"}}));
    assert_eq!((failed.tone, &*failed.subtitle), (Tone::Error, "Sold out"));
    assert_eq!(rows(&failed.fields), [("Error code", "GONE")]);
    let login = card("x", json!({"ok": false, "error_code": "AUTH_REQUIRED"}));
    assert_eq!((login.tone, &*login.buttons[0].url), (Tone::Login, "/login"));
    let own = card("x", json!({"ok": false, "error_code": "AUTH_REQUIRED", "display": {"title": "Connect"}}));
    assert_eq!(own, Card { tone: Tone::Login, title: "Connect".into(), ..Card::default() });
}

#[test]
fn oversized_results_are_cut_and_say_so() {
    let products: Vec<_> = (0..500).map(|sku| json!({"sku": sku, "name": "Tea", "price": 1})).collect();
    let drawn = draw_in(Lang::En, "x", json!({"display": {"title": "茶".repeat(999), "products": products}}));
    let cut = drawn.card.unwrap();
    assert_eq!((cut.title.chars().count(), cut.products.len(), drawn.notes.len()), (301, 30, 2));
    assert_eq!(cut.cautions, ["There is more than fits here."]);
    assert_eq!(card("list_products", json!({"products": products})).subtitle, "Showing 30 of 500");
    let generic = draw_in(Lang::En, "x", json!({"rows": products})).card.unwrap();
    assert_eq!((generic.fields.len(), generic.cautions.len()), (60, 1));
}

#[test]
fn no_result_gives_an_unchecked_address_and_every_failure_has_a_card() {
    let keys: Vec<_> =
        "ok data display content text error title fields items products buttons options submit \
        label value url prompt name sku price image specs pay_url tracks amount qty currency"
            .split(' ')
            .collect();
    let texts = [
        "",
        "/a",
        "//b.example",
        "javascript:go()",
        "{value}",
        "https://a.example",
        "1,5",
        "茶",
        "{\"ok\":0}",
    ];
    let (mut rng, mut addresses) = (Rng::with_seed(7), 0);
    for _ in 0..10_000 {
        let tool =
            pick(&mut rng, &["list_products", "query_order", "query_logistics", "create_order", "other"]);
        let mut any = |keys, depth| any_json(&mut rng, keys, &texts, depth);
        let part = ["label", "value", "url", "name", "image"];
        let display = json!({"buttons": any(&part, 2), "products": any(&part, 2), "options": any(&part, 2), "submit": any(&part, 1)});
        for raw in [any(&keys, 4), json!({"display": display})] {
            let ok = crate::read(tool, raw.clone()).ok;
            let card = draw_in(Lang::En, tool, raw.clone()).card.unwrap_or_default();
            assert_eq!(ok, card.tone != Tone::Error, "{raw}");
            let products = card.products.iter().flat_map(|product| [&product.url, &product.image]);
            let others = card.buttons.iter().map(|it| &it.url).chain(card.options.iter().map(|it| &it.url));
            for address in products.chain(others).filter(|address| !address.is_empty()) {
                assert_eq!(link::checked(address).as_ref(), Some(address));
                addresses += 1;
            }
        }
    }
    assert!(addresses > 300);
}

#[test]
fn only_data_that_shows_an_order_announces_one() {
    let prose = card("create_order", json!({"content": [{"type": "text", "text": "Sold out"}]}));
    assert_eq!(prose, Card { subtitle: "Sold out".into(), ..Card::default() });
    let declined = card("create_order", json!({"order_id": "S1", "status": "declined"}));
    assert_eq!(
        (declined.tone, &*plain_text(&declined)),
        (
            Tone::Error,
            "That didn’t work\nThe shop could not complete the request.\nOrder number: S1\nStatus: Declined"
        )
    );
    let held = card("create_order", json!({"order_id": "S1", "status": "fraud_review"}));
    assert_eq!((held.tone, &*plain_text(&held)), (Tone::Plain, "Order S1 · Fraud review"));
    assert_eq!(card("create_order", json!({"order_id": "S1"})).tone, Tone::Success);
}
