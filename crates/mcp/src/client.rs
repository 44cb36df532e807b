//! One MCP endpoint: its tools, reads that may be repeated and writes that never are.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use http::HeaderMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;
use webnav_outbound::Outbound;

use crate::error::{Cause, Error};
use crate::handshake::{self, Session};
use crate::limits::{Budget, MAX_DISCOVERY_BYTES, MAX_PAGES, MAX_REPLY_BYTES, MAX_TOOLS, until};
use crate::sessions::{Mode, Sessions, Slot};
use crate::tool::Tool;
use crate::transport::{Request, Transport};
use crate::{events, mirror};

const PARALLEL_CLOSES: usize = 16;
/// A server that has stopped answering must not hold up the sweep of other sites.
const SWEEP_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Client {
    transport: Arc<Transport>,
    sessions: Mutex<Sessions>,
    /// Until we know whether the server issues sessions, this lock makes a burst of calls share one
    /// handshake.
    first_handshake: tokio::sync::Mutex<()>,
}

/// What a server says about itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Discovery {
    pub protocol_version: String,
    /// The version is not one that we know. Calls are made all the same.
    pub version_mismatch: bool,
    pub server_name: String,
    pub tools: Vec<Tool>,
}

pub struct Call<'a> {
    /// Names the conversation, which gets an MCP session of its own if the server issues them.
    pub session: &'a str,
    pub tool: &'a Tool,
    pub arguments: &'a Value,
    /// Headers for this call only, such as the shopper's token.
    pub headers: HeaderMap,
    /// The time allowed for the whole call, including any handshake that it needs.
    pub timeout: Duration,
}

/// A session in use by one call.
struct Lease {
    session: Arc<Session>,
    /// Holding it keeps the session from being closed as idle.
    _slot: Option<Slot>,
    just_opened: bool,
}

impl Client {
    pub fn new(outbound: Outbound, endpoint: Url, auth_headers: HeaderMap) -> Self {
        let transport = Arc::new(Transport::new(outbound, endpoint, auth_headers));
        Self { transport, sessions: Mutex::default(), first_handshake: Default::default() }
    }

    /// Makes a new handshake and lists the tools, in a session that no conversation shares.
    pub async fn discover(&self, timeout: Duration) -> Result<Discovery, Error> {
        let mut budget = Budget::new(timeout, MAX_DISCOVERY_BYTES);
        let mut outcome = self.discover_once(&mut budget).await;
        if outcome.as_ref().is_err_and(Error::session_lost) {
            outcome = self.discover_once(&mut budget).await;
        }
        if let Some(status) = outcome.as_ref().err().and_then(Error::status)
            && matches!(status.as_u16(), 400 | 404 | 405)
            && events::is_old_transport(&self.transport, &budget).await
        {
            return Err(Cause::OldTransport(Some(status)).into());
        }
        outcome.map_err(before_the_call)
    }

    /// Calls a tool that changes nothing. The call is repeated if its session has expired or its
    /// connection breaks.
    pub async fn read(&self, call: Call<'_>) -> Result<Value, Error> {
        let mut budget = Budget::new(call.timeout, MAX_REPLY_BYTES);
        let lease = self.lease(call.session, &mut budget).await?;
        match self.send(&call, &lease, true, &mut budget).await {
            Err(error) if error.session_lost() => {
                let lease = self.lease(call.session, &mut budget).await?;
                self.send(&call, &lease, true, &mut budget).await
            }
            outcome => outcome,
        }
    }

    /// Calls a tool at most once, on a connection of its own. On failure, see [`Error::may_have_run`].
    pub async fn write(&self, call: Call<'_>) -> Result<Value, Error> {
        let mut budget = Budget::new(call.timeout, MAX_REPLY_BYTES);
        let mut lease = self.lease(call.session, &mut budget).await?;
        if lease.session.has_id()
            && !lease.just_opened
            && !self.transport.is_alive(&lease.session, &mut budget).await.map_err(before_the_call)?
        {
            self.sessions().forget(&lease.session);
            lease = self.lease(call.session, &mut budget).await?;
        }
        self.send(&call, &lease, false, &mut budget).await
    }

    /// Ends the sessions that no call has used for this long.
    pub async fn close_idle(&self, older_than: Duration) {
        let idle = self.sessions().take_idle(older_than, Instant::now());
        let closing = stream::iter(idle).for_each_concurrent(PARALLEL_CLOSES, |session| async move {
            self.transport.close(&session).await
        });
        if tokio::time::timeout(SWEEP_TIMEOUT, closing).await.is_err() {
            tracing::debug!("some idle MCP sessions were left for the server to expire");
        }
    }

    async fn discover_once(&self, budget: &mut Budget) -> Result<Discovery, Error> {
        let session = self.open(budget).await?;
        let discovery = self.list_tools(&session, budget).await.map(|tools| Discovery {
            protocol_version: session.version.clone(),
            version_mismatch: session.version_mismatch(),
            server_name: session.server_name.clone(),
            tools,
        });
        self.close_later(session);
        discovery
    }

