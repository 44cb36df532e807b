//! What one place in a result says: whether the call worked, its code, its message and its data.

use serde_json::{Map, Value};

use super::Verdict;
use crate::loose::{self, embedded};

const MAX_WRAPPERS: usize = 8;
const VERDICT: &[&str] = &["ok", "success"];
pub(crate) const CODE: &[&str] = &["error_code", "err_code"];
pub(crate) const MESSAGE: &[&str] = &["message", "error_message", "msg", "err_msg"];
const CALL_STATUS: &[&str] = &["code", "status", "status_code"];
/// An object with no other members describes a call, and not an order or a parcel.
const ABOUT_THE_CALL: &[&str] = &[
    "code",
    "status",
    "status_code",
    "error",
    "title",
    "detail",
    "type",
    "instance",
    "request_id",
    "trace_id",
    "timestamp",
];

/// What one of the three places says.
#[derive(Default)]
pub(super) struct Place {
    pub enveloped: bool,
    pub failed: bool,
    pub verdict: Verdict,
    pub code: Option<String>,
    pub message: String,
    pub data: Value,
    pub display: Option<Value>,
}

pub(super) fn read_place(value: Value, depth: usize) -> Place {
    match value.as_str().and_then(embedded).unwrap_or(value) {
        Value::Object(members) if depth < MAX_WRAPPERS && is_wrapper(&members) => {
            read_place(members.into_values().next().unwrap_or_default(), depth + 1)
        }
        Value::Object(members) if depth < MAX_WRAPPERS => read_envelope(members, depth),
        data => Place { data, ..Place::default() },
    }
}

fn is_wrapper(members: &Map<String, Value>) -> bool {
    let wraps = |(key, inner): (&String, &Value)| {
        let holds_answer = loose::member(inner, VERDICT).is_some() || inner.get("data").is_some();
        key == "result" || holds_answer && loose::is_any(key, &["response", "output", "body", "payload"])
    };
    members.len() == 1 && members.iter().all(wraps)
}

fn read_envelope(mut members: Map<String, Value>, depth: usize) -> Place {
    let verdicts: Vec<Value> = VERDICT.iter().filter_map(|name| take(&mut members, &[name])).collect();
    let has_order_and_errors =
        members.contains_key("order_id") && members.get("errors").is_some_and(is_stated);
    let verdict = if verdicts.iter().any(|verdict| !is_true(verdict) && !is_false(verdict)) {
        Verdict::Contradictory
    } else if !verdicts.is_empty() {
        Verdict::Clear
    } else if has_order_and_errors {
        Verdict::Contradictory
    } else {
        Verdict::Unstated
    };
    let mut place = Place {
        enveloped: !verdicts.is_empty() || members.contains_key("data"),
        failed: !verdicts.iter().all(is_true),
        verdict,
        ..Place::default()
    };
    // Outside an envelope, a `display` that is text describes a product's screen.
    if place.enveloped || members.get("display").is_some_and(Value::is_object) {
        place.display =
            take(&mut members, &["display"]).map(|it| it.as_str().and_then(embedded).unwrap_or(it));
    }
    if members
        .iter()
        .any(|(key, value)| loose::is_any(key, MESSAGE) && !value.is_object() && !value.is_array())
    {
        place.message = take(&mut members, MESSAGE).as_ref().and_then(loose::scalar).unwrap_or_default();
    }
    read_call_status(&members, &mut place);
    read_ucp(&members, &mut place);
    if verdicts.is_empty() || place.failed {
        read_error(&mut members, &mut place);
    } else {
        members.retain(|key, value| !(loose::is_any(key, CODE) || key == "error") || is_stated(value));
    }
    if let Some(data) = take(&mut members, &["data"]) {
        let data = data.as_str().and_then(embedded).unwrap_or(data);
        let data = if is_envelope(&data) { place.adopt(read_place(data, depth + 1)) } else { data };
        let has_code = code_in(&data, CODE).is_some();
        place.failed |= has_code && verdicts.is_empty();
        if has_code && !place.failed {
            place.verdict = Verdict::Contradictory;
        }
        place.data = beside(data, members);
    } else if !members.is_empty() {
        place.data = Value::Object(members);
    }
    place
}

/// Reads a `code` or `status` that is about the call, as in `{"code": 500, "msg": "…"}`.
fn read_call_status(members: &Map<String, Value>, place: &mut Place) {
    let has_data = members.contains_key("data");
    if !has_data && !members.keys().all(|key| loose::is_any(key, ABOUT_THE_CALL) || loose::is_any(key, CODE))
    {
        return;
    }
    let mut stated = Verdict::Unstated;
    for (key, status) in members {
        let Some(text) = loose::scalar(status) else { continue };
        // Without `data`, "failed" may be the state of the payment that was asked about.
        let is_denial = status == false || has_data && loose::is_any(&text, &["fail", "failed", "failure"]);
        if loose::is_any(key, CODE) && text == "0" {
            stated = stated.max(Verdict::Clear);
        } else if !loose::is_any(key, CALL_STATUS) {
            continue;
        } else if is_error_status(status) && place.verdict == Verdict::Clear && !place.failed {
            stated = Verdict::Contradictory;
        } else if is_error_status(status) || is_denial && place.verdict == Verdict::Unstated {
            place.failed = true;
        } else if status == true
            || loose::is_any(&text, &["ok", "success", "200", "201", "202"])
            || key == "code" && text == "0"
        {
            stated = stated.max(Verdict::Clear);
        } else if key != "status" || status.is_number() {
            stated = stated.max(Verdict::UnknownCode);
        }
    }
    place.verdict = place.verdict.max(stated);
}

