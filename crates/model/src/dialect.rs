//! Servers that speak the same API differ in what they accept. We learn each server's quirks from its errors.

use serde_json::Value;

use crate::wire::Wire;
use crate::{Error, Thinking};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quirk {
    /// OpenAI's reasoning models refuse `max_tokens`; many other servers know nothing else.
    MaxCompletionTokens,
    NoStreamOptions,
    /// DeepSeek wants `reasoning_content` on the assistant's messages; others refuse the member.
    ReasoningSentBack,
    /// Mistral wants the assistant to speak between a result and the user.
    NoUserAfterResult,
    /// Older versions of the Responses API do not know a message's `phase`.
    NoPhase,
    /// Sealed thoughts are refused once the messages before them, or the account, have changed.
    NoPastThoughts,
}

/// An error message that contains these words shows that the server has this quirk.
const SYMPTOMS: [(Wire, &str, Quirk); 7] = [
    (Wire::Chat, "max_completion_tokens", Quirk::MaxCompletionTokens),
    (Wire::Chat, "stream_options", Quirk::NoStreamOptions),
    (Wire::Chat, "reasoning_content", Quirk::ReasoningSentBack),
    (Wire::Chat, "role 'user' after role 'tool'", Quirk::NoUserAfterResult),
    (Wire::Responses, "phase", Quirk::NoPhase),
    (Wire::Responses, "encrypted", Quirk::NoPastThoughts),
    (Wire::Anthropic, "thinking`", Quirk::NoPastThoughts),
];
/// OpenAI and Azure use these words for a model that needs the Responses API.
const WANTS_RESPONSES: [&str; 3] =
    ["v1/responses", "responses api", "chatcompletion operation does not work"];
const ABOUT_THINKING: [&str; 3] = ["think", "reasoning", "effort"];

/// How to speak to one server.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub wire: Wire,
    quirks: u8,
    /// How many of the ways to ask for thinking this model has turned down.
    refused_ways: usize,
    /// The server has answered a request in this dialect.
    is_proven: bool,
}

impl Dialect {
    pub(crate) fn new(wire: Wire) -> Self {
        Self { wire, quirks: 0, refused_ways: 0, is_proven: false }
    }

    pub(crate) fn has(self, quirk: Quirk) -> bool {
        self.quirks & (1 << quirk as u8) != 0
    }

    /// The members that ask for `thinking`, or `None` if the model has refused every way of asking.
    pub(crate) fn asking_for(self, thinking: Thinking) -> Option<Value> {
        thinking.ways_to_ask(self.wire).into_iter().nth(self.refused_ways)
    }

    /// Returns true if the error showed something new. The request is then worth sending again at once.
    pub(crate) fn learn(&mut self, refusal: &Error, thinking: Thinking) -> bool {
        let Error::Provider { status, message, wait: None } = refusal else { return false };
        let message = message.to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|words| message.contains(words));
        if self.wire == Wire::Chat && matches!(status, 400 | 404 | 422) && mentions(&WANTS_RESPONSES) {
            *self = Self::new(Wire::Responses);
            return true;
        }
        let is_bad_request = matches!(status, 400 | 422);
        let known = self.quirks;
        for (wire, words, quirk) in SYMPTOMS {
            if is_bad_request && wire == self.wire && message.contains(words) {
                self.quirks |= 1 << quirk as u8;
            }
        }
        if self.quirks != known {
            return true;
        }
        // Some servers do not say what they refuse, and a chat template that refuses a value gives a 500.
        let may_be_thinking =
            if is_bad_request { !self.is_proven } else { *status == 500 && mentions(&ABOUT_THINKING) };
        if may_be_thinking && self.asking_for(thinking).is_some() {
            self.refused_ways += 1;
            return true;
        }
        false
    }

    /// The dialect for later requests, now that one has been answered.
    pub(crate) fn proven(mut self, has_thought: bool, thinking: Thinking) -> Self {
        // Ollama sets thinking apart only if it was asked for, and some models think whatever they are told.
        let was_told_not_to =
            self.wire == Wire::Ollama && thinking == Thinking::Least && self.refused_ways == 0;
        if was_told_not_to && has_thought && !self.is_proven {
            return Self { refused_ways: 1, ..self };
        }
        // A refused thought is a fact about one conversation.
        self.quirks &= !(1 << Quirk::NoPastThoughts as u8);
        Self { is_proven: true, ..self }
    }
}
