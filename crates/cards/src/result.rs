//! Reading what a tool answered, wherever and however loosely the merchant put it.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::loose::{self, embedded};

pub const AUTH_REQUIRED: &str = "AUTH_REQUIRED";
/// An `isError` without a code of the shop's own.
pub const TOOL_ERROR: &str = "MCP_TOOL_ERROR";
const MAX_WRAPPERS: usize = 8;
const VERDICT: &[&str] = &["ok", "success"];
const CODE: &[&str] = &["error_code", "err_code"];
const MESSAGE: &[&str] = &["message", "error_message", "msg", "err_msg"];

/// A tool's answer in the shape of the merchant contract.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ToolResult {
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_code: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub data: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display: Option<Value>,
    /// The text content that is not JSON.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// It can be read as a success and as a failure, so `ok` is a guess.
    #[serde(skip)]
    pub is_ambiguous: bool,
}

impl ToolResult {
    /// Reads the `result` of a `tools/call`. Each part comes from the first place that has it: the top
    /// level, `structuredContent`, JSON text. A failure stated in any of them is a failure.
    pub fn read(mut raw: Value) -> ToolResult {
        let (mut is_error, mut structured, mut blocks) = (false, Value::Null, Vec::new());
        if let Some(top) = raw.as_object_mut() {
            is_error = take(top, &["is_error"]).is_some_and(|flag| is_true(&flag));
            is_error |= take(top, &["result_type"]).is_some_and(|kind| kind == "input_required");
            structured = take(top, &["structured_content"]).unwrap_or_default();
            top.shift_remove("_meta");
            if top.get("content").is_some_and(is_content) {
                blocks = top.shift_remove("content").map(texts).unwrap_or_default();
            }
        }
        let (json, prose) = sort_blocks(blocks, is_error);
        let mut result = ToolResult { ok: !is_error, text: prose.join("\n\n"), ..ToolResult::default() };
        let top = read_place(raw, 0);
        // Stray members beside `content`, such as a request id, must not hide the real data.
        let (top, strays) = match top {
            Place { enveloped: false, .. } => (Place::default(), top),
            _ => (top, Place::default()),
        };
        let inner = std::iter::once(structured).chain(json).map(|place| read_place(place, 0));
        std::iter::once(top).chain(inner).chain([strays]).for_each(|place| result.absorb(place));
        result.settle(is_error)
    }

    fn absorb(&mut self, place: Place) {
        self.ok &= !place.failed;
        self.is_ambiguous |= place.is_ambiguous;
        self.error_code = self.error_code.take().or(place.code);
        self.display = self.display.take().or(place.display);
        if self.message.is_empty() {
            self.message = place.message;
        }
        match place.data {
            Value::String(text) if self.text.is_empty() => self.text = text.trim().to_owned(),
            Value::String(text) if text.trim() == self.text => {}
            data if self.data.is_null() => self.data = data,
            _ => {}
        }
    }

    fn settle(mut self, is_error: bool) -> ToolResult {
        if self.ok {
            return ToolResult { error_code: None, ..self };
        }
        let code = self.error_code.take().or_else(|| code_in(&self.data, CODE));
        let code = code.or_else(|| code_in(&self.data, &["code"]));
        self.error_code = match code {
            Some(code) if loose::is_named(&code, "auth_required") => Some(AUTH_REQUIRED.to_owned()),
            code => code.or_else(|| is_error.then(|| TOOL_ERROR.to_owned())),
        };
        if self.message.is_empty() {
            self.message = loose::text(&self.data, MESSAGE);
        }
        if self.message.is_empty() {
            self.message.clone_from(&self.text);
        }
        self
    }
}

/// What one of the three places says.
#[derive(Default)]
struct Place {
    enveloped: bool,
    failed: bool,
    is_ambiguous: bool,
    code: Option<String>,
    message: String,
    data: Value,
    display: Option<Value>,
}

