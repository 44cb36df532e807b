//! A reply being streamed.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use tokio::time::{Instant, timeout_at};

use crate::draft::Draft;
use crate::endpoint::Endpoint;
use crate::frames::Frames;
use crate::wire::Provider;
use crate::{Error, ToolCall, Tools};

/// Limits the whole body, including reasoning, comments and the framing around each token.
const MAX_BODY_BYTES: usize = 16 << 20;
/// A connection is reused only if its body was read to the end, so we wait this long after the last frame.
const BODY_END_WAIT: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, PartialEq)]
pub enum Chunk {
    /// All the text that has arrived since the last chunk. Never empty.
    Text(String),
    /// The last chunk. `tokens` is input plus output, estimated if the provider reports none.
    End { calls: Vec<ToolCall>, tokens: u64 },
}

/// Dropping it ends the request.
pub struct Reply {
    endpoint: Arc<Endpoint>,
    tools: Tools,
    /// The request is kept so that its tokens can be estimated if the provider reports none.
    request: Bytes,
    /// `None` once there is nothing more to read.
    response: Option<Response>,
    frames: Frames,
    draft: Draft,
    body_bytes: usize,
    body_end_deadline: Option<Instant>,
    /// A failure is held back until the text before it has been handed over.
    failure: Option<Error>,
}

impl Reply {
    /// Reads up to the first text, so that a failure before it can still be retried.
    pub(crate) async fn open(
        endpoint: Arc<Endpoint>,
        tools: Tools,
        request: Bytes,
        response: Response,
    ) -> Result<Self, Error> {
        let content_type = response.headers().get(CONTENT_TYPE).map_or(&[][..], |value| value.as_bytes());
        let frames = if content_type.starts_with(b"text/html") {
            return Err(Error::Malformed("it is a web page, so the model URL is probably wrong".into()));
        } else if endpoint.provider == Provider::Ollama {
            Frames::Lines(Vec::new())
        } else if content_type.starts_with(b"application/json") {
            Frames::Whole(Vec::new())
        } else {
            Frames::events()
        };
        let mut reply = Self {
            endpoint,
            tools,
            request,
            response: Some(response),
            frames,
            draft: Draft::default(),
            body_bytes: 0,
            body_end_deadline: None,
            failure: None,
        };
        reply.fill().await;
        match reply.failure {
            Some(failure) if reply.draft.text.is_empty() => Err(failure),
            _ => Ok(reply),
        }
    }

    /// The next chunk. Cancel-safe: a dropped call loses nothing.
    pub async fn next(&mut self) -> Result<Chunk, Error> {
        self.fill().await;
        if !self.draft.text.is_empty() {
            return Ok(Chunk::Text(std::mem::take(&mut self.draft.text)));
        }
        let end = match self.failure.replace(Error::Ended) {
            Some(failure) => Err(failure),
            None => self.draft.end(&self.tools, &self.request),
        };
        end.map_err(|error| error.scrubbed(self.endpoint.key.as_ref()))
    }

    /// Reads until there is text, or nothing more to read.
    async fn fill(&mut self) {
        while self.draft.text.is_empty()
            && let Some(response) = &mut self.response
        {
            let received = if self.draft.closed {
                let deadline = *self.body_end_deadline.get_or_insert_with(|| Instant::now() + BODY_END_WAIT);
                timeout_at(deadline, response.chunk()).await.unwrap_or(Ok(None))
            } else {
                response.chunk().await
            };
            // A broken connection counts as the end of the body. The frames show whether the reply is whole.
            let bytes = received.ok().flatten();
            let is_last = bytes.is_none();
            self.failure = self.read(bytes).err();
            if is_last && !self.draft.complete {
                self.failure.get_or_insert(Error::Truncated);
            }
            if is_last || self.failure.is_some() || self.draft.is_abandoned {
                self.response = None;
            }
        }
    }

    fn read(&mut self, bytes: Option<Bytes>) -> Result<(), Error> {
        self.body_bytes += bytes.as_ref().map_or(0, Bytes::len);
        if self.body_bytes > MAX_BODY_BYTES {
            return Err(Error::TooLong);
        }
        let (provider, draft) = (self.endpoint.provider, &mut self.draft);
        self.frames.feed(bytes, |frame| if draft.closed { Ok(()) } else { provider.read(frame, draft) })
    }
}

impl std::fmt::Debug for Reply {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reply").field("model", &self.endpoint.model).finish_non_exhaustive()
    }
}
