//! A model's arguments get the types that the tool wants, where nothing is lost.

use serde_json::{Value, json};
use webnav_model::Tools;

use crate::mock::*;

async fn received(schema: &Value, written: &Value) -> Option<Value> {
    let tools = Tools::new(vec![tool("t", json!({"properties": {"p": schema}}))]);
    let call = json!({"function": {"name": "t", "arguments": {"p": written}}});
    let script = Script::frames("ollama", &[json!({"message": {"tool_calls": [call]}, "done": true})]);
    let heard = Mock::start("ollama", [script]).await.ask(&[user("Hi")], &tools).await;
    heard.calls[0].arguments.get("p").cloned()
}

#[tokio::test]
async fn a_value_of_the_wrong_type_is_converted() {
    let lines =
        json!({"type": "array", "items": {"type": "object", "properties": {"n": {"type": "integer"}}}});
    for (schema, written, expected) in [
        (json!({"type": "integer"}), json!(" 2 "), json!(2)),
        (json!({"type": "number"}), json!("19.90"), json!(19.9)),
        (json!({"type": "boolean"}), json!("false"), json!(false)),
        (json!({"type": "string"}), json!(7731), json!("7731")),
        (json!({"enum": [1, 2]}), json!("2"), json!(2)),
        (json!({"anyOf": [{"type": "integer"}, {"type": "null"}]}), json!("2"), json!(2)),
        (json!({"anyOf": [lines, {"type": "null"}]}), json!([{"n": "3"}]), json!([{"n": 3}])),
        (lines, json!(r#"[{"n": "3"}]"#), json!([{"n": 3}])),
    ] {
        assert_eq!(received(&schema, &written).await, Some(expected), "{schema}");
    }
    assert_eq!(received(&json!({"type": "string"}), &Value::Null).await, None);
}

#[tokio::test]
async fn a_value_that_fits_or_would_lose_something_is_left_alone() {
    for (schema, written) in [
        (json!({"type": "integer"}), json!("007")),
        (json!({"type": "integer"}), json!("2.5")),
        (json!({"type": "integer"}), json!("two")),
        (json!({"type": "integer"}), json!("123456789012345678901234")),
        (json!({"type": "number"}), json!("1,299")),
        (json!({"type": "string"}), json!(19.9)),
        (json!({"type": "string"}), json!("2")),
        (json!({"type": ["string", "integer"]}), json!("2")),
        (json!({"type": ["string", "null"]}), Value::Null),
        (json!({}), json!("true")),
    ] {
        assert_eq!(received(&schema, &written).await, Some(written), "{schema}");
    }
}