fn read_place(value: Value, depth: usize) -> Place {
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
    let mut place = Place {
        enveloped: !verdicts.is_empty() || members.contains_key("data"),
        failed: !verdicts.iter().all(is_true),
        is_ambiguous: verdicts.iter().any(|verdict| !is_true(verdict) && !is_false(verdict))
            || verdicts.is_empty()
                && members.contains_key("order_id")
                && members.get("errors").is_some_and(is_stated),
        ..Place::default()
    };
    // A product's `display` is its screen.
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
        place.is_ambiguous |= has_code && !place.failed;
        place.data = beside(data, members);
    } else if !members.is_empty() {
        place.data = Value::Object(members);
    }
    place
}

impl Place {
    /// Takes over what an envelope inside `data` says, and returns its data.
    fn adopt(&mut self, inner: Place) -> Value {
        self.failed |= inner.failed;
        self.is_ambiguous |= inner.is_ambiguous;
        self.code = self.code.take().or(inner.code);
        self.display = self.display.take().or(inner.display);
        if self.message.is_empty() || inner.failed && !inner.message.is_empty() {
            self.message = inner.message;
        }
        inner.data
    }
}

fn is_envelope(data: &Value) -> bool {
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
    place.code = take(members, CODE).as_ref().and_then(as_code);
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

fn code_in(object: &Value, names: &[&str]) -> Option<String> {
    as_code(loose::member(object, names)?)
}

fn as_code(value: &Value) -> Option<String> {
    loose::scalar(value).filter(|_| is_stated(value))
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

fn is_true(flag: &Value) -> bool {
    let affirms =
        |text: String| ["true", "1", "yes", "ok", "success"].contains(&text.to_lowercase().as_str());
    loose::scalar(flag).is_some_and(affirms)
}

fn is_false(flag: &Value) -> bool {
    let denials = ["", "false", "0", "no", "error", "fail", "failed", "failure"];
    flag == false || loose::scalar(flag).is_some_and(|text| loose::is_any(&text, &denials))
}

/// Removes these members, and returns the first that is not null.
fn take(members: &mut Map<String, Value>, names: &[&str]) -> Option<Value> {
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

fn is_content(content: &Value) -> bool {
    let is_block = |block: &Value| block.is_string() || block.get("type").or(block.get("text")).is_some();
    loose::entries(content).iter().all(is_block)
}

/// The text of content blocks. Pictures and sound have none.
fn texts(content: Value) -> Vec<String> {
    let text = |mut block: Value| {
        let place = ["/text", "/resource/text"].into_iter().find(|place| block.pointer(place).is_some());
        match place.and_then(|place| block.pointer_mut(place)).map(Value::take) {
            Some(Value::String(text)) => Some(text),
            Some(Value::Null) => None,
            Some(json) => Some(json.to_string()),
            None => block.as_str().map(str::to_owned),
        }
    };
    match content {
        Value::Array(blocks) => blocks.into_iter().filter_map(text).collect(),
        lone => text(lone).into_iter().collect(),
    }
}

/// Sorts text blocks into JSON and prose.
fn sort_blocks(blocks: Vec<String>, is_error: bool) -> (Vec<Value>, Vec<String>) {
    let (mut json, mut prose) = (Vec::new(), Vec::new());
    for text in blocks {
        // Python's SDK puts "Error executing tool NAME: " before what a tool raised.
        let raised = || embedded(&text[text.find('{')?..]).filter(|it| code_in(it, CODE).is_some());
        match embedded(&text).or_else(|| is_error.then(raised)?) {
            Some(value) => json.push(value),
            None if text.trim().is_empty() => {}
            None => prose.push(text.trim().to_owned()),
        }
    }
    // It also sends a list as one block for each entry.
    let is_list = json.len() > 1 && !json.iter().any(|it| is_envelope(it) || code_in(it, CODE).is_some());
    (if is_list { vec![Value::Array(json)] } else { json }, prose)
}
