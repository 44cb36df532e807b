//! Where servers that call themselves OpenAI-compatible differ in what they accept.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use url::Url;

use crate::Error;

#[derive(Clone, Copy)]
pub(crate) struct Habits {
    /// OpenAI's reasoning models refuse `max_tokens`; many other servers know nothing else.
    pub max_completion_tokens: bool,
    pub refuses_stream_options: bool,
    /// Mistral wants the assistant to speak between a result and the user.
    pub refuses_user_after_result: bool,
}

/// What a server has taught us by refusing a request. Each lesson costs one request, once.
pub(crate) struct Dialect([AtomicBool; 3]);

/// What a refusal says for each habit, in the order of [`Habits`].
const LESSONS: [&str; 3] = ["max_completion_tokens", "stream_options", "role 'user' after role 'tool'"];

impl Dialect {
    pub(crate) fn new(url: &Url) -> Self {
        Self([url.host_str() == Some("api.openai.com"), false, false].map(AtomicBool::new))
    }

    pub(crate) fn habits(&self) -> Habits {
        let [max_completion_tokens, refuses_stream_options, refuses_user_after_result] =
            self.0.each_ref().map(|habit| habit.load(Relaxed));
        Habits { max_completion_tokens, refuses_stream_options, refuses_user_after_result }
    }

    /// Whether a request that was `sent` with these habits is worth sending again at once.
    pub(crate) fn learn(&self, refusal: &Error, sent: Habits) -> bool {
        let Error::Provider { status: 400 | 422, message } = refusal else { return false };
        let known = [sent.max_completion_tokens, sent.refuses_stream_options, sent.refuses_user_after_result];
        let lesson = (0..LESSONS.len()).find(|&at| !known[at] && message.contains(LESSONS[at]));
        lesson.inspect(|&at| self.0[at].store(true, Relaxed)).is_some()
    }
}
