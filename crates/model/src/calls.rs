//! Puts tool calls together from the pieces in which they are streamed.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{Error, ToolCall, Tools};

const MAX_CALLS: usize = 64;
/// Mistral accepts only call ids of this length.
const MADE_UP_ID_CHARS: usize = 9;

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

#[derive(Default)]
pub(crate) struct Calls(Vec<PartialCall>);

impl Calls {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the position of the new call.
    pub(crate) fn start(&mut self, index: Option<i64>, signature: Option<String>) -> Result<usize, Error> {
        if self.0.len() == MAX_CALLS {
            return Err(Error::TooLong);
        }
        self.0.push(PartialCall { index, signature, ..PartialCall::default() });
        Ok(self.0.len() - 1)
    }

    /// The position of the call that a delta belongs to, or `None` if it starts a new one.
    pub(crate) fn continued_by(&self, delta: &CallDelta) -> Option<usize> {
        let in_slot = |call: &PartialCall| delta.index.is_none() || call.index == delta.index;
        let same_id = |call: &PartialCall| !delta.id.is_empty() && call.id == delta.id;
        let mut known = (self.0.iter().rposition(|call| in_slot(call) && same_id(call)))
            .or_else(|| self.0.iter().rposition(in_slot));
        // A delta that has neither id nor name cannot start a call, so it continues the last one.
        if known.is_none() && delta.id.is_empty() && delta.name.is_empty() {
            known = self.0.len().checked_sub(1);
        }
        known.filter(|&at| !self.0[at].is_followed_by_new(delta))
    }

    pub(crate) fn extend(&mut self, at: usize, delta: CallDelta) {
        let call = &mut self.0[at];
        if call.name.is_empty() {
            call.name = delta.name.to_owned();
        }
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
    }

    pub(crate) fn sign_first(&mut self, signature: Option<String>) {
        if let Some(first) = self.0.first_mut() {
            first.signature = signature;
        }
    }

    pub(crate) fn finish(self, tools: &Tools, is_reply_cut: bool) -> Vec<ToolCall> {
        let mut ids = HashSet::new();
        let count = self.0.len();
        let named = self.0.into_iter().enumerate().filter(|(_, call)| !call.name.is_empty());
        let calls = named.map(|(at, PartialCall { mut id, name, arguments, signature, .. })| {
            while id.is_empty() || !ids.insert(id.clone()) {
                id = std::iter::repeat_with(fastrand::alphanumeric).take(MADE_UP_ID_CHARS).collect();
            }
            let was_cut = is_reply_cut && at + 1 == count;
            let (name, arguments) = tools.to_real(&name, parse_arguments(arguments, was_cut));
            ToolCall { id, name, arguments, signature }
        });
        calls.collect()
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
