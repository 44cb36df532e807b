//! What is made of the tools that a server lists.

use serde_json::{Value, json};
use webnav_mcp::Tool;

use crate::mock::*;

async fn listed(tools: Value) -> Vec<Tool> {
    let mock = Mock::on("tools/list", move |seen| seen.result(json!({"tools": tools}))).await;
    mock.client().discover(PATIENT).await.unwrap().tools
}

async fn schema(schema: &Value) -> Value {
    listed(json!([{"name": "t", "inputSchema": schema}])).await[0].input_schema.take()
}

#[tokio::test]
async fn a_schema_as_php_writes_it_is_mended_at_any_depth() {
    for (written, mended) in [
        (json!({"properties": [], "required": null}), json!({"properties": {}})),
        (json!({"properties": {"a": [], "b": null}}), json!({"properties": {"a": {}, "b": {}}})),
        (json!({"required": {"0": "a", "2": "b", "3": "a"}}), json!({"required": ["a", "b"]})),
        (
            json!({"properties": {"a": {"required": true}, "b": {"required": false}}, "required": ["c"]}),
            json!({"properties": {"a": {}, "b": {}}, "required": ["c", "a"]}),
        ),
        (
            json!({"type": ["int", "null"], "minimum": "0", "exclusiveMinimum": true, "exclusiveMaximum": false}),
            json!({"type": ["integer", "null"], "exclusiveMinimum": 0}),
        ),
        (json!({"items": [], "enum": {"1": "a"}, "description": null}), json!({"items": {}, "enum": ["a"]})),
    ] {
        assert_eq!(schema(&written).await, mended);
        let nest = |inner| json!({"$defs": {"d": {"anyOf": [{"items": inner}]}}});
        assert_eq!(schema(&nest(written)).await, nest(mended));
    }
}

#[tokio::test]
async fn a_valid_schema_is_left_as_it_is() {
    let like_keywords =
        json!({"required": {"const": null}, "type": {"default": {"properties": [], "type": "int"}}});
    let valid = json!({"properties": like_keywords, "required": [], "additionalProperties": false});
    assert_eq!(schema(&valid).await, valid);
}

#[tokio::test]
async fn a_tool_that_runs_only_as_a_task_is_left_out() {
    let tools =
        ["required", "optional", "forbidden"].map(|it| json!({"name": it, "execution": {"taskSupport": it}}));
    let names: Vec<_> = listed(json!(tools)).await.into_iter().map(|tool| tool.name).collect();
    assert_eq!(names, ["optional", "forbidden"]);
}

#[tokio::test]
async fn an_empty_cursor_is_followed_and_ends_the_list_if_it_is_refused() {
    for (refusal, count) in
        [(None, 2), (Some(Reply::error(200, -32602, "Bad cursor")), 1), (Some(Reply::text(400, "")), 1)]
    {
        let mock = Mock::on("tools/list", move |seen| match (seen.body["params"].get("cursor"), &refusal) {
            (None, _) => seen.result(json!({"tools": [{"name": "a"}], "nextCursor": ""})),
            (_, None) => seen.result(json!({"tools": [{"name": "b"}]})),
            (_, Some(refusal)) => refusal.clone(),
        });
        assert_eq!(mock.await.client().discover(PATIENT).await.unwrap().tools.len(), count);
    }
}
