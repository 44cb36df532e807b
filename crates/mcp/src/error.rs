//! What went wrong, what the merchant can do about it, and whether the tool may have run.

use std::io;

use http::StatusCode;

use crate::guard::Reserved;
use crate::message::{INTERNAL_ERROR, METHOD_NOT_FOUND, RpcError, UNSUPPORTED_VERSION};

/// A failed request. It holds no header value: text from the server is cleaned before it gets here.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    cause: Cause,
    /// The request went out, as far as we know.
    left: bool,
}

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("The address does not start with https://.")]
    NotHttps,
    #[error("{0} is {1}, and only public addresses are allowed.")]
    NotPublic(String, Reserved),
    #[error("The host name could not be resolved.")]
    UnknownHost,
    #[error("No connection could be made ({0}).")]
    NoConnection(io::ErrorKind),
    #[error("The server's certificate is not valid: {0}.")]
    Certificate(&'static str),
    #[error("The TLS handshake failed.")]
    Tls,
    #[error("The request could not be built from this address and these headers.")]
    Unsendable,
    #[error("The connection closed before the answer was complete.")]
    Broken,
    #[error("The server did not answer in time.")]
    Timeout,
    #[error("The server answered HTTP {}{}", .0.status, .0.rpc.as_ref().map_or(".".into(), |rpc| format!(": {rpc}")))]
    Http(Box<HttpError>),
    #[error("The server answered with an error: {0}")]
    Rpc(RpcError),
    #[error("The server offers only the old HTTP+SSE transport.")]
    OldTransport(Option<StatusCode>),
    #[error("The server answered with an HTML page, not with MCP.")]
    Html,
    #[error("The server's reply could not be read: {0}.")]
    Unreadable(String),
    #[error("The server sent more than {0} {1}.")]
    Limit(usize, &'static str),
    #[error("The tool asked for more input in the middle of the call.")]
    InputRequired,
}

/// A reply whose status is not 2xx.
#[derive(Clone, Debug)]
pub(crate) struct HttpError {
    pub status: StatusCode,
    pub rpc: Option<RpcError>,
    pub location: Option<String>,
    /// The server does not know the session or the version that we agreed on.
    pub session_lost: bool,
}

impl Error {
    /// The `error_code` for the call log and the shopper.
    pub fn code(&self) -> String {
        use Cause::*;
        match &self.cause {
            Http(error) => format!("MCP_HTTP_{}", error.status.as_u16()),
            OldTransport(Some(status)) => format!("MCP_HTTP_{}", status.as_u16()),
            Timeout => "MCP_TIMEOUT".into(),
            Rpc(_) | OldTransport(None) | Html | Unreadable(_) | Limit(..) | InputRequired => {
                "MCP_RPC_ERROR".into()
            }
            NotHttps | NotPublic(..) | UnknownHost | NoConnection(_) | Certificate(_) | Tls | Unsendable
            | Broken => "MCP_UNREACHABLE".into(),
        }
    }

    /// The call left and no clear refusal came back, so its outcome is unknown.
    pub fn may_have_run(&self) -> bool {
        self.left
            && match &self.cause {
                Cause::Http(error) => match error.status.as_u16() {
                    // Forms answer 302 or 303 after acting, proxies give up with 408 or 499, and 409 is
                    // how an idempotency layer says that the first attempt is still running.
                    302 | 303 | 408 | 409 | 499 | 500.. => true,
                    _ => error.rpc.as_ref().is_some_and(|rpc| rpc.code == INTERNAL_ERROR),
                },
                // Only these refuse a request before its tool starts. Any other may be a tool's exception.
                Cause::Rpc(rpc) => !matches!(rpc.code, -32700 | -32602..=-32600 | -32022..=-32020),
                Cause::InputRequired => false,
                _ => true,
            }
    }

    /// What the merchant should change, where we can tell.
    pub fn fix(&self) -> Option<String> {
        let fix = match &self.cause {
            Cause::NotHttps | Cause::NotPublic(..) => {
                "Use a public https:// address. For a server on your own network, add its origin to \
                 WEBNAV_PRIVATE_ORIGINS."
            }
            Cause::UnknownHost => "Check the spelling of the host name, and that it has a DNS record.",
            Cause::NoConnection(_) => {
                "Check the port, that the server is running, and that no firewall blocks it."
            }
            Cause::Certificate(_) => {
                "Serve a current certificate for this host name, with its whole chain. For a private \
                 certificate authority, point SSL_CERT_FILE at its root."
            }
            Cause::Tls => "Check that this port serves HTTPS, with TLS 1.2 or newer.",
            Cause::OldTransport(_) => {
                "Switch the server to the Streamable HTTP transport and enter that endpoint, usually /mcp \
                 in place of /sse."
            }
            Cause::Html => {
                "Enter the MCP endpoint, which usually ends in /mcp, and check that no login page or bot \
                 check stands in front of it."
            }
            Cause::Unreadable(_) => {
                "Answer each request with one JSON-RPC 2.0 message, as JSON or in an event stream."
            }
            Cause::Limit(..) => "Return less: leave out what the assistant does not need.",
            Cause::InputRequired => {
                "Declare all that the tool needs in its inputSchema; elicitation is not supported."
            }
            Cause::Http(error) => return error.fix(),
            Cause::Unsendable | Cause::Broken | Cause::Timeout | Cause::Rpc(_) => return None,
        };
        Some(fix.into())
    }

    /// The cause, and then the fix if there is one.
    pub fn explained(&self) -> String {
        self.fix().map_or_else(|| self.to_string(), |fix| format!("{self} {fix}"))
    }

    pub(crate) fn cause(&self) -> &Cause {
        &self.cause
    }

    pub(crate) fn with_left(self, left: bool) -> Self {
        Self { left, ..self }
    }

    pub(crate) fn status(&self) -> Option<StatusCode> {
        if let Cause::Http(error) = &self.cause { Some(error.status) } else { None }
    }

    pub(crate) fn rpc_code(&self) -> Option<i64> {
        match &self.cause {
            Cause::Http(error) => error.rpc.as_ref().map(|rpc| rpc.code),
            Cause::Rpc(rpc) => Some(rpc.code),
            _ => None,
        }
    }

    pub(crate) fn session_lost(&self) -> bool {
        self.rpc_code() == Some(UNSUPPORTED_VERSION)
            || matches!(&self.cause, Cause::Http(error) if error.session_lost)
    }

    /// The server understood a handshake and turned it down, so another kind may do.
    pub(crate) fn declined(&self) -> bool {
        matches!(self.cause, Cause::Rpc(_))
            || self.rpc_code() == Some(METHOD_NOT_FOUND)
            || matches!(self.status(), Some(StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY))
    }
}

impl HttpError {
    fn fix(&self) -> Option<String> {
        let fix = match (self.status.as_u16(), &self.location) {
            (300..=399, Some(location)) => {
                return Some(format!(
                    "Redirects are not followed. If {location} is the endpoint, enter that."
                ));
            }
            (300..=399, None) => {
                "Redirects are not followed. Enter the address that the server redirects to."
            }
            _ if self.session_lost => {
                "If the server runs as several instances, keep each MCP session on one of them, or run it stateless."
            }
            (401, _) => {
                "Add the auth header that the server expects, such as Authorization: Bearer …, or check its value."
            }
            (403, _) => {
                "Check the auth headers, and that the server and its firewall accept this host and caller."
            }
            (404 | 405 | 410, _) => "Check the path: an MCP endpoint accepts POST and usually ends in /mcp.",
            (421, _) => "Add this host name to the server's allowed hosts.",
            (429, _) => "Raise the server's rate limit for Webnav.",
            (500.., _) => "Look in the server's log, and check that it is running behind its proxy.",
            _ => return None,
        };
        Some(fix.into())
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self { cause, left: false }
    }
}

impl From<reqwest::Error> for Error {
    /// Drops the library's own text, which quotes the URL and so any key in its query.
    fn from(error: reqwest::Error) -> Self {
        let cause = if let Some(refusal) = find::<Cause>(&error) {
            refusal.clone()
        } else if let Some(status) = error.status() {
            Cause::Http(Box::new(HttpError { status, rpc: None, location: None, session_lost: false }))
        } else if error.is_timeout() {
            Cause::Timeout
        } else if error.is_builder() {
            Cause::Unsendable
        } else if error.is_dns() {
            Cause::UnknownHost
        } else if !error.is_connect() {
            Cause::Broken
        } else if let Some(tls) = find::<rustls::Error>(&error) {
            tls_cause(tls)
        } else {
            Cause::NoConnection(find::<io::Error>(&error).map_or(io::ErrorKind::Other, io::Error::kind))
        };
        Self { cause, left: !error.is_connect() && !error.is_builder() }
    }
}

fn tls_cause(error: &rustls::Error) -> Cause {
    use rustls::CertificateError::*;
    let rustls::Error::InvalidCertificate(fault) = error else { return Cause::Tls };
    Cause::Certificate(match fault {
        Expired | ExpiredContext { .. } => "it has expired",
        NotValidYet | NotValidYetContext { .. } => "its start date is in the future",
        NotValidForName | NotValidForNameContext { .. } => "it is for another host name",
        _ => "no trusted authority signed it",
    })
}

fn find<'a, T: std::error::Error + 'static>(error: &'a (dyn std::error::Error + 'static)) -> Option<&'a T> {
    // `io::Error::source` skips the error that it wraps.
    std::iter::successors(Some(error), |error| match error.downcast_ref::<io::Error>() {
        Some(io) => io.get_ref().map(|inner| inner as _),
        None => error.source(),
    })
    .find_map(|error| error.downcast_ref())
}
