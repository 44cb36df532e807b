//! Accepts connections, and closes those whose client is idle, or too slow to send or to read.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::extract::ConnectInfo;
use axum::serve::Listener;
use axum::{BoxError, Router};
use bytes::Bytes;
use futures_util::FutureExt;
use http::Request;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::watch;
use tokio::time::{Sleep, sleep};
use tokio_io_timeout::TimeoutWriter;

use crate::base::METRICS;

/// After a restart, every open widget reconnects at once.
const BACKLOG: u32 = 4096;
/// A reply takes a descriptor for the shopper and one for the model, and many systems start at 1,024.
const OPEN_FILES: u64 = 1 << 20;

pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    if let Err(error) = rlimit::increase_nofile_limit(OPEN_FILES) {
        tracing::warn!("cannot raise the limit on open files: {error}");
    }
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Serves until `closing` changes. Then each connection ends with its current response, and drops its
/// receiver.
pub async fn accept(
    mut listener: TcpListener,
    router: Router,
    patience: Duration,
    mut closing: watch::Receiver<()>,
) {
    let for_connections = closing.clone();
    loop {
        // This `accept` waits out errors such as a lack of descriptors.
        let (stream, peer) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            _ = closing.changed() => return,
        };
        tokio::spawn(converse(stream, peer, router.clone(), patience, for_connections.clone()));
    }
}

async fn converse(
    stream: TcpStream,
    peer: SocketAddr,
    router: Router,
    patience: Duration,
    mut closing: watch::Receiver<()>,
) {
    // Tokens are small writes, which Nagle's algorithm would hold back.
    let _ = stream.set_nodelay(true);
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(patience));
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.call(request.map(|body| TimedBody { body, patience, alarm: None })).map(|response| {
            let Ok(response) = response;
            METRICS.count_response(response.status());
            Ok::<_, Infallible>(response)
        })
    });
    let mut http = http1::Builder::new();
    // This clock also runs between requests.
    http.timer(TokioTimer::new()).header_read_timeout(patience);
    let mut connection = pin!(http.serve_connection(TokioIo::new(Box::pin(stream)), service));
    let _open = Counted::new();
    tokio::select! {
        biased;
        _ = &mut connection => return,
        _ = closing.changed() => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}

struct Counted;

impl Counted {
    fn new() -> Self {
        METRICS.connections.inc();
        Self
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        METRICS.connections.dec();
    }
}

/// A request's body that must arrive whole in time, so that a byte now and then does not hold it open.
struct TimedBody {
    body: Incoming,
    patience: Duration,
    /// Set when the body first makes us wait.
    alarm: Option<Pin<Box<Sleep>>>,
}

impl Body for TimedBody {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        if let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(context) {
            return Poll::Ready(frame.map(|frame| Ok(frame?)));
        }
        let patience = self.patience;
        ready!(self.alarm.get_or_insert_with(|| Box::pin(sleep(patience))).poll_unpin(context));
        Poll::Ready(Some(Err(format!("the body did not arrive within {patience:?}").into())))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
