//! A reply being streamed.

use std::pin::Pin;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use bytes::Bytes;
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use tokio::time::{Instant, Sleep, sleep};

use crate::draft::Draft;
use crate::frames::Frames;
use crate::wire::Wire;
use crate::{Error, Model, ToolCall, Tools};

/// Limits the whole body, including reasoning, comments and the framing around each token.
const MAX_BODY_BYTES: usize = 16 << 20;
const MAX_REPLY_TIME: Duration = Duration::from_secs(10 * 60);
/// A connection is reused only if its body was read to the end, so we wait this long after the last frame.
const BODY_END_WAIT: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, PartialEq)]
pub enum Chunk {
    /// All the text that has arrived since the last chunk. Never empty.
    Text(String),
    /// The text so far has turned out to be thinking, and the reply starts again.
    Retract,
    /// The last chunk.
    End {
        calls: Vec<ToolCall>,
        /// Input plus output, estimated if the provider reports none.
        tokens: u64,
        /// The token cap or a filter ended the text before the model had finished it.
        is_cut: bool,
    },
}

/// Dropping it ends the request.
pub struct Reply {
    model: Model,
    wire: Wire,
    tools: Tools,
    /// The request is kept so that its tokens can be estimated if the provider reports none.
    request: Bytes,
    /// The tokens of an earlier, empty reply to the same request.
    pub(crate) wasted_tokens: u64,
    /// `None` once there is nothing more to read.
    response: Option<Response>,
    frames: Frames,
    draft: Draft,
    body_bytes: usize,
    opened_at: Instant,
    /// When the model last wrote or thought. Keep-alive frames do not count.
    heard_at: Instant,
    /// The alarm is set again only when it rings, so that a token costs no work on a timer.
    alarm: Pin<Box<Sleep>>,
    /// A failure is held back until the text before it has been handed over.
    failure: Option<Error>,
}

impl Reply {
    /// Reads up to the first text, so that a failure before it can still be retried.
    pub(crate) async fn open(
        model: Model,
        wire: Wire,
        tools: Tools,
        request: Bytes,
        response: Response,
    ) -> Result<Self, Error> {
        let content_type = response.headers().get(CONTENT_TYPE).map_or(&[][..], |value| value.as_bytes());
        let frames = if content_type.starts_with(b"text/html") {
            return Err(Error::Malformed("it is a web page, so the model URL is probably wrong".into()));
        } else if wire == Wire::Ollama {
            Frames::Lines(Vec::new())
        } else if content_type.starts_with(b"application/json") {
            Frames::Whole(Vec::new())
        } else {
            Frames::events()
        };
        let mut reply = Self {
            wire,
            tools,
            request,
            wasted_tokens: 0,
            response: Some(response),
            frames,
            draft: Draft::new(model.0.may_think_unmarked.load(Relaxed)),
            body_bytes: 0,
            opened_at: Instant::now(),
            heard_at: Instant::now(),
            alarm: Box::pin(sleep(model.0.patience)),
            failure: None,
            model,
        };
        reply.fill().await;
        // Nothing has been handed over yet, so there is nothing to take back.
        reply.draft.speech.is_retracted = false;
        match reply.failure {
            Some(failure) if reply.draft.speech.ready.is_empty() => Err(failure),
            _ => Ok(reply),
        }
    }

    /// The next chunk. Cancel-safe: a dropped call loses nothing.
    pub async fn next(&mut self) -> Result<Chunk, Error> {
        self.fill().await;
        let speech = &mut self.draft.speech;
        if std::mem::take(&mut speech.is_retracted) {
            return Ok(Chunk::Retract);
        }
        if !speech.ready.is_empty() {
            return Ok(Chunk::Text(std::mem::take(&mut speech.ready)));
        }
        if let Some(failure) = self.failure.replace(Error::Ended) {
            return Err(failure.scrubbed(self.model.0.endpoint.key.as_ref()));
        }
        let calls = self.draft.take_calls(&self.tools);
        let is_cut = self.draft.is_cut() && calls.is_empty();
        Ok(Chunk::End { calls, tokens: self.tokens().saturating_add(self.wasted_tokens), is_cut })
    }

    pub(crate) fn tokens(&self) -> u64 {
        self.draft.tokens(&self.request)
    }

    /// The reply has ended with neither text nor calls.
    pub(crate) fn is_blank(&self) -> bool {
        self.draft.is_blank() && !self.draft.speech.is_abandoned
    }

    pub(crate) fn has_thought(&self) -> bool {
        self.draft.has_thought()
    }

    /// Reads until there is something to hand over, or nothing more to read.
    async fn fill(&mut self) {
        while self.draft.speech.ready.is_empty()
            && !self.draft.speech.is_retracted
            && let Some(response) = &mut self.response
        {
            // A broken connection counts as the end of the body. The frames show whether the reply is whole.
            let bytes = tokio::select! {
                biased;
                () = &mut self.alarm => match self.ring() {
                    Ok(()) => continue,
                    Err(_) if self.draft.is_complete() => None,
                    Err(failure) => return self.end(Some(failure)),
                },
                received = response.chunk() => received.ok().flatten(),
            };
            let is_last = bytes.is_none();
            match self.read(bytes) {
                Err(failure) => self.end(Some(failure)),
                Ok(()) if is_last || self.draft.speech.is_abandoned => self.end(self.draft.failure()),
                Ok(()) => {}
            }
        }
    }

    /// Sets the alarm again, or says why the wait is over.
    fn ring(&mut self) -> Result<(), Error> {
        let patience = self.model.0.patience;
        if self.draft.is_closed() || self.heard_at.elapsed() >= patience {
            return Err(Error::Silent(patience));
        }
        if self.opened_at.elapsed() >= MAX_REPLY_TIME {
            return Err(Error::TooLong);
        }
        self.alarm.as_mut().reset(self.heard_at + patience);
        Ok(())
    }

    fn read(&mut self, bytes: Option<Bytes>) -> Result<(), Error> {
        self.body_bytes += bytes.as_ref().map_or(0, Bytes::len);
        if self.body_bytes > MAX_BODY_BYTES {
            return Err(Error::TooLong);
        }
        let (wire, draft) = (self.wire, &mut self.draft);
        let (output_before, was_closed) = (draft.output_bytes(), draft.is_closed());
        self.frames.feed(bytes, |frame| if draft.is_closed() { Ok(()) } else { wire.read(frame, draft) })?;
        if draft.output_bytes() > output_before {
            self.heard_at = Instant::now();
        }
        if draft.is_closed() && !was_closed {
            self.alarm.as_mut().reset(Instant::now() + BODY_END_WAIT);
        }
        Ok(())
    }

    fn end(&mut self, failure: Option<Error>) {
        let had_unmarked_thinking = self.draft.speech.had_unmarked_thinking;
        let shows_how_it_speaks = failure.is_none() && !self.draft.is_cut() && !self.draft.is_blank();
        if had_unmarked_thinking || shows_how_it_speaks {
            self.model.0.may_think_unmarked.store(had_unmarked_thinking, Relaxed);
        }
        self.failure = failure;
        self.response = None;
    }
}

impl std::fmt::Debug for Reply {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reply").field("model", &self.model).finish_non_exhaustive()
    }
}
