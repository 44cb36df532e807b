//! The one rule that reads a shop's answer to a write. Success needs evidence.

use serde_json::Value;

use super::status::{self, Status};
use crate::{AUTH_REQUIRED, TOOL_ERROR, ToolResult, Verdict, loose, words};

/// A write that names one of these has made it, whatever its tool is called.
const RECORDS: &[&str] = &["order", "refund", "booking", "reservation", "confirmation", "ticket"];
const ID_WORDS: &[&str] = &["id", "no", "number", "reference"];
const MAKING_VERBS: &[&str] = &["book", "create", "pay", "place", "refund", "request", "reserve", "submit"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteOutcome {
    /// The answer shows that the shop did it.
    Done,
    /// The shop turned it down, so nothing happened.
    NotDone,
    /// The shop answered, but only its own words can say whether it did it.
    Sent,
    /// The shop may have acted before something went wrong. The text tells the merchant why nobody knows.
    Unknown(&'static str),
}

/// Reads the `result` of a write's `tools/call`. The returned result agrees with the outcome: it is `ok`
/// only for `Done` and `Sent`, and its verdict is clear only for `Done`.
pub fn read_answer(tool: &str, arguments: &Value, raw: Value) -> (WriteOutcome, ToolResult) {
    if raw.as_object().is_none_or(serde_json::Map::is_empty) {
        let cause = "The server's reply could not be read: its result is empty or not an object.";
        return (WriteOutcome::Unknown(cause), ToolResult::default());
    }
    let mut result = ToolResult::read(raw);
    let outcome = outcome(tool, arguments, &result);
    result.verdict = if outcome == WriteOutcome::Done { Verdict::Clear } else { Verdict::Unstated };
    // The confirmation's badge already says what a bare `true` or an empty list would.
    if result.data.is_boolean() || is_empty(&result.data) {
        result.data = Value::Null;
    }
    match outcome {
        WriteOutcome::NotDone | WriteOutcome::Unknown(_) if result.ok => (outcome, result.into_failure()),
        _ => (outcome, result),
    }
}

fn outcome(tool: &str, arguments: &Value, result: &ToolResult) -> WriteOutcome {
    match result.error_code.as_deref() {
        Some(AUTH_REQUIRED) => WriteOutcome::NotDone,
        Some(TOOL_ERROR) => WriteOutcome::Unknown(
            "The tool failed without an error_code of its own, as when it throws, so it may have acted first.",
        ),
        _ if result.verdict == Verdict::Contradictory => WriteOutcome::Unknown(
            "The server's reply reads as a success and as a failure: answer `ok: true`, or `ok: false` with the error.",
        ),
        _ if !result.ok => WriteOutcome::NotDone,
        _ => outcome_in_data(tool, arguments, result),
    }
}

/// No failure was stated, so the data decides.
fn outcome_in_data(tool: &str, arguments: &Value, result: &ToolResult) -> WriteOutcome {
    let data = loose::unwrapped(&result.data);
    let is_affirmed = result.verdict == Verdict::Clear;
    let makes_something = words(tool).iter().any(|word| MAKING_VERBS.contains(&word.as_str()));
    match stated_status(data, tool, arguments) {
        // Beside `ok: true`, the status of an order that was only changed may be older than this call.
        Some(Status::Refusal) if is_affirmed && !makes_something => WriteOutcome::Sent,
        Some(Status::Refusal) => WriteOutcome::NotDone,
        _ if is_affirmed => WriteOutcome::Done,
        _ if result.verdict == Verdict::UnknownCode || has_refused_part(data, tool, arguments) => {
            WriteOutcome::Sent
        }
        Some(Status::Success) => WriteOutcome::Done,
        None if names_new_record(data, tool, arguments) => WriteOutcome::Done,
        Some(Status::Unclear) | None => WriteOutcome::Sent,
    }
}

fn stated_status(data: &Value, tool: &str, arguments: &Value) -> Option<Status> {
    let read = |status| status::read(status, tool, arguments);
    if data.is_boolean() {
        return Some(read(data));
    }
    let members = data.as_object()?;
    // `refund_status` is about a refund tool's own work, while `status` beside it may be the order's.
    let own_names: Vec<String> = words(tool).iter().map(|word| format!("{word}_status")).collect();
    let names: Vec<&str> = own_names.iter().map(String::as_str).chain(["status"]).collect();
    if let Some(status) = loose::member(data, &names) {
        return Some(read(status));
    }
    let flags = members.iter().filter(|(name, value)| {
        value.is_boolean()
            && (status::is_past_tense_of(name, tool) || loose::is_any(name, &["done", "accepted"]))
    });
    // A `state` may be a province and a `code` a coupon, so these count only when their meaning is clear.
    let others = members.iter().filter(|(name, _)| loose::is_any(name, &["state", "result", "outcome"]));
    let coded = members.iter().filter(|(name, _)| loose::is_any(name, &["code", "status_code"]));
    let coded = coded.map(|(_, code)| read(code)).filter(|status| *status == Status::Refusal);
    coded.chain(flags.chain(others).map(|(_, value)| read(value))).find(|status| *status != Status::Unclear)
}

/// Whether something inside went wrong, as in `{"order_id": 7, "payment": {"status": "declined"}}`.
fn has_refused_part(value: &Value, tool: &str, arguments: &Value) -> bool {
    let is_refusal = |name: &str, member: &Value| {
        let is_status = words(name).last().is_some_and(|last| last == "status");
        let is_denied_flag =
            *member == false && loose::is_any(name, &["approved", "confirmed", "created", "placed"]);
        is_denied_flag || is_status && status::read(member, tool, arguments) == Status::Refusal
    };
    match value {
        Value::Array(entries) => entries.iter().any(|entry| has_refused_part(entry, tool, arguments)),
        Value::Object(members) => members
            .iter()
            .any(|(name, member)| is_refusal(name, member) || has_refused_part(member, tool, arguments)),
        _ => false,
    }
}

/// Whether the data holds an identifier or a payment address that the shop has made. An identifier that
/// only repeats an argument proves nothing.
fn names_new_record(data: &Value, tool: &str, arguments: &Value) -> bool {
    let tool_words = words(tool);
    let is_identifier = |name: &str| match words(name).as_slice() {
        [only] => only == "id",
        [record, last] => {
            let is_record = RECORDS.contains(&record.as_str()) || tool_words.last() == Some(record);
            is_record && ID_WORDS.contains(&last.as_str()) || loose::is_named(name, "pay_url")
        }
        _ => false,
    };
    let given: Vec<String> =
        arguments.as_object().into_iter().flatten().filter_map(|(_, it)| loose::scalar(it)).collect();
    let is_new = |value: &Value| {
        loose::scalar(value)
            .is_some_and(|id| !["", "0", "false"].contains(&id.as_str()) && !given.contains(&id))
    };
    data.as_object().into_iter().flatten().any(|(name, value)| is_identifier(name) && is_new(value))
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Array(entries) => entries.iter().all(is_empty),
        Value::Object(members) => members.values().all(is_empty),
        _ => loose::is_blank(value),
    }
}
