//! Finding a request's answer in an event stream, across reconnections.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Method};
use reqwest::Response;
use serde_json::{Value, json};
use sse_core::{SseDecoder, SseEvent};
use webnav_outbound::Connection;

use crate::error::{Cause, Error};
use crate::handshake::Session;
use crate::limits::{Budget, MAX_REPLY_BYTES, until};
use crate::message::{METHOD_NOT_FOUND, Message};
use crate::transport::{Request, Transport};

const DEFAULT_RETRY: Duration = Duration::from_millis(250);
const SHORTEST_RETRY: Duration = Duration::from_millis(50);
/// After its answer, a stream gets this long to end, so that its connection can be reused.
const LINGER: Duration = Duration::from_millis(250);
/// The first event of the HTTP+SSE transport.
const OLD_TRANSPORT_EVENT: &str = "endpoint";

pub fn is_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    kind.and_then(|kind| kind.split(';').next())
        .is_some_and(|kind| kind.trim().eq_ignore_ascii_case("text/event-stream"))
}

/// Reads until the answer to `id`. A stream that ends early is resumed with GET, which runs nothing again.
pub async fn answer(
    transport: &Transport,
    mut response: Response,
    request: &Request<'_>,
    id: u64,
    budget: &mut Budget,
) -> Result<Value, Error> {
    let mut reader =
        Reader { transport, request, id, last_event: None, retry: DEFAULT_RETRY, resumed: false };
    loop {
        let ended = match reader.scan(&mut response, budget).await {
            Ok(result) => {
                tokio::spawn(tokio::time::timeout(LINGER, async move { response.chunk().await.is_ok() }));
                return Ok(result);
            }
            Err(error) if matches!(error.cause(), Cause::Broken) => error,
            Err(error) => return Err(error),
        };
        // The 2026 revision cannot resume a stream.
        if request.session.is_stateless_revision() {
            return Err(ended);
        }
        let Some(last_event) = reader.last_event.clone() else { return Err(ended) };
        reader.resumed = true;
        tokio::time::sleep(reader.retry).await;
        let get = transport.start(Connection::Fresh, Method::GET, request.session, request.headers)?;
        // A refusal of the GET says nothing about the call, so it must not be reported as the call's.
        match get.header("last-event-id", last_event).send().await {
            Ok(next) if next.status().is_success() && is_stream(&next) => response = next,
            _ => return Err(ended),
        }
    }
}

struct Reader<'a> {
    transport: &'a Transport,
    request: &'a Request<'a>,
    id: u64,
    last_event: Option<HeaderValue>,
    retry: Duration,
    resumed: bool,
}

impl Reader<'_> {
    async fn scan(&mut self, response: &mut Response, budget: &mut Budget) -> Result<Value, Error> {
        let mut events = Events::new(response);
        let outcome = self.find_answer(&mut events, budget).await;
        if let Some(id) = events.last_id {
            self.last_event = HeaderValue::try_from(&*id).ok().filter(|id| !id.is_empty());
        }
        outcome
    }

    async fn find_answer(&mut self, events: &mut Events<'_>, budget: &mut Budget) -> Result<Value, Error> {
        let Request { session, headers, .. } = *self.request;
        let secrets = self.transport.secrets(Some(session), headers);
        while let Some(event) = events.next(budget).await? {
            let data = match event {
                SseEvent::Retry(millis) => {
                    self.retry = Duration::from_millis(millis.into()).max(SHORTEST_RETRY);
                    continue;
                }
                SseEvent::Message(event) if event.event == OLD_TRANSPORT_EVENT => {
                    return Err(Cause::OldTransport(None).into());
                }
                SseEvent::Message(event) => event.data,
            };
            match Message::read(data.into(), &secrets).await {
                Ok(Message::Result { id, result }) if self.is_ours(&id) => return Ok(result),
                // Servers send errors with a null or made-up id. On a resumed stream, such an error may
                // be about the GET and not the call.
                Ok(Message::Error { id, error }) if !self.resumed || self.is_ours(&id) => {
                    return Err(Cause::Rpc(error).into());
                }
                Ok(Message::Request { id, method }) => {
                    self.transport.tell(session, headers, &respond(id, &method), budget.deadline).await;
                }
                Err(error) if matches!(error.cause(), Cause::Limit(..)) => return Err(error),
                // Notifications, keep-alives and answers to other requests are skipped.
                _ => {}
            }
        }
        Err(Cause::Broken.into())
    }

    /// Some servers send the number back as text.
    fn is_ours(&self, id: &Value) -> bool {
        *id == self.id || id.as_str().is_some_and(|text| text.parse() == Ok(self.id))
    }
}

/// We declare no capabilities, but a server that asks anyway would wait for ever without an answer.
fn respond(id: Value, method: &str) -> Value {
    match method {
        "ping" => json!({"jsonrpc": "2.0", "id": id, "result": {}}),
        _ => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}})
        }
    }
}

/// The events of one response.
struct Events<'a> {
    response: &'a mut Response,
    decoder: SseDecoder,
    unread: Bytes,
    has_ended: bool,
    /// The id of the last event that arrived whole, after which a resumption goes on.
    last_id: Option<Arc<str>>,
}

impl<'a> Events<'a> {
    fn new(response: &'a mut Response) -> Self {
        let decoder = SseDecoder::with_limit(const { NonZeroUsize::new(MAX_REPLY_BYTES).unwrap() });
        Self { response, decoder, unread: Bytes::new(), has_ended: false, last_id: None }
    }

    async fn next(&mut self, budget: &mut Budget) -> Result<Option<SseEvent>, Error> {
        loop {
            let event = self.decoder.next(&mut self.unread);
            if !self.has_ended {
                self.last_id = self.decoder.last_event_id().cloned();
            }
            if event.is_some() || self.has_ended {
                return Ok(event
                    .transpose()
                    .map_err(|_| Cause::Limit(MAX_REPLY_BYTES >> 20, "MiB in its reply"))?);
            }
            match self.response.chunk().await? {
                Some(chunk) => {
                    budget.spend(chunk.len())?;
                    self.unread = chunk;
                }
                // Some servers leave out the blank line after their last event, so we add it.
                None => (self.unread, self.has_ended) = (Bytes::from_static(b"\n\n"), true),
            }
        }
    }
}

/// Whether a GET of the endpoint opens the HTTP+SSE transport of 2024.
pub async fn is_old_transport(transport: &Transport, budget: &Budget) -> bool {
    let mut aside = Budget::aside(budget.deadline);
    let is_old = until(aside.deadline, async {
        let mut response =
            transport.start(Connection::Fresh, Method::GET, &Session::default(), None)?.send().await?;
        let mut events = Events::new(&mut response);
        while let Some(event) = events.next(&mut aside).await? {
            if let SseEvent::Message(event) = event
                && event.event != "message"
            {
                return Ok(event.event == OLD_TRANSPORT_EVENT);
            }
        }
        Ok(false)
    });
    is_old.await.unwrap_or(false)
}
