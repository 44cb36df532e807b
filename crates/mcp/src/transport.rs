//! Streamable HTTP: one POST for each request, answered as JSON or as an event stream.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use http::header::{
    ACCEPT, CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, HOST, LOCATION, TRANSFER_ENCODING, WWW_AUTHENTICATE,
};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use reqwest::{Body, RequestBuilder, Response};
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;
use webnav_outbound::{Connection, Outbound};

use crate::error::{Cause, Error, HttpError};
use crate::events;
use crate::handshake::{PROTOCOL_VERSION, SESSION_ID, Session};
use crate::limits::{Budget, until};
use crate::message::{METHOD_NOT_FOUND, Message, Secrets};
use crate::mirror::header_value;

const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Transport {
    outbound: Outbound,
    endpoint: Url,
    auth_headers: HeaderMap,
    last_id: AtomicU64,
}

pub struct Request<'a> {
    pub session: &'a Session,
    method: &'static str,
    params: Value,
    /// The caller's headers, such as the shopper's token.
    pub headers: Option<&'a HeaderMap>,
    /// Headers that repeat parts of the body.
    pub mirrored: HeaderMap,
    /// Whether a second copy would do no harm.
    pub repeatable: bool,
}

pub struct Answer {
    pub result: Value,
    pub session_id: Option<HeaderValue>,
}

impl<'a> Request<'a> {
    pub fn new(session: &'a Session, method: &'static str, mut params: Value) -> Self {
        if let Some(meta) = &session.meta {
            params["_meta"] = meta.clone();
        }
        Self { session, method, params, headers: None, mirrored: HeaderMap::new(), repeatable: true }
    }
}

/// Records whether a request's body was handed to the connection.
///
/// The body is a one-shot stream, so the HTTP library cannot send it twice. Calling [`Self::finish`] before
/// the body has gone withdraws it. A call that we report as not sent therefore cannot be sent later, by a
/// connection that was slow to open.
#[derive(Default)]
struct Departure(Arc<OnceLock<bool>>);

impl Departure {
    fn body(&self, bytes: Vec<u8>) -> Body {
        let was_sent = self.0.clone();
        Body::wrap_stream(futures_util::stream::once(async move {
            if *was_sent.get_or_init(|| true) { Ok(bytes) } else { Err(io::Error::other("withdrawn")) }
        }))
    }

    /// Returns whether the body was sent, and withdraws it if it was not.
    fn finish(self) -> bool {
        *self.0.get_or_init(|| false)
    }
}

impl Transport {
    pub fn new(outbound: Outbound, endpoint: Url, auth_headers: HeaderMap) -> Self {
        Self { outbound, endpoint, auth_headers, last_id: AtomicU64::new(0) }
    }

    pub async fn ask(&self, request: &Request<'_>, budget: &mut Budget) -> Result<Answer, Error> {
        if !request.repeatable {
            return self.attempt(request, Connection::Fresh, budget).await;
        }
        match self.attempt(request, Connection::Pooled, budget).await {
            // The server may have closed the idle connection just as we took it.
            Err(first) if matches!(first.cause(), Cause::Broken) => {
                let second = self.attempt(request, Connection::Fresh, budget).await;
                second.map_err(|error| if first.may_have_run() { error.with_was_sent(true) } else { error })
            }
            outcome => outcome,
        }
    }

    async fn attempt(
        &self,
        request: &Request<'_>,
        connection: Connection,
        budget: &mut Budget,
    ) -> Result<Answer, Error> {
        // JSON-RPC allows text as an id too, but WordPress answers that with HTTP 500.
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let Request { method, params, .. } = request;
        let body = format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#);
        let departure = Departure::default();
        let post = self
            .start(connection, Method::POST, request.session, request.headers)?
            .headers(request.mirrored.clone())
            .header("mcp-method", HeaderValue::from_static(method))
            // Small servers read exactly this many bytes and know nothing of chunks.
            .header(CONTENT_LENGTH, body.len())
            .body(departure.body(body.into_bytes()));
        let outcome =
            until(budget.deadline, async { self.read(post.send().await?, request, id, budget).await });
        let error = match outcome.await {
            Ok(answer) => return Ok(answer),
            Err(error) => error.with_was_sent(departure.finish()),
        };
        // A write is left to finish, because one that is stopped half-way is worse than one that is late.
        let is_read = request.repeatable && *method == "tools/call";
        if is_read && matches!(error.cause(), Cause::Timeout) && error.may_have_run() {
            self.cancel_later(request, id);
        }
        Err(error)
    }

