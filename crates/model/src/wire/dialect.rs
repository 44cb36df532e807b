//! Where servers that speak one wire differ in what they accept, learnt from their refusals.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use url::Url;

use super::Provider;
use crate::Error;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Habit {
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

/// The words of the refusal that teaches each habit.
const LESSONS: [(Provider, &str, Habit); 6] = [
    (Provider::OpenAi, "max_completion_tokens", Habit::MaxCompletionTokens),
    (Provider::OpenAi, "stream_options", Habit::NoStreamOptions),
    (Provider::OpenAi, "tools with reasoning_effort", Habit::NoReasoning),
    (Provider::OpenAi, "reasoning_content", Habit::ReasoningSentBack),
    (Provider::OpenAi, "role 'user' after role 'tool'", Habit::NoUserAfterResult),
    (Provider::Anthropic, "thinking`", Habit::NoThinkingBlocks),
];

#[derive(Clone, Copy)]
pub(crate) struct Habits(u8);

impl Habits {
    pub(crate) fn has(self, habit: Habit) -> bool {
        self.0 & (1 << habit as u8) != 0
    }

    /// Whether a refusal taught something new, which makes the request worth sending again at once.
    pub(crate) fn learn(&mut self, provider: Provider, refusal: &Error) -> bool {
        let Error::Provider { status: 400 | 422, message } = refusal else { return false };
        let taught =
            LESSONS.iter().filter(|(teacher, words, _)| *teacher == provider && message.contains(words));
        let known = self.0;
        self.0 = taught.fold(known, |habits, &(.., habit)| habits | (1 << habit as u8));
        self.0 != known
    }
}

/// The habits that have worked on a server. Each cost one refused request, once.
pub(crate) struct Dialect(AtomicU8);

impl Dialect {
    pub(crate) fn new(url: &Url) -> Self {
        let is_openai = url.host_str() == Some("api.openai.com");
        Self(AtomicU8::new(u8::from(is_openai) << Habit::MaxCompletionTokens as u8))
    }

    pub(crate) fn habits(&self) -> Habits {
        Habits(self.0.load(Relaxed))
    }

    /// A refused thinking block is a fact about one conversation, so it is not kept.
    pub(crate) fn keep(&self, habits: Habits) {
        self.0.fetch_or(habits.0 & !(1 << Habit::NoThinkingBlocks as u8), Relaxed);
    }
}
