//! Collects a reply's text, tool calls and token counts from the frames of any provider.

use serde_json::Value;

use crate::budget::quarter_tokens;
use crate::calls::{CallDelta, Calls};
use crate::speech::Speech;
use crate::thought::{Signature, Thought};
use crate::{Error, MAX_OUTPUT_BYTES, ToolCall, Tools};

#[derive(Default)]
pub(crate) struct Draft {
    pub speech: Speech,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The provider has said that the reply is whole. Usage may still follow.
    is_complete: bool,
    /// The provider has said that nothing follows.
    is_closed: bool,
    /// The provider's reason, if the reply met a limit or a filter.
    cut_short: Option<String>,
    calls: Calls,
    /// The thoughts since the last call began. They are stored with the next call.
    thoughts: Vec<Thought>,
    /// OpenRouter's reasoning details. They may arrive after their call, so all are stored with the
    /// first call.
    details: Vec<Value>,
    thought_bytes: usize,
    written_bytes: usize,
    written_quarter_tokens: usize,
}

impl Draft {
    pub(crate) fn new(may_think_unmarked: bool) -> Self {
        Self { speech: Speech::new(may_think_unmarked), ..Self::default() }
    }

    pub(crate) fn write(&mut self, text: &str) -> Result<(), Error> {
        self.count(text)?;
        self.speech.push(text);
        if self.speech.is_abandoned {
            self.close();
        }
        Ok(())
    }

    fn count(&mut self, output: &str) -> Result<(), Error> {
        self.written_bytes += output.len();
        self.written_quarter_tokens += quarter_tokens(output.as_bytes());
        if self.written_bytes > MAX_OUTPUT_BYTES { Err(Error::TooLong) } else { Ok(()) }
    }

    pub(crate) fn start_thought(&mut self, thought: Thought) {
        self.thoughts.push(thought);
    }

    /// Counts thinking that the server sends apart from the text, without keeping it.
    pub(crate) fn pass_over(&mut self, thinking: &str) -> Result<(), Error> {
        if !thinking.is_empty() {
            self.thought_bytes += thinking.len();
            self.speech.release();
        }
        if self.thought_bytes > MAX_OUTPUT_BYTES { Err(Error::TooLong) } else { Ok(()) }
    }

    /// Adds to the latest thought, or starts a [`Thought::Reasoning`] if there is none.
    pub(crate) fn think(&mut self, more: &str, more_signature: &str) -> Result<(), Error> {
        self.pass_over(more)?;
        self.pass_over(more_signature)?;
        match self.thoughts.last_mut() {
            Some(Thought::Thinking { thinking, signature }) => {
                thinking.push_str(more);
                signature.push_str(more_signature);
            }
            Some(
                Thought::Reasoning { text }
                | Thought::RedactedThinking { data: text }
                | Thought::Encrypted { data: text },
            ) => text.push_str(more),
            Some(Thought::Details { .. }) => {}
            None if more.is_empty() => {}
            None => self.start_thought(Thought::Reasoning { text: more.to_owned() }),
        }
        Ok(())
    }

    pub(crate) fn keep_detail(&mut self, detail: &Value) -> Result<(), Error> {
        self.details.push(detail.clone());
        self.pass_over(&detail.to_string())
    }

    pub(crate) fn start_call(&mut self, delta: CallDelta) -> Result<(), Error> {
        let at = self.calls.start(delta.index, Signature::of(&std::mem::take(&mut self.thoughts)))?;
        self.extend_call(at, delta)
    }

    /// Adds to the call that a delta belongs to, or starts one.
    pub(crate) fn continue_call(&mut self, delta: CallDelta) -> Result<(), Error> {
        match self.calls.continued_by(&delta) {
            Some(at) => self.extend_call(at, delta),
            None => self.start_call(delta),
        }
    }

    fn extend_call(&mut self, at: usize, delta: CallDelta) -> Result<(), Error> {
        self.count(delta.name)?;
        self.count(delta.arguments)?;
        self.calls.extend(at, delta);
        Ok(())
    }

    pub(crate) fn stop(&mut self, reason: &str, is_natural: bool) {
        self.speech.finish(is_natural);
        self.is_complete = true;
        self.cut_short = (!is_natural).then(|| reason.to_owned());
    }

    /// Nothing follows. A reply that was given no reason for its end is taken as whole.
    pub(crate) fn close(&mut self) {
        if !self.is_complete {
            self.stop("", true);
        }
        self.is_closed = true;
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.is_complete
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub(crate) fn is_cut(&self) -> bool {
        self.cut_short.is_some()
    }

    pub(crate) fn is_blank(&self) -> bool {
        !self.speech.has_spoken() && self.calls.is_empty()
    }

    pub(crate) fn has_thought(&self) -> bool {
        self.thought_bytes > 0 || self.speech.had_unmarked_thinking
    }

    pub(crate) fn output_bytes(&self) -> usize {
        self.written_bytes + self.thought_bytes
    }

    /// What is wrong with the reply, if its body ends here.
    pub(crate) fn failure(&self) -> Option<Error> {
        match &self.cut_short {
            _ if !self.is_complete => Some(Error::Truncated),
            Some(reason) if self.is_blank() => Some(Error::Stopped(reason.clone())),
            _ => None,
        }
    }

    pub(crate) fn take_calls(&mut self, tools: &Tools) -> Vec<ToolCall> {
        if !self.details.is_empty() {
            self.calls
                .sign_first(Signature::of(&[Thought::Details { items: std::mem::take(&mut self.details) }]));
        }
        std::mem::take(&mut self.calls).finish(tools, self.is_cut())
    }

    pub(crate) fn tokens(&self, request: &[u8]) -> u64 {
        let input = match self.input_tokens {
            0 => quarter_tokens(request).div_ceil(4) as u64,
            reported => reported,
        };
        let output = match self.output_tokens {
            0 => (self.written_quarter_tokens + self.thought_bytes).div_ceil(4) as u64,
            reported => reported,
        };
        input.saturating_add(output)
    }
}