/// Whether this is one of HTTP's statuses for an error, which many APIs repeat in the body.
pub(crate) fn is_error_status(status: &Value) -> bool {
    loose::scalar(status)
        .and_then(|text| text.parse().ok())
        .is_some_and(|code: u16| (400..600).contains(&code))
}

/// The Universal Commerce Protocol sends a refusal as a successful result with `messages`.
fn read_ucp(members: &Map<String, Value>, place: &mut Place) {
    let Some(ucp) = members.get("ucp") else { return };
    let messages = members.get("messages").map(loose::entries).unwrap_or_default();
    let errors: Vec<_> = messages.iter().filter(|message| message["type"] == "error").collect();
    if ucp["status"] == "error" || errors.iter().any(|error| error["severity"] == "unrecoverable") {
        place.failed = true;
        place.code = errors.iter().find_map(|error| code_in(error, &["code"]));
        let texts: Vec<_> = errors.iter().map(|error| loose::text(error, &["content"])).collect();
        if !texts.is_empty() {
            place.message = texts.join("\n");
        }
    } else if !errors.is_empty() {
        place.verdict = place.verdict.max(Verdict::UnknownCode);
    }
}

impl Place {
    /// Takes over what an envelope inside `data` says, and returns its data.
    fn adopt(&mut self, inner: Place) -> Value {
        self.failed |= inner.failed;
        self.verdict = self.verdict.max(inner.verdict);
        self.code = self.code.take().or(inner.code);
        self.display = self.display.take().or(inner.display);
        if self.message.is_empty() || inner.failed && !inner.message.is_empty() {
            self.message = inner.message;
        }
        inner.data
    }
}

pub(super) fn is_envelope(data: &Value) -> bool {
    let lone =
        |name| data.as_object().is_some_and(|members| members.len() == 1 && members.contains_key(name));
    // A count of successes is data, not a verdict.
    loose::member(data, VERDICT).is_some_and(|verdict| verdict.is_boolean() || verdict.is_string())
        || data.get("display").is_some_and(Value::is_object)
        || ["data", "result", "error"].into_iter().any(lone)
}

/// `data` together with the members that stood beside it, such as `currency`.
fn beside(data: Value, mut others: Map<String, Value>) -> Value {
    // Beside `data`, these describe the call and not the order.
    let of_call = |value: &Value| value.is_number() || value == "error" || !is_stated(value);
    others.retain(|key, value| !(loose::is_any(key, &["status", "code"]) && of_call(value)));
    match data {
        Value::Object(mut members) => {
            others.retain(|key, _| !members.contains_key(key));
            members.extend(others);
            Value::Object(members)
        }
        data if others.is_empty() => data,
        data => Value::Object([("data".to_owned(), data)].into_iter().chain(others).collect()),
    }
}

fn read_error(members: &mut Map<String, Value>, place: &mut Place) {
    place.code = take(members, CODE).as_ref().and_then(as_code).or(place.code.take());
    let has_data = members.get("data").is_some_and(|data| !data.is_null());
    let error = take(members, if has_data { &["error"] } else { &["error", "errors"] }).filter(is_stated);
    let status = members.get("status").and_then(Value::as_str);
    place.failed |=
        place.code.is_some() || error.is_some() || status.is_some_and(|it| loose::is_named(it, "error"));
    if let Some(error) = error.as_ref().and_then(|error| loose::entries(error).first()) {
        let (code, message) = match error.as_str() {
            Some(text) if looks_like_code(text) => (as_code(error), String::new()),
            Some(text) => (None, text.trim().to_owned()),
            None => (code_in(error, &["error_code", "code"]), loose::text(error, MESSAGE)),
        };
        place.code = place.code.take().or(code);
        if place.message.is_empty() {
            place.message = message;
        }
    }
    if place.failed
        && place.code.is_none()
        && members.get("data").is_none_or(|it| code_in(it, CODE).is_none())
    {
        place.code = take(members, &["code"]).as_ref().and_then(as_code);
    }
}

fn looks_like_code(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        || loose::is_named(text, "auth_required")
}

pub(crate) fn code_in(object: &Value, names: &[&str]) -> Option<String> {
    as_code(loose::member(object, names)?)
}

fn as_code(value: &Value) -> Option<String> {
    if is_stated(value) { loose::scalar(value) } else { None }
}

/// Whether an error member holds an error, and not one of the usual ways to say "none".
fn is_stated(error: &Value) -> bool {
    match error {
        Value::Array(errors) => !errors.is_empty(),
        Value::Object(members) => !members.is_empty(),
        _ => loose::scalar(error)
            .is_some_and(|text| !loose::is_any(&text, &["", "0", "false", "null", "none", "ok", "success"])),
    }
}

pub(super) fn is_true(flag: &Value) -> bool {
    let affirms =
        |text: String| ["true", "1", "yes", "ok", "success"].contains(&text.to_lowercase().as_str());
    loose::scalar(flag).is_some_and(affirms)
}

fn is_false(flag: &Value) -> bool {
    let denials = ["", "false", "0", "no", "error", "fail", "failed", "failure"];
    flag == false || loose::scalar(flag).is_some_and(|text| loose::is_any(&text, &denials))
}

/// Removes these members, and returns the first that is not null.
pub(super) fn take(members: &mut Map<String, Value>, names: &[&str]) -> Option<Value> {
    let mut taken = None;
    members.retain(|key, value| {
        let wanted = loose::is_any(key, names);
        if wanted && taken.is_none() && !value.is_null() {
            taken = Some(value.take());
        }
        !wanted
    });
    taken
}
