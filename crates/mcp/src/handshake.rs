//! Agreeing on a protocol version.

use std::sync::atomic::{AtomicBool, Ordering};

use http::{HeaderMap, HeaderName};
use serde_json::{Value, json};

use crate::error::{Cause, Error};
use crate::limits::Budget;
use crate::message::UNSUPPORTED_VERSION;
use crate::mirror::header_value;
use crate::transport::{Request, Transport};

pub const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
pub const PROTOCOL_VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");

const OLDEST: &str = "2024-11-05";
const PREFERRED: &str = "2025-11-25";
/// The revision without `initialize`, where each request describes its sender.
const STATELESS: &str = "2026-07-28";
const KNOWN: [&str; 5] = [OLDEST, "2025-03-26", "2025-06-18", PREFERRED, STATELESS];
const VERSION_CHARS: usize = 40;

/// What a handshake settled.
#[derive(Default)]
pub struct Session {
    pub version: String,
    pub server_name: String,
    /// The session id, if the server issued one.
    pub id: HeaderMap,
    /// The `_meta` of each request, if the version calls for one.
    pub meta: Option<Value>,
    /// Whether requests name the version in a header.
    pub announced: bool,
    /// The server has said that it does not know this session.
    pub lost: AtomicBool,
}

impl Session {
    fn speaking(version: &str) -> Self {
        let meta = (version == STATELESS).then(|| meta(version));
        Self { version: version.into(), meta, announced: true, ..Self::default() }
    }

    pub fn has_id(&self) -> bool {
        !self.id.is_empty()
    }

    pub fn is_open(&self) -> bool {
        self.has_id() && !self.lost.load(Ordering::Relaxed)
    }

    pub fn is_stateless_revision(&self) -> bool {
        self.version == STATELESS
    }

    pub fn version_mismatch(&self) -> bool {
        !KNOWN.contains(&self.version.as_str())
    }

    pub fn stamp(&self, headers: &mut HeaderMap) {
        headers.extend(self.id.clone());
        if self.announced {
            headers.insert(PROTOCOL_VERSION, header_value(&self.version));
        }
    }
}

fn client_info() -> Value {
    json!({"name": "webnav", "version": env!("CARGO_PKG_VERSION")})
}

fn meta(version: &str) -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": version,
        "io.modelcontextprotocol/clientInfo": client_info(),
        "io.modelcontextprotocol/clientCapabilities": {},
    })
}

/// Offers the newest version that has sessions first, because a shop may keep its cart on one.
pub async fn open(transport: &Transport, budget: &mut Budget) -> Result<Session, Error> {
    let offer = Session { meta: Some(meta(PREFERRED)), ..Session::speaking(PREFERRED) };
    let refusal = match greet(transport, &offer, budget).await {
        Err(error) if error.declined() => error,
        outcome => return outcome,
    };
    // The oldest revision is offered as plainly as possible, with no `_meta` and no version header.
    let oldest = Session { announced: false, ..Session::speaking(OLDEST) };
    let mut offers = [oldest, Session::speaking(STATELESS)];
    if refusal.rpc_code() == Some(UNSUPPORTED_VERSION) {
        offers.reverse();
    }
    for offer in &offers {
        match greet(transport, offer, budget).await {
            Err(error) if error.declined() || error.status().is_some_and(|status| status == 404) => {}
            outcome => return outcome,
        }
    }
    Err(refusal)
}

async fn greet(transport: &Transport, offer: &Session, budget: &mut Budget) -> Result<Session, Error> {
    if offer.is_stateless_revision() {
        let found = transport.ask(&Request::new(offer, "server/discover", json!({})), budget).await?.result;
        if !found["supportedVersions"].as_array().is_some_and(|all| all.iter().any(|one| one == STATELESS)) {
            return Err(Cause::Unreadable("it names no protocol version that we speak".into()).into());
        }
        return Ok(Session { server_name: server_name(transport, &found), ..Session::speaking(STATELESS) });
    }
    let params = json!({"protocolVersion": offer.version, "capabilities": {}, "clientInfo": client_info()});
    let answer = transport.ask(&Request::new(offer, "initialize", params), budget).await?;
    let mut session = match answer.result["protocolVersion"].as_str() {
        Some(version) => Session::speaking(&version.trim().chars().take(VERSION_CHARS).collect::<String>()),
        None => Session { version: "unknown".into(), ..Session::default() },
    };
    session.server_name = server_name(transport, &answer.result);
    if let Some(mut id) = answer.session_id.filter(|id| !id.is_empty()) {
        id.set_sensitive(true);
        session.id.insert(SESSION_ID, id);
    }
    let initialized = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    transport.tell(&session, None, &initialized, budget.deadline).await;
    Ok(session)
}

fn server_name(transport: &Transport, result: &Value) -> String {
    let info = result.get("serverInfo").unwrap_or(&result["_meta"]["io.modelcontextprotocol/serverInfo"]);
    transport.secrets(None, None).quote(info["name"].as_str().unwrap_or_default())
}
