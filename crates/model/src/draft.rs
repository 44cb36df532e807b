//! Collects a reply's text, tool calls and token counts from the frames of any provider.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::budget::quarter_tokens;
use crate::thought::{Signature, Thought};
use crate::{Chunk, Error, MAX_OUTPUT_BYTES, ToolCall, Tools};

const MAX_CALLS: usize = 64;
/// Mistral accepts only call ids of this length.
const MADE_UP_ID_CHARS: usize = 9;
/// Small models write this tag from their chat template when they copy or invent a tool's result.
const RESULT_MARKUP: &str = "<tool_response>";

#[derive(Default)]
pub(crate) struct Draft {
    /// The text that has not yet been handed to the caller.
    pub text: String,
    /// The reply's first text, which is held back while it could still be [`RESULT_MARKUP`].
    opening: String,
    is_real_text: bool,
    /// The reply is an invented tool result, so none of it is handed over and the rest is not read.
    pub is_abandoned: bool,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The provider has said that the reply is whole. Usage may still follow.
    pub complete: bool,
    /// The provider has said that nothing follows.
    pub closed: bool,
    /// The provider's reason, if the reply met a limit or a filter.
    cut_short: Option<String>,
    calls: Vec<PartialCall>,
    /// The thoughts since the last call began. They are stored with the next call.
    thoughts: Vec<Thought>,
    /// OpenRouter's reasoning details. They may arrive after their call, so all are stored with the
    /// first call.
    details: Vec<Value>,
    thought_bytes: usize,
    written_bytes: usize,
    written_quarter_tokens: usize,
}

/// What one frame says about one call.
#[derive(Default)]
pub(crate) struct CallDelta<'a> {
    pub index: Option<i64>,
    pub id: &'a str,
    pub name: &'a str,
    pub arguments: &'a str,
    pub signature: Option<&'a str>,
}

#[derive(Default)]
struct PartialCall {
    index: Option<i64>,
    id: String,
    name: String,
    arguments: String,
    signature: Option<String>,
}

impl PartialCall {
    /// Servers repeat, omit and reuse both ids and indexes, so a name is the surest sign of a new call.
    fn is_followed_by_new(&self, delta: &CallDelta) -> bool {
        if delta.name.is_empty() || self.name.is_empty() {
            return false;
        }
        let opens_object = delta.arguments.trim_start().starts_with('{');
        let is_whole = || serde_json::from_str::<serde::de::IgnoredAny>(&self.arguments).is_ok();
        if delta.name != self.name {
            true
        } else if delta.id.is_empty() {
            (opens_object || delta.arguments.is_empty()) && is_whole()
        } else if delta.id == self.id {
            opens_object && is_whole()
        } else {
            opens_object || delta.arguments.is_empty()
        }
    }
}

impl Draft {
    pub(crate) fn write(&mut self, text: &str) -> Result<(), Error> {
        self.count(text)?;
        if self.is_real_text {
            self.text.push_str(text);
            return Ok(());
        }
        self.opening.push_str(text);
        let opening = self.opening.trim_start();
        if opening.starts_with(RESULT_MARKUP) {
            (self.is_abandoned, self.complete, self.closed) = (true, true, true);
        } else if !RESULT_MARKUP.starts_with(opening) || self.opening.len() > 2 * RESULT_MARKUP.len() {
            self.release_opening();
        }
        Ok(())
    }

    fn release_opening(&mut self) {
        self.is_real_text = !self.is_abandoned;
        if self.is_real_text {
            self.text += &std::mem::take(&mut self.opening);
        }
    }

    fn count(&mut self, output: &str) -> Result<(), Error> {
        self.written_bytes += output.len();
        self.written_quarter_tokens += quarter_tokens(output.as_bytes());
        if self.written_bytes > MAX_OUTPUT_BYTES { Err(Error::TooLong) } else { Ok(()) }
    }

    pub(crate) fn start_thought(&mut self, thought: Thought) {
        self.thoughts.push(thought);
    }

    /// Adds to the latest thought, or starts a [`Thought::Reasoning`] if there is none.
    pub(crate) fn think(&mut self, more: &str, more_signature: &str) -> Result<(), Error> {
        self.thought_bytes += more.len() + more_signature.len();
        match self.thoughts.last_mut() {
            _ if self.thought_bytes > MAX_OUTPUT_BYTES => return Err(Error::TooLong),
            Some(Thought::Thinking { thinking, signature }) => {
                thinking.push_str(more);
                signature.push_str(more_signature);
            }
            Some(Thought::Reasoning { text } | Thought::RedactedThinking { data: text }) => {
                text.push_str(more)
            }
            Some(Thought::Details { .. }) => {}
            None if more.is_empty() => {}
            None => self.start_thought(Thought::Reasoning { text: more.to_owned() }),
        }
        Ok(())
    }

