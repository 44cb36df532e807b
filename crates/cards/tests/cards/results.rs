use fastrand::Rng;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use webnav_cards::{ToolResult, Verdict, listings, redact};

use crate::{any_json, jumble, rows};

fn as_text(value: &Value) -> Value {
    json!([{"type": "text", "text": value.to_string()}])
}

/// An answer in each place where some SDK or merchant puts it.
fn placements(answer: &Value) -> Vec<Value> {
    let mut beside = answer.clone();
    beside["content"] = json!([]);
    vec![
        answer.clone(),
        beside,
        json!({"result": answer}),
        json!({"response": answer}),
        json!({"content": as_text(answer), "isError": false, "_meta": {"a": 1}}),
        json!({"content": as_text(answer), "requestId": 7}),
        json!({"content": answer.to_string()}),
        json!({"content": as_text(answer), "structuredContent": answer}),
        json!({"content": as_text(answer), "structuredContent": {"result": answer.to_string()}}),
        json!({"structuredContent": {"result": answer}}),
        json!({"ok": true, "data": answer}),
    ]
}

#[test]
fn an_answer_reads_the_same_wherever_it_is_put() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..500 {
        let data =
            json!({"order": any_json(&mut rng, &["ok", "error", "data", "a"], &["false", "{}", "x"], 3)});
        let (ok, display) = (rng.bool(), json!({"title": "Hello"}));
        let error_code = (!ok).then(|| "SOLD_OUT".to_owned());
        let answer =
            json!({"ok": ok, "error_code": error_code, "message": "Hi", "data": data, "display": display});
        let wanted = ToolResult {
            attachments: Vec::new(),
            verdict: Verdict::Clear,
            text_for_model: "".into(),
            ok,
            error_code,
            message: "Hi".into(),
            data,
            display: Some(display),
            text: "".into(),
        };
        for raw in placements(&answer) {
            assert_eq!(ToolResult::read(raw.clone()), wanted, "{raw}");
        }
    }
}

#[test]
fn a_sloppy_failure_is_never_a_success() {
    for (answer, code, message) in [
        (json!({"ok": "false"}), None, ""),
        (json!({"ok": 0, "msg": "No"}), None, "No"),
        (json!({"Success": false, "errorCode": 404}), Some("404"), ""),
        (json!({"ok": true, "success": false}), None, ""),
        (json!({"error": "No such order"}), None, "No such order"),
        (json!({"error": "auth_required"}), Some("AUTH_REQUIRED"), ""),
        (json!({"error": {"code": "GONE", "message": "No"}}), Some("GONE"), "No"),
        (json!({"errors": [{"message": "No"}]}), None, "No"),
        (json!({"status": "error", "code": "GONE", "message": "No"}), Some("GONE"), "No"),
        (json!({"error_code": "GONE"}), Some("GONE"), ""),
        (json!({"data": {"error_code": "GONE"}}), Some("GONE"), ""),
        (json!({"ok": false, "data": {"error_code": "GONE", "message": "No"}}), Some("GONE"), "No"),
    ] {
        let placed =
            [json!({"content": as_text(&answer)}), json!({"structuredContent": {"result": answer}}), answer];
        for raw in placed {
            let result = ToolResult::read(raw.clone());
            assert_eq!(
                (result.ok, result.error_code.as_deref(), &*result.message),
                (false, code, message),
                "{raw}"
            );
        }
    }
    assert!(!ToolResult::read(json!({"ok": true, "content": as_text(&json!({"ok": false}))})).ok);
    assert!(!ToolResult::read(json!({"resultType": "input_required"})).ok);
}

#[test]
fn the_usual_ways_to_say_no_error_are_a_success() {
    for raw in [
        json!({"error": null, "id": 1}),
        json!({"error": false, "errors": [], "id": 1}),
        json!({"errcode": 0, "errmsg": "ok", "id": 1}),
        json!({"code": 200, "status": "success", "data": {"id": 1}}),
        json!({"ok": "True", "data": "{\"id\": 1}"}),
        json!({"data": {"data": {"id": 1}}}),
    ] {
        let result = ToolResult::read(raw.clone());
        assert_eq!((result.ok, result.error_code, result.data), (true, None, json!({"id": 1})), "{raw}");
    }
    assert!(ToolResult::read(json!({"order_id": "1", "status": "failed"})).ok);
}

