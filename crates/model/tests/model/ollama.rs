use serde_json::json;
use webnav_model::MAX_OUTPUT_TOKENS;

use crate::mock::*;

#[tokio::test]
async fn a_request_follows_the_chat_format_and_asks_for_a_usable_context() {
    let mock = Mock::agreeable("ollama").await;
    mock.ask(&parallel_history(), &shop_tools()).await;
    let Received { target, body, .. } = mock.last();
    assert_eq!(
        (target.as_str(), &body["model"], &body["stream"]),
        ("/api/chat", &json!("m-1"), &json!(true))
    );
    assert_eq!(body["think"], false);
    assert_eq!(body["options"], json!({"num_ctx": 16384, "num_predict": MAX_OUTPUT_TOKENS}));
    assert_eq!(body["tools"][0]["function"]["parameters"], order_schema());
    let call = json!({"name": "orders_get", "arguments": {"id": "b"}});
    assert_eq!(body["messages"][2]["tool_calls"][1]["function"], call);
    let answer = json!({"role": "tool", "tool_call_id": "b", "tool_name": "orders_get", "content": "lost"});
    assert_eq!(body["messages"][4], answer);
}

#[tokio::test]
async fn whole_calls_on_separate_lines_stay_separate_and_usage_is_read() {
    let call = |id| {
        let calls = json!([{"function": {"index": 0, "name": "orders_get", "arguments": {"id": id}}}]);
        json!({"message": {"role": "assistant", "content": "", "tool_calls": calls}, "done": false})
    };
    let frames = [
        json!({"message": {"role": "assistant", "content": "", "thinking": "hm"}, "done": false}),
        text_frame("ollama", "Looking."),
        call("1"),
        call("2"),
        json!({"done": true, "done_reason": "stop", "prompt_eval_count": 70, "eval_count": 9}),
    ];
    let heard = read("ollama", &frames).await;
    assert_eq!(heard.called(), json!([["orders.get", {"id": "1"}], ["orders.get", {"id": "2"}]]));
    assert_eq!((heard.text.as_str(), heard.tokens), ("Looking.", 79));
    assert_ne!(heard.calls[0].id, heard.calls[1].id);
}
