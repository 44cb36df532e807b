use std::collections::BTreeSet;

use serde_json::{Value, json};
use webnav_model::Tools;

use crate::mock::*;

async fn declared(tools: &Tools) -> Vec<Value> {
    let mock = Mock::agreeable("openai").await;
    mock.ask(&[user("Hi")], tools).await;
    mock.last().body["tools"].as_array().unwrap().iter().map(|tool| tool["function"].clone()).collect()
}

async fn offered(schema: Value) -> Value {
    declared(&Tools::new(vec![tool("t", schema)])).await[0]["parameters"].take()
}

async fn calling(functions: impl IntoIterator<Item = Value>) -> Mock {
    let calls: Value = functions.into_iter().map(|function| json!({"function": function})).collect();
    Mock::start(
        "ollama",
        [Script::frames("ollama", &[json!({"message": {"tool_calls": calls}, "done": true})])],
    )
    .await
}

#[tokio::test]
async fn any_names_become_safe_and_distinct_and_map_back() {
    let mut random = fastrand::Rng::with_seed(4);
    let long = "n".repeat(63);
    let pieces = ["a", ".", "_", "/", "1", "_2", "訂", "單", " ", long.as_str()];
    for _ in 0..20 {
        let name = |_| (0..random.usize(..4)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let real: BTreeSet<String> = (0..60).map(name).collect();
        let tools = Tools::new(real.iter().map(|name| tool(name, json!({}))).collect());
        let safe = declared(&tools).await;
        for name in safe.iter().map(|tool| tool["name"].as_str().unwrap()) {
            assert!(
                name.len() <= 64 && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'),
                "{name}"
            );
            assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)), "{name}");
        }
        let heard = calling(safe).await.ask(&[user("Hi")], &tools).await;
        assert_eq!(Vec::from_iter(heard.calls.iter().map(|call| &call.name)), Vec::from_iter(&real));
    }
}

#[tokio::test]
async fn a_safe_name_keeps_its_spelling_whatever_the_order() {
    let mut specs = vec![tool("a.b", json!({})), tool("a_b", order_schema())];
    let first = declared(&Tools::new(specs.clone())).await;
    assert_eq!((&first[1]["name"], &first[1]["parameters"]), (&json!("a_b"), &order_schema()));
    specs.reverse();
    assert_eq!(declared(&Tools::new(specs)).await, first);
}

#[tokio::test]
async fn argument_names_that_a_provider_refuses_are_mapped_both_ways() {
    let schema =
        json!({"properties": {"訂單": {"type": "string"}, "$top": {}, "n": {}}, "required": ["訂單"]});
    let properties =
        json!({"__": {"type": "string", "description": "訂單"}, "_top": {"description": "$top"}, "n": {}});
    assert_eq!(
        offered(schema.clone()).await,
        json!({"type": "object", "properties": properties, "required": ["__"]})
    );

    let tools = Tools::new(vec![tool("t", schema)]);
    let call = json!({"name": "t", "arguments": {"__": "7", "_top": 1, "n": 2}});
    let mock = calling([call.clone()]).await;
    let heard = mock.ask(&[user("Hi")], &tools).await;
    assert_eq!(heard.called(), json!([["t", {"訂單": "7", "$top": 1, "n": 2}]]));
    mock.ask(&answered(heard), &tools).await;
    assert_eq!(mock.last().body["messages"][2]["tool_calls"][0]["function"], call);
}

#[tokio::test]
async fn properties_are_reduced_to_what_every_provider_takes() {
    let item = json!({"type": "object", "properties": {"next": {"$ref": "#/$defs/Item"}}});
    for (property, expected) in [
        (json!(true), json!({})),
        (json!({"type": "array"}), json!({"type": "array", "items": {}})),
        (json!({"type": "array", "items": [{"type": "string"}]}), json!({"type": "array", "items": {}})),
        (json!({"type": ["string", "null", "null"]}), json!({"type": ["string", "null"]})),
        (
            json!({"type": "int", "required": true, "minimum": 1, "exclusiveMinimum": true}),
            json!({"minimum": 1}),
        ),
        (json!({"oneOf": [{"const": "a"}], "x-widget": 1}), json!({"anyOf": [{"enum": ["a"]}]})),
        (json!({"$ref": "https://elsewhere.example/s.json"}), json!({})),
        (
            json!({"description": "d", "allOf": [{"$ref": "#/$defs/Item"}]}),
            json!({"description": "d", "type": "object", "properties": {"next": {}}}),
        ),
    ] {
        let schema = json!({"$schema": "draft-07", "$defs": {"Item": item}, "properties": {"p": property}});
        assert_eq!(offered(schema).await, json!({"type": "object", "properties": {"p": expected}}));
    }
}

#[tokio::test]
async fn the_root_is_always_a_plain_object() {
    assert_eq!(offered(Value::Null).await, json!({"type": "object", "properties": {}}));
    let by = |kind: &str| json!({"properties": {"by": {"const": kind}, kind: {"type": "string"}}, "required": [kind]});
    let properties = json!({
        "by": {"anyOf": [{"enum": ["id"]}, {"enum": ["email"]}]}, "id": {"type": "string"}, "email": {"type": "string"},
    });
    assert_eq!(
        offered(json!({"oneOf": [by("id"), by("email")]})).await,
        json!({"type": "object", "properties": properties})
    );

    let mut either = order_schema();
    either["anyOf"] = json!([{"required": ["id"]}]);
    assert_eq!(offered(either).await, order_schema());
}

#[tokio::test]
async fn references_that_multiply_are_cut_short() {
    let level = |at: usize| {
        let properties: Value =
            (0..10).map(|key| (format!("k{key}"), json!({"$ref": format!("#/$defs/{at}")}))).collect();
        json!({"properties": properties})
    };
    let mut schema = level(0);
    schema["$defs"] = (0..10).map(|at| (at.to_string(), level(at + 1))).collect();
    assert!(offered(schema).await.to_string().len() < 50_000);
}