    async fn list_tools(&self, session: &Session, budget: &mut Budget) -> Result<Vec<Tool>, Error> {
        let (mut tools, mut names, mut cursors) = (Vec::new(), HashSet::new(), HashSet::new());
        let mut params = json!({});
        for _ in 0..MAX_PAGES {
            // An empty cursor is a valid one, but some servers mean "no more" by it, and refuse it.
            let may_be_end = params["cursor"] == "";
            let page = match self.transport.ask(&Request::new(session, "tools/list", params), budget).await {
                Err(error) if may_be_end && matches!(error.cause(), Cause::Rpc(_) | Cause::Http(_)) => {
                    return Ok(tools);
                }
                answer => answer?.result,
            };
            let listed =
                page["tools"].as_array().ok_or(Cause::Unreadable("it has no list of tools".into()))?;
            for tool in
                listed.iter().filter_map(Tool::from_listing).filter(|tool| names.insert(tool.name.clone()))
            {
                if tools.len() == MAX_TOOLS {
                    return Err(Cause::Limit(MAX_TOOLS, "tools").into());
                }
                if session.is_stateless_revision()
                    && mirror::param_headers(&tool.input_schema, &Value::Null).is_none()
                {
                    tracing::warn!(tool = ?tool.name, "left out a tool whose x-mcp-header is not valid");
                } else {
                    tools.push(tool);
                }
            }
            // A server that ignores cursors hands out the same one for ever.
            match &page["nextCursor"] {
                cursor if cursor.is_null() || !cursors.insert(cursor.to_string()) => {
                    return Ok(tools);
                }
                cursor => params = json!({"cursor": cursor}),
            }
        }
        Err(Cause::Limit(MAX_PAGES, "pages of tools").into())
    }

    async fn send(
        &self,
        call: &Call<'_>,
        lease: &Lease,
        repeatable: bool,
        budget: &mut Budget,
    ) -> Result<Value, Error> {
        let params = json!({"name": call.tool.name, "arguments": call.arguments});
        let mut request = Request::new(&lease.session, "tools/call", params);
        request.headers = Some(&call.headers);
        request.repeatable = repeatable;
        if lease.session.is_stateless_revision() {
            request.mirrored =
                mirror::param_headers(&call.tool.input_schema, call.arguments).unwrap_or_default();
            request.mirrored.insert("mcp-name", mirror::header_value(&call.tool.name));
        }
        let answer = self.transport.ask(&request, budget).await;
        if answer.as_ref().is_err_and(Error::session_lost) {
            self.sessions().forget(&lease.session);
        }
        if answer.as_ref().is_err_and(Error::is_unauthorized)
            && Box::pin(self.transport.accepts_auth_headers(&lease.session, budget)).await
        {
            return Err(Cause::CallerRefused.into());
        }
        finished(answer?.result, &lease.session)
    }

    async fn lease(&self, conversation: &str, budget: &mut Budget) -> Result<Lease, Error> {
        let leasing = until(budget.deadline, async {
            let mut first = None;
            loop {
                let mode = self.sessions().mode.clone();
                match mode {
                    Mode::Shared(session) => return Ok(Lease { session, _slot: None, just_opened: false }),
                    Mode::Unknown if first.is_none() => first = Some(self.first_handshake.lock().await),
                    Mode::Unknown => return self.own_lease(conversation, budget).await,
                    Mode::PerConversation => break,
                }
            }
            drop(first);
            self.own_lease(conversation, budget).await
        });
        leasing.await.map_err(before_the_call)
    }

    async fn own_lease(&self, conversation: &str, budget: &mut Budget) -> Result<Lease, Error> {
        let (slot, evicted) = self.sessions().slot(conversation, Instant::now());
        if let Some(session) = evicted {
            self.close_later(session);
        }
        let mut held = slot.lock().await;
        let (session, just_opened) = match held.clone().filter(|session| session.is_open()) {
            Some(session) => (session, false),
            // A handshake is rare and its future is large, so it is boxed to keep every call's future small.
            None => (held.insert(Box::pin(self.open(budget)).await?).clone(), true),
        };
        drop(held);
        Ok(Lease { session, _slot: Some(slot), just_opened })
    }

    async fn open(&self, budget: &mut Budget) -> Result<Arc<Session>, Error> {
        let session = Arc::new(handshake::open(&self.transport, budget).await?);
        self.sessions().learn(&session);
        Ok(session)
    }

    fn close_later(&self, session: Arc<Session>) {
        if session.has_id() {
            let transport = self.transport.clone();
            tokio::spawn(async move { transport.close(&session).await });
        }
    }

    fn sessions(&self) -> MutexGuard<'_, Sessions> {
        self.sessions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Marks the error of a handshake or a ping as not sent, because the tool itself was not called.
fn before_the_call(error: Error) -> Error {
    error.with_was_sent(false)
}

/// Refuses the interim results of the 2026 revision, which are not the tool's answer.
fn finished(result: Value, session: &Session) -> Result<Value, Error> {
    let cause = match result["resultType"].as_str() {
        Some("input_required") if result["inputRequests"].is_object() => Cause::InputRequired,
        Some(kind) if kind == "input_required" || (kind != "complete" && session.is_stateless_revision()) => {
            Cause::Unreadable("it says that the call is not complete".into())
        }
        _ => return Ok(result),
    };
    Err(Error::from(cause).with_was_sent(true))
}