#[test]
fn a_tool_error_keeps_the_code_of_a_business_error_inside() {
    let read =
        |text: &str| ToolResult::read(json!({"isError": true, "content": [{"type": "text", "text": text}]}));
    let plain = read("Boom");
    assert_eq!(
        (plain.ok, plain.error_code.as_deref(), &*plain.message),
        (false, Some("MCP_TOOL_ERROR"), "Boom")
    );
    assert!(!read(r#"{"ok": true}"#).ok);
    let raised =
        read(r#"Error executing tool x: {"ok": false, "error_code": "GONE", "display": {"title": "T"}}"#);
    assert_eq!((raised.error_code.as_deref(), raised.display), (Some("GONE"), Some(json!({"title": "T"}))));
}

#[test]
fn prose_is_kept_apart_from_data_and_blocks_make_a_list() {
    let result = ToolResult::read(json!({"content": [
        {"type": "text", "text": "Two found"}, {"type": "image", "data": "AAAA"},
        {"type": "text", "text": "\u{feff}{\"a\": 1}"}, {"type": "resource", "resource": {"text": "{\"a\": 2}"}},
    ]}));
    assert_eq!((&*result.text, result.data), ("Two found", json!([{"a": 1}, {"a": 2}])));
}

#[test]
fn a_product_list_is_found_in_any_usual_shape() {
    let product = json!({"sku": 7, "name": "Tea", "price": 4.5});
    for data in [
        json!({"products": [product, null]}),
        json!([product]),
        json!({"items": [product], "page": 1}),
        json!({"result": {"products": [product]}, "page": 1}),
        json!({"products": {"7": {"title": "Tea", "price": "4.50"}}}),
        product.clone(),
    ] {
        let found =
            listings(&ToolResult::read(json!({"ok": true, "data": data, "currency": "eur"}))).unwrap();
        let found: Vec<_> = found.iter().map(|it| (&*it.sku, &*it.name, it.price, &*it.currency)).collect();
        assert_eq!(found, [("7", "Tea", "4.5".parse().ok(), "EUR")], "{data}");
    }
    assert_eq!(listings(&ToolResult::read(json!({"products": null}))), Some(vec![]));
    assert_eq!(listings(&ToolResult::read(json!({"hello": 1}))), None);
    assert_eq!(listings(&ToolResult::read(json!({"ok": false, "products": [product]}))), None);
}

#[test]
fn a_products_attributes_and_options_are_specs() {
    for (name, written) in [
        ("specs", json!({"Wood": ["Ash", "Oak"]})),
        ("attributes", json!({"Wood": "Ash, Oak"})),
        ("attributes", json!([{"name": "Wood", "options": ["Ash", "Oak"]}])),
        ("attributes", json!([{"name": "Wood", "terms": [{"id": 1, "name": "Ash"}, {"name": "Oak"}]}])),
        ("options", json!([{"name": "Wood", "values": [{"label": "Ash"}, {"label": "Oak"}]}])),
        (
            "attributes",
            json!([{"name": "Wood", "value": "Ash, Oak"}, {"name": "Supplier", "options": ["Mill"], "visible": false}]),
        ),
    ] {
        let found = listings(&ToolResult::read(json!({"products": [{"sku": "S", name: written}]}))).unwrap();
        assert_eq!(rows(&found[0].specs), [("Wood", "Ash, Oak")], "{written}");
    }
}

#[test]
fn a_listing_knows_of_a_sale_and_of_stock_only_what_the_shop_says() {
    for (mut product, is_on_sale, is_in_stock) in [
        (json!({}), false, None),
        (json!({"on_sale": true, "stock_status": "instock"}), true, Some(true)),
        (json!({"regular_price": "12.00", "stock": 0}), true, Some(false)),
        (json!({"regular_price": "9.00", "availability": {"available": false}}), false, Some(false)),
        (json!({"stock_status": "onbackorder"}), false, None),
    ] {
        (product["sku"], product["price"]) = (json!("S"), json!(9));
        let found = listings(&ToolResult::read(json!({"products": [product]}))).unwrap();
        assert_eq!((found[0].is_on_sale, found[0].is_in_stock), (is_on_sale, is_in_stock), "{product}");
    }
}

#[test]
fn a_secret_is_removed_in_every_spelling() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..1000 {
        let odd = ["/", "+", "=", "\"", "\\", "%", "%41", "é", "😀", "a", "<"];
        let secret = format!("{}MIDDLE42{}", jumble(&mut rng, &odd, 3), jumble(&mut rng, &odd, 3));
        let escaped = json!({"echo": secret}).to_string();
        let coded: String = secret.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
        let encoded = utf8_percent_encode(&secret, NON_ALPHANUMERIC).to_string();
        let mut value = json!({&secret: [
            format!("Hi {secret}!"), escaped, escaped.replace('/', "\\/"), json!([escaped]).to_string(), coded,
            format!("/a?t={encoded}"), encoded.replace("%2F", "/").replace("%3D", "%3d"), encoded.replace('%', "%25"),
        ]});
        redact(&mut value, &["", &format!("Bearer {secret}")]);
        let echoes = value["[redacted]"].as_array().unwrap();
        let is_clean = |echo: &str| echo.contains("[redacted]") && !echo.contains("MIDDLE42");
        assert!(echoes.iter().all(|echo| is_clean(echo.as_str().unwrap())), "{secret} {value}");
    }
}

#[test]
fn a_short_header_value_does_not_garble_the_result() {
    let mut value = json!({"price": "12.20", "name": "Shopping bag", "key": "a shop key", "pin": 123456});
    redact(&mut value, &["2", "hopp", "shop", "123456"]);
    assert_eq!(
        value,
        json!({"price": "12.20", "name": "Shopping bag", "key": "a [redacted] key", "pin": "[redacted]"})
    );
}

#[test]
fn a_secret_is_found_after_a_long_near_miss_and_inside_a_run_of_its_own_letters() {
    let (plain, repeating) =
        (format!("{}/end", "abcdefghij-".repeat(3) + &"0123456789".repeat(4)), "a".repeat(8000) + "b");
    for (secret, before, written) in [
        (&plain, &plain[..70], plain.replace('/', "%2F")),
        (&repeating, &*"a".repeat(20_000), repeating.clone()),
    ] {
        let mut value = json!(format!("{before}{written}!"));
        redact(&mut value, &[secret]);
        assert!(value == format!("{before}[redacted]!"));
    }
}
