use serde_json::{Value, json};
use webnav_model::{Error, MAX_OUTPUT_TOKENS, Tools};

use crate::mock::*;

fn block(index: u8, start: Value, deltas: &[Value]) -> Vec<Value> {
    let mut frames = vec![json!({"type": "content_block_start", "index": index, "content_block": start})];
    frames
        .extend(deltas.iter().map(|it| json!({"type": "content_block_delta", "index": index, "delta": it})));
    frames.push(json!({"type": "content_block_stop", "index": index}));
    frames
}

async fn thinks_and_calls() -> Heard {
    let usage = json!({"input_tokens": 5, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 100, "output_tokens": 1});
    let call = |id| json!({"type": "tool_use", "id": id, "name": "orders_get", "input": {}});
    let piece = |json| json!({"type": "input_json_delta", "partial_json": json});
    let thinking = [
        json!({"type": "thinking_delta", "thinking": "Look."}),
        json!({"type": "signature_delta", "signature": "c2ln"}),
    ];
    let frames = [
        vec![
            json!({"type": "message_start", "message": {"content": [], "usage": usage}}),
            json!({"type": "ping"}),
        ],
        block(0, json!({"type": "thinking", "thinking": "", "signature": ""}), &thinking),
        block(1, json!({"type": "text", "text": ""}), &[json!({"type": "text_delta", "text": "Looking."})]),
        block(2, call("toolu_1"), &[piece(""), piece(r#"{"id": "#), piece(r#""1"}"#)]),
        block(3, json!({"type": "redacted_thinking", "data": "ZGF0YQ=="}), &[]),
        block(4, call("toolu_2"), &[piece("")]),
        vec![
            json!({"type": "an_event_yet_to_be_invented"}),
            json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 30}}),
            json!({"type": "message_stop"}),
        ],
    ];
    read("anthropic", &frames.concat()).await
}

#[tokio::test]
async fn a_request_follows_the_messages_format_and_marks_what_to_cache() {
    let mock = Mock::agreeable("anthropic").await;
    mock.ask(&[parallel_history(), vec![user("And?")]].concat(), &shop_tools()).await;
    let sent = mock.last();
    assert_eq!(sent.target, "/v1/messages");
    assert_eq!((&*sent.headers["x-api-key"], &*sent.headers["anthropic-version"]), (KEY, "2023-06-01"));
    let cache = json!({"type": "ephemeral"});
    let expected = json!({
        "model": "m-1", "stream": true, "max_tokens": MAX_OUTPUT_TOKENS, "thinking": {"type": "disabled"},
        "tools": [{"name": "orders_get", "description": "Finds an order", "input_schema": order_schema(), "cache_control": cache}],
        "system": [{"type": "text", "text": "Be brief.", "cache_control": cache}],
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": "Where?"}]},
            {"role": "assistant", "content": [
                {"type": "text", "text": "Looking."},
                {"type": "tool_use", "id": "a", "name": "orders_get", "input": {"id": "a"}},
                {"type": "tool_use", "id": "b", "name": "orders_get", "input": {"id": "b"}},
            ]},
            {"role": "user", "content": [
                {"type": "tool_result", "tool_use_id": "a", "content": "sent"},
                {"type": "tool_result", "tool_use_id": "b", "content": "lost"},
                {"type": "text", "text": "And?", "cache_control": cache},
            ]},
        ],
    });
    assert_eq!(sent.body, expected);
}

#[tokio::test]
async fn text_parallel_calls_and_cached_tokens_are_read() {
    let heard = thinks_and_calls().await;
    assert_eq!(heard.called(), json!([["orders.get", {"id": "1"}], ["orders.get", {}]]));
    assert_eq!((heard.text.as_str(), heard.calls[0].id.as_str(), heard.tokens), ("Looking.", "toolu_1", 155));
}

#[tokio::test]
async fn thinking_goes_back_in_order_within_its_turn_and_to_nobody_else() {
    let mut history = answered(thinks_and_calls().await);
    let mock = Mock::agreeable("anthropic").await;
    mock.ask(&history, &shop_tools()).await;
    let expected = json!([
        {"type": "thinking", "thinking": "Look.", "signature": "c2ln"},
        {"type": "text", "text": "Looking."},
        {"type": "tool_use", "id": "toolu_1", "name": "orders_get", "input": {"id": "1"}},
        {"type": "redacted_thinking", "data": "ZGF0YQ=="},
        {"type": "tool_use", "id": "toolu_2", "name": "orders_get", "input": {}},
    ]);
    assert_eq!(mock.last().body["messages"][1]["content"], expected);

    for provider in ["openai", "responses", "gemini", "ollama"] {
        let other = Mock::agreeable(provider).await;
        other.ask(&history, &shop_tools()).await;
        assert!(!other.last().text.contains("c2ln"), "{provider}");
    }
    history.push(user("And?"));
    mock.ask(&history, &shop_tools()).await;
    assert!(!mock.last().text.contains("c2ln"));
}

#[tokio::test]
async fn refused_thinking_is_left_out_of_that_request_only() {
    let history = answered(thinks_and_calls().await);
    let message = "messages.1.content.0: Invalid `signature` in `thinking` block.";
    let refusal = Script::refusal(400, json!({"type": "error", "error": {"message": message}}));
    let mock = Mock::start("anthropic", [refusal, Script::says("anthropic", &["ok"])]).await;
    for _ in 0..2 {
        assert_eq!(mock.ask(&history, &shop_tools()).await.text, "ok");
    }
    let has_thinking: Vec<_> = mock.received().iter().map(|sent| sent.text.contains("c2ln")).collect();
    assert_eq!(has_thinking, [true, false, true]);
}

#[tokio::test]
async fn past_calls_are_declared_but_forbidden_when_no_tool_is_offered() {
    let mock = Mock::agreeable("anthropic").await;
    mock.ask(&parallel_history(), &Tools::default()).await;
    let body = mock.last().body;
    assert_eq!(
        (&body["tools"][0]["name"], &body["tool_choice"]),
        (&json!("orders_get"), &json!({"type": "none"}))
    );
}

#[tokio::test]
async fn a_refusal_with_no_text_is_an_error() {
    let frames = [
        json!({"type": "message_delta", "delta": {"stop_reason": "refusal"}}),
        json!({"type": "message_stop"}),
    ];
    assert_eq!(read("anthropic", &frames).await.error, Some(Error::Stopped("refusal".into())));
}
