use serde_json::{Value, json};
use webnav_model::{Error, MAX_OUTPUT_TOKENS};

use crate::mock::*;

fn delta(delta: Value) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]})
}

fn finish(reason: &str) -> Value {
    json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
}

/// One frame for each `[index, id, name, arguments]`, leaving out what is null.
fn call_frames(deltas: &Value, reason: &str) -> Vec<Value> {
    let frames = deltas.as_array().unwrap().iter().map(|it| {
        let mut call = json!({"index": it[0], "id": it[1], "function": {"name": it[2], "arguments": it[3]}});
        call["function"].as_object_mut().unwrap().retain(|_, value| !value.is_null());
        call.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        delta(json!({"content": null, "tool_calls": [call]}))
    });
    frames.chain([finish(reason), json!("[DONE]")]).collect()
}

#[tokio::test]
async fn a_request_follows_the_chat_completions_format() {
    let mock = Mock::agreeable("openai").await;
    mock.ask(&parallel_history(), &shop_tools()).await;
    let sent = mock.last();
    assert_eq!(sent.target, "/v1/chat/completions");
    assert_eq!(sent.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(sent.headers["content-type"], "application/json");
    let function =
        json!({"name": "orders_get", "description": "Finds an order", "parameters": order_schema()});
    let expected = json!({
        "model": "m-1", "stream": true, "stream_options": {"include_usage": true}, "max_tokens": MAX_OUTPUT_TOKENS,
        "reasoning_effort": "none",
        "tools": [{"type": "function", "function": function}],
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Where?"},
            {"role": "assistant", "content": "Looking.", "tool_calls": [
                {"type": "function", "id": "a", "function": {"name": "orders_get", "arguments": r#"{"id":"a"}"#}},
                {"type": "function", "id": "b", "function": {"name": "orders_get", "arguments": r#"{"id":"b"}"#}},
            ]},
            {"role": "tool", "tool_call_id": "a", "content": "sent"},
            {"role": "tool", "tool_call_id": "b", "content": "lost"},
        ],
    });
    assert_eq!(sent.body, expected);
}

#[tokio::test]
async fn two_calls_are_read_however_the_server_numbers_them() {
    let (n, a, b) = ("orders_get", r#"{"id":"1"}"#, r#"{"id":"2"}"#);
    let (head, one, two) = (r#"{"id":"#, r#""1"}"#, r#""2"}"#);
    let cases = json!({
        "interleaved": [[0, "a", n, ""], [1, "b", n, head], [0, null, null, a], [1, null, null, two]],
        "no index": [[null, "a", n, head], [null, null, null, one], [null, "b", n, ""], [null, null, null, b]],
        "no index, by id": [[null, "a", n, head], [null, "b", n, head], [null, "a", null, one], [null, "b", null, two]],
        "shared index": [[0, "a", n, head], [0, null, null, one], [0, "b", n, head], [0, null, null, two]],
        "shared index and id": [[0, "a", n, a], [0, "a", n, b]],
        "neither index nor id": [[null, null, n, a], [null, null, n, b]],
        "counted from one": [[1, "a", n, head], [1, null, null, one], [2, "b", n, b]],
        "objects": [[0, "a", n, {"id": "1"}], [1, "b", n, {"id": "2"}]],
        "name on every delta": [[0, "a", n, head], [0, "a", n, one], [0, "a", n, ""], [1, "b", n, b]],
        "empty strings": [[0, "a", n, head], [0, "", "", one], [1, "b", n, b]],
        "new id on every delta": [[0, "a", n, head], [0, "x", null, one], [1, "b", n, b]],
        "empty object first": [[0, "a", n, "{}"], [0, null, null, a], [1, "b", n, b]],
        "name last": [[0, "a", null, a], [0, null, n, null], [1, "b", n, b]],
        "index moves on": [[0, "a", n, head], [1, null, null, one], [2, "b", n, b]],
    });
    for (case, deltas) in cases.as_object().unwrap() {
        // Some servers say "stop" here.
        for reason in ["tool_calls", "stop"] {
            let heard = read("openai", &call_frames(deltas, reason)).await;
            assert_eq!(
                heard.called(),
                json!([["orders.get", {"id": "1"}], ["orders.get", {"id": "2"}]]),
                "{case}"
            );
            assert!(!heard.calls[0].id.is_empty() && heard.calls[0].id != heard.calls[1].id, "{case}");
        }
    }
}

#[tokio::test]
async fn arguments_that_are_not_json_stay_text_and_none_are_an_empty_object() {
    let deltas = json!([[0, "a", "x", "{id: 1"], [1, "b", "y", ""], [2, "c", "z", "null"]]);
    let heard = read("openai", &call_frames(&deltas, "tool_calls")).await;
    assert_eq!(heard.called(), json!([["x", "{id: 1"], ["y", {}], ["z", {}]]));
}

#[tokio::test]
async fn a_call_cut_before_its_arguments_does_not_pass_for_one_without_any() {
    let heard = read("openai", &call_frames(&json!([[0, "a", "cancel_all", ""]]), "length")).await;
    assert_eq!(heard.called(), json!([["cancel_all", ""]]));
}

#[tokio::test]
async fn usage_after_the_finish_is_counted_and_done_is_optional() {
    let usage = json!({"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 107});
    for choices in [json!([]), Value::Null] {
        let frames =
            [text_frame("openai", "Hi"), finish("stop"), json!({"choices": choices, "usage": usage})];
        let heard = read("openai", &frames).await;
        assert_eq!((heard.text.as_str(), heard.tokens, heard.error), ("Hi", 107, None));
    }
}

#[tokio::test]
async fn reasoning_is_hidden_while_text_parts_and_refusals_are_shown() {
    let parts = json!([{"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}, {"type": "text", "text": "A"}]);
    let frames = [
        delta(json!({"content": null, "reasoning_content": "hm"})),
        delta(json!({"content": parts})),
        delta(json!({"content": null, "refusal": "B"})),
        json!("[DONE]"),
    ];
    assert_eq!(read("openai", &frames).await.text, "AB");
}

#[tokio::test]
async fn a_server_that_does_not_stream_is_understood() {
    let call = json!({"id": "a", "type": "function", "function": {"name": "orders_get", "arguments": "{}"}});
    let body =
        json!({"choices": [{"message": {"content": "Hi", "tool_calls": [call]}, "finish_reason": "stop"}]});
    let script = Script::new(200, "application/json; charset=utf-8", format!("{body:#}"));
    let heard = Mock::start("openai", [script]).await.greet().await;
    assert_eq!((heard.text.as_str(), heard.called()), ("Hi", json!([["orders.get", {}]])));
}

#[tokio::test]
async fn a_limit_or_filter_that_leaves_nothing_is_an_error() {
    for reason in ["length", "content_filter"] {
        let frames = [delta(json!({"reasoning_content": "hm"})), finish(reason), json!("[DONE]")];
        assert_eq!(read("openai", &frames).await.error, Some(Error::Stopped(reason.into())));
    }
}

#[tokio::test]
async fn gemini_gets_its_signature_back_on_this_wire_too() {
    let extra = json!({"google": {"thought_signature": "c2ln"}});
    let call =
        json!({"id": "", "function": {"name": "orders_get", "arguments": "{}"}, "extra_content": extra});
    let heard = read("openai", &[delta(json!({"tool_calls": [call]})), finish("stop")]).await;
    let mock = Mock::agreeable("openai").await;
    mock.ask(&answered(heard), &shop_tools()).await;
    assert_eq!(mock.last().body["messages"][2]["tool_calls"][0]["extra_content"], extra);
}

#[tokio::test]
async fn a_refusal_teaches_the_servers_dialect_once() {
    let mut frames = call_frames(&json!([[0, "a", "orders_get", "{}"]]), "tool_calls");
    frames.insert(0, delta(json!({"reasoning_content": "Look it up."})));
    let history = [answered(read("openai", &frames).await), vec![user("And?")]].concat();
    let lessons = [
        ("Use 'max_completion_tokens' instead.", "/max_completion_tokens", Some(json!(MAX_OUTPUT_TOKENS))),
        ("Unknown field stream_options", "/stream_options", None),
        (
            "`reasoning_content` must be passed back",
            "/messages/2/reasoning_content",
            Some(json!("Look it up.")),
        ),
        ("Unexpected role 'user' after role 'tool'", "/messages/4/role", Some(json!("assistant"))),
    ];
    for (message, pointer, expected) in lessons {
        let refusal = Script::refusal(400, json!({"error": {"message": message}}));
        let mock = Mock::start("openai", [refusal.clone(), Script::says("openai", &["ok"])]).await;
        for _ in 0..2 {
            assert_eq!(mock.ask(&history, &shop_tools()).await.text, "ok");
        }
        let sent = mock.received();
        assert_eq!((sent.len(), &sent[1].text), (3, &sent[2].text), "{message}");
        assert_ne!(sent[0].body.pointer(pointer), expected.as_ref(), "{message}");
        assert_eq!(sent[1].body.pointer(pointer), expected.as_ref(), "{message}");

        let stubborn = Mock::start("openai", [refusal]).await;
        assert_eq!(stubborn.greet().await.error, refused(400, message));
        assert_eq!(
            stubborn.received().len(),
            5,
            "one more for the lesson, and three for ways to ask for thinking"
        );
    }
}

#[tokio::test]
async fn openrouter_gets_its_encrypted_reasoning_back_and_its_providers_words_are_reported() {
    let sealed = json!({"type": "reasoning.encrypted", "data": "c2ln", "id": "a", "index": 0});
    let details = json!([{"type": "reasoning.text", "text": "hm"}, sealed]);
    let mut frames = call_frames(&json!([[0, "a", "orders_get", "{}"]]), "tool_calls");
    frames.insert(1, delta(json!({"reasoning_details": details})));
    let mock = Mock::agreeable("openai").await;
    mock.ask(&answered(read("openai", &frames).await), &shop_tools()).await;
    assert_eq!(mock.last().body["messages"][2]["reasoning_details"], json!([sealed]));

    let error = json!({"error": {"message": "Provider returned error", "metadata": {"raw": "Bad schema"}}});
    let heard = Mock::start("openai", [Script::refusal(400, error)]).await.greet().await;
    assert_eq!(heard.error, refused(400, "Bad schema"));
}
