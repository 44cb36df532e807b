//! Servers that speak the same API differ in what they accept. We learn each server's quirks from its errors.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use url::Url;

use super::Provider;
use crate::Error;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quirk {
    /// OpenAI's reasoning models refuse `max_tokens`; many other servers know nothing else.
    MaxCompletionTokens,
    NoStreamOptions,
    /// Some of OpenAI's models take tools on this wire only with reasoning turned off.
    NoReasoning,
    /// DeepSeek wants `reasoning_content` on the assistant's messages; others refuse the member.
    ReasoningSentBack,
    /// Mistral wants the assistant to speak between a result and the user.
    NoUserAfterResult,
    /// Anthropic refuses a thinking block once anything before it has changed.
    NoThinkingBlocks,
}

/// An error message that contains these words shows that the server has this quirk.
const SYMPTOMS: [(Provider, &str, Quirk); 6] = [
    (Provider::OpenAi, "max_completion_tokens", Quirk::MaxCompletionTokens),
    (Provider::OpenAi, "stream_options", Quirk::NoStreamOptions),
    (Provider::OpenAi, "tools with reasoning_effort", Quirk::NoReasoning),
    (Provider::OpenAi, "reasoning_content", Quirk::ReasoningSentBack),
    (Provider::OpenAi, "role 'user' after role 'tool'", Quirk::NoUserAfterResult),
    (Provider::Anthropic, "thinking`", Quirk::NoThinkingBlocks),
];

#[derive(Clone, Copy)]
pub(crate) struct Quirks(u8);

impl Quirks {
    pub(crate) fn has(self, quirk: Quirk) -> bool {
        self.0 & (1 << quirk as u8) != 0
    }

    /// Returns true if the error showed a new quirk. The request is then worth sending again at once.
    pub(crate) fn learn(&mut self, provider: Provider, refusal: &Error) -> bool {
        let Error::Provider { status: 400 | 422, message } = refusal else { return false };
        let known = self.0;
        for (of_provider, words, quirk) in SYMPTOMS {
            if of_provider == provider && message.contains(words) {
                self.0 |= 1 << quirk as u8;
            }
        }
        self.0 != known
    }
}

/// Remembers a server's quirks, so that each costs only one refused request.
pub(crate) struct Dialect(AtomicU8);

impl Dialect {
    pub(crate) fn new(url: &Url) -> Self {
        let is_openai = url.host_str() == Some("api.openai.com");
        Self(AtomicU8::new(u8::from(is_openai) << Quirk::MaxCompletionTokens as u8))
    }

    pub(crate) fn quirks(&self) -> Quirks {
        Quirks(self.0.load(Relaxed))
    }

    /// A refused thinking block is a fact about one conversation, so it is not kept.
    pub(crate) fn keep(&self, quirks: Quirks) {
        self.0.fetch_or(quirks.0 & !(1 << Quirk::NoThinkingBlocks as u8), Relaxed);
    }
}
