use serde_json::{Value, json};
use webnav_model::{Error, MAX_OUTPUT_TOKENS};

use crate::mock::*;

pub const WANTS_RESPONSES: &str = "Function tools with reasoning_effort are not supported for m-1 in \
    /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.";
const NO_SUCH_EFFORT: &str = "Unsupported value: 'reasoning_effort' does not support that with this model.";

fn item(event: &str, item: Value) -> Value {
    json!({"type": format!("response.output_item.{event}"), "item": item})
}

async fn thinks_and_calls() -> Heard {
    let call = |id, arguments| json!({"type": "function_call", "id": "fc_1", "call_id": id, "name": "orders_get", "arguments": arguments});
    let usage = json!({"input_tokens": 90, "output_tokens": 30, "total_tokens": 120});
    let frames = [
        json!({"type": "response.created", "response": {"status": "in_progress", "error": null, "usage": null}}),
        item("added", json!({"type": "reasoning", "id": "rs_1", "summary": []})),
        thinking_frame("responses", "Look it up."),
        item("done", json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2ln"})),
        item("added", json!({"type": "message", "content": []})),
        text_frame("responses", "Looking."),
        json!({"type": "response.output_text.done", "text": "Looking."}),
        item("added", call("call_1", "")),
        json!({"type": "response.function_call_arguments.delta", "delta": r#"{"id":"1"}"#}),
        item("done", call("call_1", r#"{"id":"1"}"#)),
        json!({"type": "response.an_event_yet_to_be_invented"}),
        item("done", call("call_2", r#"{"id":"2"}"#)),
        json!({"type": "response.completed", "response": {"usage": usage}}),
    ];
    read("responses", &frames).await
}

#[tokio::test]
async fn a_request_follows_the_responses_format_and_stores_nothing() {
    let mock = Mock::agreeable("responses").await;
    mock.ask(&parallel_history(), &shop_tools()).await;
    let sent = mock.last();
    assert_eq!((&*sent.target, &sent.headers["authorization"]), ("/v1/responses", &format!("Bearer {KEY}")));
    let expected = json!({
        "model": "m-1", "stream": true, "store": false, "max_output_tokens": MAX_OUTPUT_TOKENS,
        "reasoning": {"effort": "none"},
        "tools": [{"type": "function", "name": "orders_get", "description": "Finds an order", "parameters": order_schema(), "strict": false}],
        "instructions": "Be brief.",
        "input": [
            {"type": "message", "role": "user", "content": "Where?"},
            {"type": "message", "role": "assistant", "content": "Looking.", "phase": "commentary"},
            {"type": "function_call", "call_id": "a", "name": "orders_get", "arguments": r#"{"id":"a"}"#},
            {"type": "function_call", "call_id": "b", "name": "orders_get", "arguments": r#"{"id":"b"}"#},
            {"type": "function_call_output", "call_id": "a", "output": "sent"},
            {"type": "function_call_output", "call_id": "b", "output": "lost"},
        ],
    });
    assert_eq!(sent.body, expected);
}

#[tokio::test]
async fn text_calls_and_usage_are_read_and_reasoning_goes_back_within_its_turn() {
    let heard = thinks_and_calls().await;
    assert_eq!(heard.called(), json!([["orders.get", {"id": "1"}], ["orders.get", {"id": "2"}]]));
    assert_eq!((&*heard.text, &*heard.calls[0].id, heard.tokens), ("Looking.", "call_1", 120));

    let mut history = answered(heard);
    let mock = Mock::agreeable("responses").await;
    mock.ask(&history, &shop_tools()).await;
    assert_eq!(
        mock.last().body["input"][1],
        json!({"type": "reasoning", "encrypted_content": "c2ln", "summary": []})
    );
    history.push(user("And?"));
    mock.ask(&history, &shop_tools()).await;
    assert!(!mock.last().text.contains("c2ln"));
}

#[tokio::test]
async fn what_the_server_refuses_of_the_history_is_left_out() {
    let history = answered(thinks_and_calls().await);
    for (message, left_out) in [
        ("The encrypted content could not be verified.", "c2ln"),
        ("Unknown parameter: 'input[2].phase'.", "phase"),
    ] {
        let mock =
            Mock::start("responses", [Script::error(400, message), Script::says("responses", &["ok"])]).await;
        assert_eq!(mock.ask(&history, &shop_tools()).await.text, "ok");
        let held: Vec<_> = mock.received().iter().map(|sent| sent.text.contains(left_out)).collect();
        assert_eq!(held, [true, false], "{message}");
    }
}

#[tokio::test]
async fn a_model_that_always_reasons_is_reached_through_the_responses_api_with_nothing_configured() {
    let refusals = [NO_SUCH_EFFORT, NO_SUCH_EFFORT, WANTS_RESPONSES, NO_SUCH_EFFORT, NO_SUCH_EFFORT];
    let scripts = refusals.map(|message| Script::error(400, message)).into_iter();
    let mock = Mock::start("openai", scripts.chain([Script::says("responses", &["ok"])])).await;
    for _ in 0..2 {
        assert_eq!(mock.greet().await.text, "ok");
    }
    let sent = mock.last();
    assert_eq!((&*sent.target, &sent.body["reasoning"]), ("/v1/responses", &json!({"effort": "low"})));
    assert_eq!(mock.received().len(), 7, "the refusals are met once");
}

#[tokio::test]
async fn an_error_event_is_read_in_either_of_its_shapes() {
    let error = json!({"type": "error", "code": "insufficient_quota", "message": "Spent"});
    for frame in [json!({"type": "error", "error": error}), error] {
        assert_eq!(read("responses", &[frame]).await.error, Some(Error::Quota("Spent".into())));
    }
}
