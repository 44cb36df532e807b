//! Which failures get a second request, and after what wait.

use std::time::Duration;

use serde_json::json;
use webnav_model::Error;

use crate::mock::*;

#[tokio::test]
async fn a_chance_failure_is_mended_by_a_second_request() {
    let bad_call =
        json!({"error": {"code": "tool_use_failed", "type": "invalid_request_error", "message": "Failed"}});
    let malformed = json!({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]});
    let mut cases = vec![
        ("openai", Script::refusal(400, bad_call.clone())),
        ("openai", Script::frames("openai", &[bad_call])),
        ("gemini", Script::frames("gemini", &[malformed])),
    ];
    cases.extend(PROVIDERS.map(|provider| (provider, Script::says(provider, &[" "]))));
    for (provider, failure) in cases {
        let mock = Mock::start(provider, [failure, Script::says(provider, &["Hi"])]).await;
        assert_eq!(mock.greet().await.text, "Hi", "{provider}");
        let sent = mock.received();
        assert_eq!((sent.len(), &sent[0].text), (2, &sent[1].text), "{provider}");
    }
}

#[tokio::test]
async fn an_empty_reply_is_asked_for_again_once_and_both_are_counted() {
    for (provider, requests) in [("gemini", 2), ("anthropic", 1)] {
        let mock = Mock::start(provider, [Script::says(provider, &[])]).await;
        let heard = mock.ask(&parallel_history(), &shop_tools()).await;
        assert_eq!((heard.error, mock.received().len()), (None, requests), "{provider}");
        assert_eq!(heard.tokens as usize, requests * webnav_model::estimate_tokens(&mock.last().text));
    }
}

#[tokio::test]
async fn a_wait_is_read_wherever_the_provider_names_it() {
    let retry_info = json!({"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37.5s"});
    let gemini = json!({"error": {"code": 429, "message": "Busy", "details": [{}, retry_info]}});
    let in_stream =
        json!({"error": {"code": "rate_limit_exceeded", "message": "Please try again in 37.5s."}});
    for script in [
        Script::error(429, "Busy").header("retry-after", "37.5"),
        Script::error(429, "Busy").header("retry-after", "38").header("retry-after-ms", "37500"),
        Script::refusal(429, json!([gemini])),
        Script::refusal(429, gemini),
        Script::error(429, "Limit reached. Please try again in 37500ms. Visit our site."),
        Script::error(429, "Limit reached. Please try again in 0m37.5s."),
        Script::error(429, "Limit reached. Please retry after 37.5 seconds."),
        Script::frames("openai", &[in_stream]),
    ] {
        let mock = Mock::start("openai", [script]).await;
        let error = mock.greet().await.error.unwrap();
        assert_eq!(
            (error.wait(), mock.received().len()),
            (Some(Duration::from_millis(37_500)), 1),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_spent_quota_or_a_bad_key_is_named_and_not_retried() {
    let quota = |message: &str| Error::Quota(message.into());
    let daily = json!([{"violations": [{"quotaId": "RequestsPerDayPerProject"}]}, {"retryDelay": "1s"}]);
    for (status, error, expected) in [
        (429, json!({"code": "insufficient_quota", "message": "Spent"}), quota("Spent")),
        (429, json!({"message": "Spent", "details": daily}), quota("Spent")),
        (402, json!({"message": "Spent"}), quota("Spent")),
        (400, json!({"message": "Your credit balance is too low"}), quota("Your credit balance is too low")),
        (400, json!({"message": "Not valid", "details": [{"reason": "API_KEY_INVALID"}]}), Error::Key),
        (401, json!({"message": "Not valid"}), Error::Key),
    ] {
        let mock = Mock::start("openai", [Script::refusal(status, json!({"error": error}))]).await;
        assert!(!expected.is_about_the_request());
        assert_eq!((mock.greet().await.error, mock.received().len()), (Some(expected), 1));
    }
}
