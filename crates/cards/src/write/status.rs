//! What a `status` in the answer to a write says about that write.

use serde_json::Value;

use super::order::places_order;
use crate::{loose, result::envelope::is_error_status, words};

/// One of these anywhere in a status makes it a refusal, as in `payment_failed`.
const REFUSING_WORDS: &[&str] = &[
    "blocked",
    "declined",
    "denied",
    "error",
    "expired",
    "fail",
    "failed",
    "failure",
    "forbidden",
    "ineligible",
    "insufficient",
    "invalid",
    "refused",
    "rejected",
    "unauthorized",
    "unavailable",
    "unsuccessful",
    "失敗",
    "失败",
    "拒絕",
    "拒绝",
];
const REFUSING_PHRASES: &[&str] = &["not_allowed", "not_eligible", "not_found", "out_of_stock", "sold_out"];
/// These make any status unclear, as in `partially_failed`, `not_confirmed` and `no_error`.
const QUALIFIERS: &[&str] = &["no", "not", "partial", "partially"];
/// The shop took the request, whatever it was.
const TAKEN: &[&str] = &[
    "accepted",
    "approved",
    "done",
    "ok",
    "queued",
    "received",
    "refund_pending",
    "refunded",
    "requested",
    "submitted",
    "succeeded",
    "success",
    "successful",
    "成功",
];
/// Something now exists. After a cancellation, these may be the state that the order was left in.
const UNDER_WAY: &[&str] = &[
    "active",
    "awaiting_payment",
    "booked",
    "complete",
    "completed",
    "confirmed",
    "created",
    "new",
    "on_hold",
    "open",
    "paid",
    "pending",
    "pending_payment",
    "placed",
    "processed",
    "processing",
    "reserved",
    "scheduled",
    "unpaid",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Success,
    Refusal,
    Unclear,
}

/// Whether the tool's job is to cancel something, so that "cancelled" is its success.
pub fn cancels(tool: &str) -> bool {
    words(tool)
        .iter()
        .any(|word| word.starts_with("cancel") || ["void", "unsubscribe"].contains(&word.as_str()))
}

pub(super) fn read(status: &Value, tool: &str, arguments: &Value) -> Status {
    match status {
        Value::Bool(true) => return Status::Success,
        Value::Bool(false) => return Status::Refusal,
        _ if is_error_status(status) => return Status::Refusal,
        _ => {}
    }
    let text = loose::scalar(status).unwrap_or_default();
    let status_words = words(&text);
    let has_any = |wanted: &[&str]| status_words.iter().any(|word| wanted.contains(&word.as_str()));
    let was_asked_for = loose::text(arguments, &["status"]).eq_ignore_ascii_case(&text) && !text.is_empty();
    if was_asked_for || is_past_tense_of(&text, tool) {
        Status::Success
    } else if loose::is_any(&text, REFUSING_PHRASES) {
        Status::Refusal
    } else if has_any(QUALIFIERS) {
        Status::Unclear
    } else if has_any(REFUSING_WORDS) {
        Status::Refusal
    } else if cancels(&text) {
        match (cancels(tool), places_order(tool)) {
            (true, _) => Status::Success,
            (_, true) => Status::Refusal,
            // A refund may have cancelled its order, or been cancelled itself.
            _ => Status::Unclear,
        }
    } else if loose::is_any(&text, TAKEN) || loose::is_any(&text, UNDER_WAY) && !cancels(tool) {
        Status::Success
    } else {
        Status::Unclear
    }
}

/// Whether `word` says that the tool's verb was done, as `rejected` does for `reject_offer`.
pub(super) fn is_past_tense_of(word: &str, tool: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let Some(stem) = word.strip_suffix("ed") else { return false };
    words(tool).iter().any(|verb| {
        let root = verb.strip_suffix(['e', 'y']).unwrap_or(verb);
        // A letter may be doubled or changed before the ending: `cancelled`, `denied`.
        root.len() >= 3 && stem.starts_with(root) && stem.len() <= root.len() + 1
    })
}
