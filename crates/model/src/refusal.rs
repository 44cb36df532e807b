//! Reads a provider's error: what went wrong, and how long to wait before asking again.

use std::time::{Duration, SystemTime};

use reqwest::Response;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::Value;

use crate::Error;

const MAX_BODY_BYTES: usize = 16 * 1024;
/// Gemini's mark of a bad key, which it refuses with a 400.
const BAD_KEY: &str = "API_KEY_INVALID";
/// The marks of OpenAI, Anthropic and Gemini for an allowance that no short wait renews.
const SPENT: [&str; 5] =
    ["insufficient_quota", "billing_hard_limit", "credit balance is too low", "API usage limits", "PerDay"];
/// Groq's codes for a call that the model wrote badly.
const BAD_CALL: [&str; 2] = ["tool_use_failed", "output_parse_failed"];
/// OpenAI, Groq, Azure and Gemini name a wait after these words.
const BEFORE_WAIT: [&str; 3] = ["try again in ", "retry after ", "retry in "];

pub(crate) async fn of_response(mut response: Response) -> Error {
    let status = response.status();
    if status.is_redirection() {
        let message = "a redirect, which is not followed; set the model URL to the final address".into();
        return Error::Provider { status: status.as_u16(), message, wait: None };
    }
    let wait = wait_in_headers(response.headers());
    let mut body = Vec::new();
    while body.len() < MAX_BODY_BYTES
        && let Ok(Some(bytes)) = response.chunk().await
    {
        body.extend_from_slice(&bytes);
    }
    let body = serde_json::from_slice(&body).unwrap_or_default();
    classify(status.as_u16(), &body, status.canonical_reason(), wait)
}

/// An error that came inside a stream, after the status 200.
pub(crate) fn in_stream(error: &Value) -> Error {
    let number = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
    let is = |kind: &str| error["type"] == kind || error["code"] == kind;
    let status = match number {
        Some(status @ 400..600) => status,
        _ if is("rate_limit_error") || is("rate_limit_exceeded") => 429,
        _ if is("invalid_request_error") || is("invalid_prompt") || is("context_length_exceeded") => 400,
        _ if is("overloaded_error") => 529,
        _ => 500,
    };
    classify(status, error, None, None)
}

fn classify(status: u16, body: &Value, reason: Option<&str>, wait: Option<Duration>) -> Error {
    let message = sentence(body).unwrap_or_else(|| reason.unwrap_or("no reason given").into());
    let whole = body.to_string();
    let has_any = |marks: &[&str]| marks.iter().any(|mark| whole.contains(mark));
    if status == 401 || whole.contains(BAD_KEY) {
        // The server's own message is left out, because it often quotes part of the key.
        Error::Key
    } else if has_any(&BAD_CALL) {
        Error::BadCall(message)
    } else if status == 402 || has_any(&SPENT) {
        Error::Quota(message)
    } else {
        let wait = wait.or_else(|| retry_delay(body)).or_else(|| wait_in_sentence(&message));
        Error::Provider { status, message, wait }
    }
}

/// The sentence in an error body, in any of the shapes that servers give it.
fn sentence(body: &Value) -> Option<String> {
    match body {
        Value::String(sentence) => Some(sentence.clone()),
        Value::Array(errors) => sentence(errors.first()?),
        // FastAPI puts the name of the offending member in `loc`, and not in its message.
        _ if body["loc"].is_array() => Some(format!("{} at {}", body["msg"].as_str()?, body["loc"])),
        // OpenRouter's own sentence only says that the provider behind it complained.
        _ if body["metadata"]["raw"].is_string() => sentence(&body["metadata"]["raw"]),
        _ => ["message", "error", "detail"].iter().find_map(|key| sentence(body.get(key)?)),
    }
}

fn wait_in_headers(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    if let Some(millis) = header("retry-after-ms") {
        return Some(seconds(millis)? / 1000);
    }
    let value = header(RETRY_AFTER.as_str())?;
    seconds(value).or_else(|| httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok())
}

/// Gemini's `RetryInfo`. Its OpenAI-compatible endpoint wraps the error in a list.
fn retry_delay(body: &Value) -> Option<Duration> {
    match body {
        Value::Array(items) => items.iter().find_map(retry_delay),
        _ if body["retryDelay"].is_string() => duration(body["retryDelay"].as_str()?),
        _ => ["error", "details"].iter().find_map(|key| retry_delay(body.get(key)?)),
    }
}

fn wait_in_sentence(message: &str) -> Option<Duration> {
    BEFORE_WAIT.iter().find_map(|words| duration(message.split_once(words)?.1))
}

/// Reads the start of a text such as `20ms`, `1m30.5s` or `7 seconds`.
fn duration(text: &str) -> Option<Duration> {
    let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let rest = rest.trim_start();
    let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
    let first = match unit.trim_end_matches('s') {
        _ if unit == "ms" => seconds(number)? / 1000,
        "" | "second" => seconds(number)?,
        "m" | "minute" => seconds(number)?.saturating_mul(60),
        "h" | "hour" => seconds(number)?.saturating_mul(3600),
        _ => return None,
    };
    let more = if matches!(unit, "h" | "m") { duration(rest) } else { None };
    Some(first.saturating_add(more.unwrap_or_default()))
}

fn seconds(number: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(number.parse().ok()?).ok()
}
