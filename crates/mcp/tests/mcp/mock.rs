//! A loopback HTTP server that writes exactly the bytes a test asks for, and records what it is sent.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::HeaderMap;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use url::Url;
use webnav_mcp::{Call, Client, Error, Tool};
use webnav_outbound::{GuardPolicy, Outbound};

pub const PATIENT: Duration = Duration::from_secs(120);
/// For tests in which the answer never comes.
pub const BRIEF: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub struct Seen {
    /// The JSON-RPC method, or the HTTP method where there is none.
    pub method: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
    pub connection: usize,
}

impl Seen {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub fn session(&self) -> Option<&str> {
        self.header("mcp-session-id")
    }

    pub fn answer(&self, result: Value) -> Value {
        json!({"jsonrpc": "2.0", "id": self.body["id"], "result": result})
    }

    pub fn result(&self, result: Value) -> Reply {
        Reply::text(200, self.answer(result).to_string())
    }
}

#[derive(Clone)]
pub enum Then {
    KeepAlive,
    Close,
    Hang,
    Repeat(Vec<u8>, Duration),
}

#[derive(Clone)]
pub struct Reply {
    pub bytes: Vec<u8>,
    pub then: Then,
    /// Sends the bytes in pieces of this size.
    pub piece: usize,
}

impl Reply {
    pub fn raw(bytes: impl Into<Vec<u8>>, then: Then) -> Self {
        Self { bytes: bytes.into(), then, piece: usize::MAX }
    }

    pub fn text(status: u16, body: impl AsRef<[u8]>) -> Self {
        let head = format!("HTTP/1.1 {status} X\r\ncontent-length: {}\r\n\r\n", body.as_ref().len());
        Self::raw([head.as_bytes(), body.as_ref()].concat(), Then::KeepAlive)
    }

    pub fn error(status: u16, code: i64, message: &str) -> Self {
        Self::text(status, json!({"id": null, "error": {"code": code, "message": message}}).to_string())
    }

    pub fn events(body: &str, then: Then) -> Self {
        Self::raw(
            format!("HTTP/1.1 200 OK\r\ncontent-type: Text/Event-Stream; charset=utf-8\r\n\r\n{body}"),
            then,
        )
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        let at = self.bytes.iter().position(|byte| *byte == b'\n').unwrap() + 1;
        self.bytes.splice(at..at, format!("{name}: {value}\r\n").into_bytes());
        self
    }
}

/// The server of the merchant's guide: plain JSON, no sessions, no notifications.
pub fn guide(seen: &Seen) -> Reply {
    match seen.method.as_str() {
        "initialize" => seen.result(
            json!({"protocolVersion": "2024-11-05", "serverInfo": {"name": "shop"}, "capabilities": {}}),
        ),
        "tools/list" => seen.result(json!({"tools": [{"name": "query_order"}]})),
        "tools/call" => seen.result(json!({"ok": true, "data": seen.body["params"]["arguments"]})),
        _ => Reply::error(200, -32601, "Method not found"),
    }
}

/// The sessions of a server that issues them.
#[derive(Default)]
pub struct Issued {
    pub live: HashSet<String>,
    count: usize,
}

impl Issued {
    pub fn reply(&mut self, seen: &Seen, expired: &Reply) -> Reply {
        if seen.method == "initialize" {
            self.count += 1;
            self.live.insert(format!("id-{}", self.count));
            return guide(seen).header("mcp-session-id", &format!("id-{}", self.count));
        }
        match seen.session().filter(|id| self.live.contains(*id)) {
            None => expired.clone(),
            Some(id) if seen.method == "DELETE" && self.live.remove(id) => Reply::text(200, ""),
            Some(id) if seen.method == "tools/call" => seen.result(json!(id)),
            Some(_) => guide(seen),
        }
    }
}

type Handler = Arc<Mutex<dyn FnMut(&Seen) -> Reply + Send>>;

pub struct Mock {
    pub url: Url,
    log: Arc<Mutex<Vec<Seen>>>,
}

impl Mock {
    pub async fn start(handler: impl FnMut(&Seen) -> Reply + Send + 'static) -> Self {
        Self::listen(None, handler).await
    }

    /// The guide's server, but for one method.
    pub async fn on(method: &'static str, mut handler: impl FnMut(&Seen) -> Reply + Send + 'static) -> Self {
        Self::start(move |seen| if seen.method == method { handler(seen) } else { guide(seen) }).await
    }

