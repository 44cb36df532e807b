//! Puts any history in the one shape that every provider accepts: it starts with the user, ends
//! with the user or with results, holds nothing empty, and has each result beside its call.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::Value;

use crate::names::is_safe_char;
use crate::thought::Signature;
use crate::tools::Arguments;
use crate::{Message, Tools};

const NOT_RUN: &str = "This call was not run.";
const EMPTY_RESULT: &str = "(empty)";
const OPENING: &str = "(The conversation begins.)";
const GO_ON: &str = "(Continue.)";
/// OpenAI refuses a longer call id.
const MAX_ID_BYTES: usize = 40;

pub(crate) enum Step<'a> {
    User(Cow<'a, str>),
    Assistant { text: Cow<'a, str>, calls: Vec<Call<'a>> },
}

pub(crate) struct Call<'a> {
    /// An id that every provider accepts, and that no other call in the request has.
    pub id: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub arguments: Arguments<'a>,
    pub signature: Signature<'a>,
    stored_id: &'a str,
    result: Option<&'a str>,
}

impl Call<'_> {
    pub(crate) fn result(&self) -> &str {
        match self.result {
            None => NOT_RUN,
            Some(result) if result.trim().is_empty() => EMPTY_RESULT,
            Some(result) => result,
        }
    }
}

pub(crate) fn steps<'a>(messages: &'a [Message], tools: &'a Tools) -> Vec<Step<'a>> {
    let mut history = History { steps: Vec::with_capacity(messages.len()), ids: HashSet::new(), tools };
    for message in messages {
        match message {
            Message::User(text) => history.user(text),
            Message::Assistant { text, calls } => {
                let calls = calls.iter().map(|call| Call {
                    signature: Signature(call.signature.as_deref()),
                    ..history.call(&call.id, &call.name, &call.arguments)
                });
                let calls = calls.collect();
                history.assistant(text, calls);
            }
            Message::Result { call_id, name, content } => history.result(call_id, name, content),
        }
    }
    match history.steps.last() {
        None => history.user(OPENING),
        // Providers refuse a history that ends with the assistant, or take that text as the start of
        // their reply.
        Some(Step::Assistant { calls, .. }) if calls.is_empty() => history.user(GO_ON),
        Some(_) => {}
    }
    history.steps
}

struct History<'a> {
    steps: Vec<Step<'a>>,
    ids: HashSet<Cow<'a, str>>,
    tools: &'a Tools,
}

impl<'a> History<'a> {
    fn user(&mut self, text: &'a str) {
        match self.steps.last_mut() {
            _ if text.trim().is_empty() => {}
            Some(Step::User(earlier)) => append(earlier, text),
            _ => self.steps.push(Step::User(text.into())),
        }
    }

    fn assistant(&mut self, text: &'a str, calls: Vec<Call<'a>>) {
        let text = if text.trim().is_empty() { "" } else { text };
        if text.is_empty() && calls.is_empty() {
            return;
        }
        if self.steps.is_empty() {
            self.user(OPENING);
        }
        match self.steps.last_mut() {
            Some(Step::Assistant { text: earlier, calls: earlier_calls }) if earlier_calls.is_empty() => {
                append(earlier, text);
                *earlier_calls = calls;
            }
            _ => self.steps.push(Step::Assistant { text: text.into(), calls }),
        }
    }

    fn result(&mut self, call_id: &'a str, name: &str, content: &'a str) {
        let latest = self.steps.iter_mut().rev().find_map(|step| match step {
            Step::Assistant { calls, .. } => Some(calls),
            Step::User(_) => None,
        });
        match latest.into_iter().flatten().find(|call| call.stored_id == call_id && call.result.is_none()) {
            Some(call) => call.result = Some(content),
            // A result without a call gets a made-up one. Sent as text, it would pass for the user's
            // own words.
            None => {
                let call = Call { result: Some(content), ..self.call(call_id, name, &Value::Null) };
                self.assistant("", vec![call]);
            }
        }
    }

    fn call(&mut self, stored_id: &'a str, name: &str, arguments: &'a Value) -> Call<'a> {
        let mut id = Cow::Borrowed(stored_id);
        let mut number = self.ids.len();
        let is_safe = |id: &str| (1..=MAX_ID_BYTES).contains(&id.len()) && id.chars().all(is_safe_char);
        while !is_safe(&id) || !self.ids.insert(id.clone()) {
            id = format!("call{number:05}").into();
            number += 1;
        }
        let (name, arguments) = self.tools.to_wire(name, arguments);
        Call { id, name, arguments, signature: Signature::default(), stored_id, result: None }
    }
}

fn append(earlier: &mut Cow<'_, str>, text: &str) {
    if !text.is_empty() {
        earlier.to_mut().extend(["\n\n", text]);
    }
}
