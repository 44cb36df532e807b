//! Reading what a tool answered, wherever and however loosely the merchant put it.

mod content;
pub(crate) mod envelope;

use serde::Serialize;
use serde_json::Value;

pub use self::content::Attachment;
use self::{
    content::{Texts, is_content, sort_blocks},
    envelope::{CODE, MESSAGE, Place, code_in, is_error_status, is_true, read_place, take},
};
use crate::loose;

pub const AUTH_REQUIRED: &str = "AUTH_REQUIRED";
/// An `isError` without a code of the shop's own.
pub const TOOL_ERROR: &str = "MCP_TOOL_ERROR";
/// Where a shop explains a failure, if it has no `message`.
const EXPLANATION: &[&str] = &["detail", "failure_message", "failure_reason", "decline_reason", "reason"];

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
    /// The text content whose `audience` leaves out the user. No shopper or visiting agent may see it.
    #[serde(skip)]
    pub text_for_model: String,
    #[serde(skip)]
    pub verdict: Verdict,
    #[serde(skip)]
    pub attachments: Vec<Attachment>,
}

/// How far `ok` rests on the shop's own word. Where places differ, the greatest holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The shop did not say whether the call worked.
    #[default]
    Unstated,
    /// The shop sent a code whose meaning only it knows.
    UnknownCode,
    Clear,
    /// The result reads as a success and as a failure.
    Contradictory,
}

impl ToolResult {
    /// Reads the `result` of a `tools/call`. Each part comes from the first place that has it: the top
    /// level, `structuredContent`, JSON text. A failure stated in any of them is a failure.
    pub fn read(mut raw: Value) -> ToolResult {
        let (mut is_error, mut structured, mut texts) = (false, Value::Null, Texts::default());
        if let Some(top) = raw.as_object_mut() {
            is_error = take(top, &["is_error"]).is_some_and(|flag| is_true(&flag));
            is_error |= take(top, &["result_type"]).is_some_and(|kind| kind == "input_required");
            structured = take(top, &["structured_content"]).unwrap_or_default();
            top.shift_remove("_meta");
            if top.get("content").is_some_and(is_content) {
                texts = top.shift_remove("content").map(Texts::read).unwrap_or_default();
            }
        }
        if texts.hides(&structured) {
            structured = Value::Null;
        }
        let (json, prose) = sort_blocks(texts.for_everyone, is_error);
        let mut result = ToolResult { ok: !is_error, text: prose.join("\n\n"), ..ToolResult::default() };
        let top = read_place(raw, 0);
        // Stray members beside `content`, such as a request id, must not hide the real data.
        let (top, strays) = match top {
            Place { enveloped: false, .. } => (Place::default(), top),
            _ => (top, Place::default()),
        };
        let inner = std::iter::once(structured).chain(json).map(|place| read_place(place, 0));
        std::iter::once(top).chain(inner).chain([strays]).for_each(|place| result.absorb(place));
        result.attachments = texts.attachments;
        result.text_for_model = texts.for_model.join("\n\n");
        // What only the model may read still decides whether the call worked.
        for json in sort_blocks(texts.for_model, is_error).0 {
            let Place { failed, verdict, code, data, .. } = read_place(json, 0);
            // Its data may hold a status that no rule will see, so only a bare verdict counts as a success.
            let verdict = if data.is_null() || failed { verdict } else { Verdict::Unstated };
            result.absorb(Place { failed, verdict, code, ..Place::default() });
        }
        result.settle(is_error)
    }

    fn absorb(&mut self, place: Place) {
        self.ok &= !place.failed;
        self.verdict = self.verdict.max(place.verdict);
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

    /// Turns a result that stated no failure into one, with the code and the words that its data holds.
    pub(crate) fn into_failure(self) -> ToolResult {
        ToolResult { ok: false, ..self }.settle(false)
    }

    fn settle(mut self, is_error: bool) -> ToolResult {
        if self.ok {
            return ToolResult { error_code: None, ..self };
        }
        let code = self.error_code.take().or_else(|| code_in(&self.data, CODE));
        let code = code.or_else(|| code_in(&self.data, &["code"]));
        self.error_code = match code {
            Some(code) if loose::is_named(&code, "auth_required") => Some(AUTH_REQUIRED.to_owned()),
            // A 5xx is how a server reports its own exception, and says nothing about the shop's business.
            Some(code) if is_error && code.starts_with('5') && is_error_status(&code.as_str().into()) => {
                Some(TOOL_ERROR.to_owned())
            }
            code => code.or_else(|| is_error.then(|| TOOL_ERROR.to_owned())),
        };
        if self.message.is_empty() {
            let data = loose::unwrapped(&self.data);
            let places = [loose::text(data, MESSAGE), self.text.clone(), loose::text(data, EXPLANATION)];
            self.message = places.into_iter().find(|words| !words.is_empty()).unwrap_or_default();
        }
        self
    }
}