    pub async fn stateful(expired: Reply) -> (Self, Arc<Mutex<Issued>>) {
        let issued = Arc::new(Mutex::new(Issued::default()));
        let state = issued.clone();
        (Self::start(move |seen| state.lock().unwrap().reply(seen, &expired)).await, issued)
    }

    pub async fn listen(
        tls: Option<TlsAcceptor>,
        handler: impl FnMut(&Seen) -> Reply + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap()).parse().unwrap();
        let mock = Self { url, log: Arc::default() };
        let (log, handler): (_, Handler) = (mock.log.clone(), Arc::new(Mutex::new(handler)));
        tokio::spawn(async move {
            for connection in 0.. {
                let (socket, _) = listener.accept().await.unwrap();
                socket.set_nodelay(true).unwrap();
                let (tls, log, handler) = (tls.clone(), log.clone(), handler.clone());
                tokio::spawn(async move {
                    match tls {
                        Some(tls) => serve(tls.accept(socket).await.ok()?, connection, log, handler).await,
                        None => serve(socket, connection, log, handler).await,
                    }
                });
            }
        });
        mock
    }

    /// This server's address under a name, for an injected resolver.
    pub fn named(&self, origin: &str) -> Url {
        format!("{origin}:{}/mcp", self.url.port().unwrap()).parse().unwrap()
    }

    pub fn client(&self) -> Client {
        client_for(&self.url, HeaderMap::new())
    }

    pub fn all(&self) -> Vec<Seen> {
        self.log.lock().unwrap().clone()
    }

    pub fn seen(&self, method: &str) -> Vec<Seen> {
        self.all().into_iter().filter(|seen| seen.method == method).collect()
    }

    pub fn methods(&self) -> Vec<String> {
        self.all().into_iter().map(|seen| seen.method).collect()
    }

    pub async fn wait_for(&self, method: &str, count: usize) {
        let waiting = async {
            while self.seen(method).len() < count {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        tokio::time::timeout(PATIENT, waiting).await.unwrap();
    }
}

async fn serve(
    socket: impl AsyncRead + AsyncWrite + Unpin,
    connection: usize,
    log: Arc<Mutex<Vec<Seen>>>,
    handler: Handler,
) -> Option<()> {
    let mut socket = BufReader::new(socket);
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            socket.read_line(&mut head).await.ok().filter(|read| *read > 0)?;
        }
        let headers: HashMap<_, _> = head
            .lines()
            .filter_map(|line| line.split_once(": "))
            .map(|(k, v)| (k.to_lowercase(), v.to_owned()))
            .collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        socket.read_exact(&mut body).await.ok()?;
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        let method = body["method"].as_str().or(head.split(' ').next())?.to_owned();
        let seen = Seen { method, headers, body, connection };
        log.lock().unwrap().push(seen.clone());
        let reply = handler.lock().unwrap()(&seen);
        for piece in reply.bytes.chunks(reply.piece) {
            socket.write_all(piece).await.ok()?;
            tokio::task::yield_now().await;
        }
        match reply.then {
            Then::KeepAlive => {}
            Then::Close => return socket.shutdown().await.ok(),
            Then::Hang => std::future::pending().await,
            Then::Repeat(bytes, pause) => loop {
                socket.write_all(&bytes).await.ok()?;
                tokio::time::sleep(pause).await;
            },
        }
    }
}

pub fn allowing(url: &Url) -> GuardPolicy {
    GuardPolicy { private_origins: vec![url.origin()], allow_insecure: false }
}

pub fn client_for(url: &Url, auth_headers: HeaderMap) -> Client {
    Client::new(Outbound::new(allowing(url)), url.clone(), auth_headers)
}

pub fn headers(pairs: &[(&str, &str)]) -> HeaderMap {
    pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
}

pub fn call(session: &str) -> Call<'_> {
    static PARTS: std::sync::LazyLock<(Tool, Value)> = std::sync::LazyLock::new(|| {
        (Tool { name: "query_order".into(), ..Tool::default() }, json!({"order_id": "SO1"}))
    });
    Call { session, tool: &PARTS.0, arguments: &PARTS.1, headers: HeaderMap::new(), timeout: PATIENT }
}

/// One write to a server that answers it like this. Checks that the server saw it once.
pub async fn write_answered(reply: impl FnMut(&Seen) -> Reply + Send + 'static) -> Result<Value, Error> {
    let mock = Mock::on("tools/call", reply).await;
    let outcome = mock.client().write(call("a")).await;
    assert_eq!(mock.seen("tools/call").len(), 1);
    outcome
}

pub fn verdict(error: &Error) -> (String, bool) {
    (error.code(), error.may_have_run())
}
