use serde_json::json;
use webnav_model::{Error, MAX_OUTPUT_TOKENS};

use crate::mock::*;

#[tokio::test]
async fn a_request_follows_the_generate_content_format() {
    let mock = Mock::agreeable("gemini").await;
    mock.ask(&parallel_history(), &shop_tools()).await;
    let sent = mock.last();
    assert_eq!(sent.target, "/v1beta/models/m-1:streamGenerateContent?alt=sse");
    assert_eq!(sent.headers["x-goog-api-key"], KEY);
    let expected = json!({
        "generationConfig": {"maxOutputTokens": MAX_OUTPUT_TOKENS, "thinkingConfig": {"thinkingLevel": "MINIMAL"}},
        "tools": [{"functionDeclarations": [
            {"name": "orders_get", "description": "Finds an order", "parametersJsonSchema": order_schema()},
        ]}],
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "contents": [
            {"role": "user", "parts": [{"text": "Where?"}]},
            {"role": "model", "parts": [
                {"text": "Looking."},
                {
                    "functionCall": {"id": "a", "name": "orders_get", "args": {"id": "a"}},
                    "thoughtSignature": "skip_thought_signature_validator",
                },
                {"functionCall": {"id": "b", "name": "orders_get", "args": {"id": "b"}}},
            ]},
            {"role": "user", "parts": [
                {"functionResponse": {"id": "a", "name": "orders_get", "response": {"output": "sent"}}},
                {"functionResponse": {"id": "b", "name": "orders_get", "response": {"output": "lost"}}},
            ]},
        ],
    });
    assert_eq!(sent.body, expected);
}

#[tokio::test]
async fn parallel_calls_get_ids_and_their_signature_goes_back_from_storage() {
    let usage = json!({"promptTokenCount": 80, "candidatesTokenCount": 12, "thoughtsTokenCount": 8, "totalTokenCount": 100});
    let calls = json!([
        {"functionCall": {"name": "orders_get", "args": {"id": "1"}}, "thoughtSignature": "c2ln"},
        {"functionCall": {"name": "orders_get"}},
    ]);
    let frames = [
        json!({"candidates": [{"content": {"parts": [{"text": "hm", "thought": true}, {"text": "Looking."}]}}]}),
        json!({"candidates": [{"content": {"parts": calls}, "finishReason": "STOP"}], "usageMetadata": usage}),
    ];
    let heard = read("gemini", &frames).await;
    assert_eq!(heard.called(), json!([["orders.get", {"id": "1"}], ["orders.get", {}]]));
    assert_eq!((heard.text.as_str(), heard.tokens), ("Looking.", 100));
    assert_ne!(heard.calls[0].id, heard.calls[1].id);

    let mock = Mock::agreeable("gemini").await;
    mock.ask(&answered(heard), &shop_tools()).await;
    let parts = &mock.last().body["contents"][1]["parts"];
    assert_eq!(
        (parts[1].get("thoughtSignature"), parts[2].get("thoughtSignature")),
        (Some(&json!("c2ln")), None)
    );
}

#[tokio::test]
async fn a_blocked_prompt_or_reply_is_an_error_with_its_reason() {
    for (frame, reason) in [
        (json!({"promptFeedback": {"blockReason": "SAFETY"}}), "SAFETY"),
        (json!({"candidates": [{"finishReason": "RECITATION"}]}), "RECITATION"),
    ] {
        assert_eq!(read("gemini", &[frame]).await.error, Some(Error::Stopped(reason.into())));
    }
}
