//! Finding a request's answer in an event stream, across reconnections.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Method};
use reqwest::Response;
use serde_json::{Value, json};
use sse_stream::{Sse, SseByteStream};
use webnav_outbound::Connection;

use crate::error::{Cause, Error};
use crate::handshake::Session;
use crate::limits::{Budget, until};
use crate::message::{METHOD_NOT_FOUND, Message};
use crate::transport::{Request, Transport};

const DEFAULT_RETRY: Duration = Duration::from_millis(250);
const SHORTEST_RETRY: Duration = Duration::from_millis(50);
/// How long an answered stream gets to end, which frees its connection for the next request.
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
    id: &str,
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
        let resumable = !request.session.is_stateless_revision();
        let Some(last_event) = reader.last_event.clone().filter(|_| resumable) else { return Err(ended) };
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
    id: &'a str,
    last_event: Option<HeaderValue>,
    retry: Duration,
    resumed: bool,
}

impl Reader<'_> {
    async fn scan(&mut self, response: &mut Response, budget: &mut Budget) -> Result<Value, Error> {
        let Request { session, headers, .. } = *self.request;
        let secrets = self.transport.secrets(Some(session), headers);
        let deadline = budget.deadline;
        let mut events = pin!(events(response, budget));
        while let Some(event) = events.try_next().await? {
            if event.event.as_deref() == Some(OLD_TRANSPORT_EVENT) {
                return Err(Cause::OldTransport(None).into());
            }
            if let Some(retry) = event.retry {
                self.retry = Duration::from_millis(retry).max(SHORTEST_RETRY);
            }
            if let Some(data) = event.data.filter(|data| !data.trim().is_empty()) {
                match Message::read(data.into(), &secrets).await {
                    Ok(Message::Result { id, result }) if self.is_ours(&id) => return Ok(result),
                    // Servers send errors with a null or made-up id, but on a GET those are not the call's.
                    Ok(Message::Error { id, error }) if !self.resumed || self.is_ours(&id) => {
                        return Err(Cause::Rpc(error).into());
                    }
                    Ok(Message::Request { id, method }) => {
                        self.transport.tell(session, headers, &respond(id, &method), deadline).await;
                    }
                    Err(error) if matches!(error.cause(), Cause::Limit(..)) => return Err(error),
                    // Notifications, keep-alives and answers to others.
                    _ => {}
                }
            }
            if let Some(id) = event.id {
                self.last_event = HeaderValue::try_from(id).ok().filter(|id| !id.is_empty());
            }
        }
        Err(Cause::Broken.into())
    }

    fn is_ours(&self, id: &Value) -> bool {
        id == self.id || id.as_u64().is_some_and(|number| self.id.parse() == Ok(number))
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

fn events(response: &mut Response, budget: &mut Budget) -> impl Stream<Item = Result<Sse, Error>> {
    let chunks = stream::try_unfold((response, budget), |(response, budget)| async move {
        let Some(chunk) = response.chunk().await? else { return Ok::<_, Error>(None) };
        budget.spend(chunk.len())?;
        Ok(Some((chunk, (response, budget))))
    });
    // Some servers leave out the blank line after their last event, so we add it.
    let ended = Arc::new(AtomicBool::new(false));
    let ending = ended.clone();
    let blank_line = stream::once(async move {
        ending.store(true, Ordering::Relaxed);
        Ok(Bytes::from_static(b"\n\n"))
    });
    SseByteStream::new(chunks.chain(blank_line)).map(move |event| {
        match (event, ended.load(Ordering::Relaxed)) {
            (Ok(event), false) => Ok(event),
            // That event may have been cut short, and a resumption must then ask for it again.
            (Ok(event), true) => Ok(Sse { id: None, retry: None, ..event }),
            (Err(_), true) => Err(Cause::Broken.into()),
            (Err(sse_stream::Error::Body(error)), _) => {
                Err(error.downcast().map_or(Cause::Broken.into(), |error| *error))
            }
            (Err(_), _) => Err(Cause::Unreadable("its event stream is not UTF-8".into()).into()),
        }
    })
}

/// Whether a GET of the endpoint opens the HTTP+SSE transport of 2024.
pub async fn is_old_transport(transport: &Transport, budget: &Budget) -> bool {
    let mut aside = Budget::aside(budget.deadline);
    let first_event = until(aside.deadline, async {
        let mut response =
            transport.start(Connection::Fresh, Method::GET, &Session::default(), None)?.send().await?;
        pin!(events(&mut response, &mut aside).try_filter_map(|event| async { Ok(event.event) }))
            .try_next()
            .await
    });
    first_event.await.is_ok_and(|name| name.as_deref() == Some(OLD_TRANSPORT_EVENT))
}