    pub(crate) fn keep_detail(&mut self, detail: &Value) -> Result<(), Error> {
        self.thought_bytes += detail.to_string().len();
        self.details.push(detail.clone());
        if self.thought_bytes > MAX_OUTPUT_BYTES { Err(Error::TooLong) } else { Ok(()) }
    }

    pub(crate) fn start_call(&mut self, delta: CallDelta) -> Result<(), Error> {
        if self.calls.len() == MAX_CALLS {
            return Err(Error::TooLong);
        }
        let signature = Signature::of(&std::mem::take(&mut self.thoughts));
        self.calls.push(PartialCall { index: delta.index, signature, ..PartialCall::default() });
        self.extend_call(self.calls.len() - 1, delta)
    }

    /// Adds to the call that a delta belongs to, or starts one.
    pub(crate) fn continue_call(&mut self, delta: CallDelta) -> Result<(), Error> {
        let in_slot = |call: &PartialCall| delta.index.is_none() || call.index == delta.index;
        let same_id = |call: &PartialCall| !delta.id.is_empty() && call.id == delta.id;
        let mut known = (self.calls.iter().rposition(|call| in_slot(call) && same_id(call)))
            .or_else(|| self.calls.iter().rposition(in_slot));
        // A delta that has neither id nor name cannot start a call, so it continues the last one.
        if known.is_none() && delta.id.is_empty() && delta.name.is_empty() {
            known = self.calls.len().checked_sub(1);
        }
        match known {
            Some(at) if !self.calls[at].is_followed_by_new(&delta) => self.extend_call(at, delta),
            _ => self.start_call(delta),
        }
    }

    fn extend_call(&mut self, at: usize, delta: CallDelta) -> Result<(), Error> {
        self.count(delta.arguments)?;
        if self.calls[at].name.is_empty() {
            self.count(delta.name)?;
            self.calls[at].name = delta.name.to_owned();
        }
        let call = &mut self.calls[at];
        if call.id.is_empty() {
            call.id = delta.id.to_owned();
        }
        // Some servers open with an empty object and stream the real one after it.
        if call.arguments == "{}" && delta.arguments.starts_with('{') {
            call.arguments.clear();
        }
        call.arguments.push_str(delta.arguments);
        if let Some(signature) = delta.signature {
            call.signature = Some(signature.to_owned());
        }
        Ok(())
    }

    pub(crate) fn stop(&mut self, reason: &str, is_natural: bool) {
        self.release_opening();
        self.complete = true;
        self.cut_short = (!is_natural).then(|| reason.to_owned());
    }

    pub(crate) fn end(&mut self, tools: &Tools, request: &[u8]) -> Result<Chunk, Error> {
        if !self.complete {
            return Err(Error::Truncated);
        }
        if let (0, Some(reason)) = (self.written_bytes, &self.cut_short) {
            return Err(Error::Stopped(reason.clone()));
        }
        if !self.details.is_empty()
            && let Some(first) = self.calls.first_mut()
        {
            first.signature = Signature::of(&[Thought::Details { items: std::mem::take(&mut self.details) }]);
        }
        let mut ids = HashSet::new();
        let count = self.calls.len();
        let named = self.calls.drain(..).enumerate().filter(|(_, call)| !call.name.is_empty());
        let calls = named.map(|(at, PartialCall { mut id, name, arguments, signature, .. })| {
            while id.is_empty() || !ids.insert(id.clone()) {
                id = std::iter::repeat_with(fastrand::alphanumeric).take(MADE_UP_ID_CHARS).collect();
            }
            let was_cut = self.cut_short.is_some() && at + 1 == count;
            let (name, arguments) = tools.to_real(&name, parse_arguments(arguments, was_cut));
            ToolCall { id, name, arguments, signature }
        });
        let calls = calls.collect();
        let input = match self.input_tokens {
            0 => quarter_tokens(request).div_ceil(4) as u64,
            reported => reported,
        };
        let output = match self.output_tokens {
            0 => self.written_quarter_tokens.div_ceil(4) as u64,
            reported => reported,
        };
        Ok(Chunk::End { calls, tokens: input.saturating_add(output) })
    }
}

/// Empty text means that the call has no arguments, unless the reply was cut off before they began.
fn parse_arguments(text: String, was_cut: bool) -> Value {
    match serde_json::from_str(&text) {
        Ok(Value::Null) => json!({}),
        Ok(arguments) => arguments,
        Err(_) if text.trim().is_empty() && !was_cut => json!({}),
        Err(_) => Value::String(text),
    }
}