    /// In the 2026 revision, closing the request's connection has cancelled it already.
    fn cancel_later(&self, request: &Request<'_>, id: u64) {
        let params = json!({"requestId": id, "reason": "The client timed out."});
        let message = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params});
        if !request.session.is_stateless_revision()
            && let Ok(post) = self.one_way(request.session, request.headers, &message)
        {
            tokio::spawn(post.timeout(CLOSE_TIMEOUT).send());
        }
    }

    async fn read(
        &self,
        response: Response,
        request: &Request<'_>,
        id: u64,
        budget: &mut Budget,
    ) -> Result<Answer, Error> {
        let secrets = self.secrets(Some(request.session), request.headers);
        if !response.status().is_success() {
            return Err(self.http_error(response, request.session, &secrets, budget).await);
        }
        let session_id = response.headers().get(SESSION_ID).cloned();
        if events::is_stream(&response) {
            return Ok(Answer {
                result: events::answer(self, response, request, id, budget).await?,
                session_id,
            });
        }
        // This body is the HTTP response to our request, so its JSON-RPC id need not match.
        match Message::read(collect(response, budget).await?, &secrets).await? {
            Message::Result { result, .. } => Ok(Answer { result, session_id }),
            Message::Error { error, .. } => Err(Cause::Rpc(error).into()),
            _ => Err(Cause::Unreadable("it has neither a result nor an error".into()).into()),
        }
    }

    async fn http_error(
        &self,
        response: Response,
        session: &Session,
        secrets: &Secrets<'_>,
        budget: &Budget,
    ) -> Error {
        let status = response.status();
        let location = self.redirect_target(&response).map(|target| secrets.quote(target.as_str()));
        let mut challenges = response.headers().get_all(WWW_AUTHENTICATE).iter();
        let wants_oauth = challenges.any(|it| it.to_str().is_ok_and(|it| it.contains("resource_metadata")));
        // The status is the answer; a body that is huge or never ends must not hide it.
        let mut aside = Budget::aside(budget.deadline);
        let body = until(aside.deadline, collect(response, &mut aside)).await.unwrap_or_default();
        let mentions = |word: &[u8]| body.windows(word.len()).any(|part| part.eq_ignore_ascii_case(word));
        let rpc = match Message::read(body.clone(), secrets).await {
            Ok(Message::Error { error, .. }) => Some(error),
            _ => None,
        };
        let session_lost = match status {
            StatusCode::NOT_FOUND => {
                session.has_id() && rpc.as_ref().is_none_or(|rpc| rpc.code != METHOD_NOT_FOUND)
            }
            StatusCode::BAD_REQUEST => mentions(b"session") || mentions(b"not initialized"),
            _ => false,
        };
        Cause::Http(Box::new(HttpError { status, rpc, location, session_lost, wants_oauth })).into()
    }

    fn redirect_target(&self, response: &Response) -> Option<Url> {
        let mut target = self.endpoint.join(response.headers().get(LOCATION)?.to_str().ok()?).ok()?;
        // Behind a TLS proxy, frameworks write their own redirects with http://.
        if self.endpoint.scheme() == "https" && target.host() == self.endpoint.host() {
            target.set_scheme("https").ok()?;
        }
        target.set_password(None).and(target.set_username("")).ok()?;
        Some(target)
    }

    /// Sends a notification or a response. Many servers refuse these, and work all the same.
    pub async fn tell(
        &self,
        session: &Session,
        headers: Option<&HeaderMap>,
        message: &Value,
        deadline: Instant,
    ) {
        let Ok(post) = self.one_way(session, headers, message) else { return };
        let mut aside = Budget::aside(deadline);
        let sent = until(aside.deadline, async { collect(post.send().await?, &mut aside).await });
        if let Err(error) = sent.await {
            tracing::debug!(%error, "an MCP server did not take a notification");
        }
    }

    fn one_way(
        &self,
        session: &Session,
        headers: Option<&HeaderMap>,
        message: &Value,
    ) -> Result<RequestBuilder, Error> {
        let mut post = self.start(Connection::Pooled, Method::POST, session, headers)?;
        if let Some(method) = message["method"].as_str() {
            post = post.header("mcp-method", header_value(method));
        }
        Ok(post.body(message.to_string()))
    }

    /// Whether the server lets us in with the auth headers alone. A server that does not know `ping` says so
    /// only after it has checked them.
    pub async fn accepts_auth_headers(&self, session: &Session, budget: &mut Budget) -> bool {
        match self.ask(&Request::new(session, "ping", json!({})), budget).await {
            Ok(_) => true,
            Err(error) => {
                !error.is_unauthorized() && (error.status().is_some() || error.rpc_code().is_some())
            }
        }
    }

    /// Whether the server still knows this session. Not every server implements `ping`, so any error
    /// other than a lost session or a timeout counts as yes.
    pub async fn is_alive(&self, session: &Session, budget: &mut Budget) -> Result<bool, Error> {
        match self.ask(&Request::new(session, "ping", json!({})), budget).await {
            Err(error) if matches!(error.cause(), Cause::Timeout) => Err(error),
            outcome => Ok(!outcome.is_err_and(|error| error.session_lost())),
        }
    }

    /// Ends a session. The server may decline, and will expire it by itself.
    pub async fn close(&self, session: &Session) {
        let Ok(delete) = self.start(Connection::Pooled, Method::DELETE, session, None) else { return };
        if let Err(error) = delete.timeout(CLOSE_TIMEOUT).send().await {
            tracing::debug!(error = %Error::from(error), "an MCP session could not be closed");
        }
    }

    pub fn start(
        &self,
        connection: Connection,
        method: Method,
        session: &Session,
        extra: Option<&HeaderMap>,
    ) -> Result<RequestBuilder, Error> {
        let mut headers = self.auth_headers.clone();
        headers.extend(extra.cloned().unwrap_or_default());
        headers.values_mut().for_each(|value| value.set_sensitive(true));
        // A merchant's header must not change where the request goes or how its body is delimited.
        for name in [HOST, CONNECTION, CONTENT_LENGTH, TRANSFER_ENCODING, SESSION_ID, PROTOCOL_VERSION] {
            headers.remove(name);
        }
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        if method == Method::POST {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }
        session.stamp(&mut headers);
        Ok(self.outbound.request_on(connection, method, &self.endpoint)?.headers(headers))
    }

    pub fn secrets<'a>(&'a self, session: Option<&'a Session>, extra: Option<&'a HeaderMap>) -> Secrets<'a> {
        Secrets([Some(&self.auth_headers), session.map(|session| &session.id), extra])
    }
}

async fn collect(mut response: Response, budget: &mut Budget) -> Result<Bytes, Error> {
    let declared = response.content_length().map(|length| usize::try_from(length).unwrap_or(usize::MAX));
    budget.spend(declared.unwrap_or(0))?;
    let mut body = Vec::with_capacity(declared.unwrap_or(0));
    while let Some(chunk) = response.chunk().await? {
        if declared.is_none() {
            budget.spend(chunk.len())?;
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_call_reported_as_not_sent_cannot_be_sent_later() {
        for withdrawn in [false, true] {
            let departure = Departure::default();
            let body = Response::from(http::Response::new(departure.body(b"call".into())));
            if withdrawn {
                assert!(!departure.finish());
                assert!(body.bytes().await.is_err());
            } else {
                assert_eq!(body.bytes().await.unwrap(), "call");
                assert!(departure.finish());
            }
        }
    }
}
