//! What went wrong, what the merchant can do about it, and whether the tool may have run.

use http::StatusCode;

use crate::message::{INTERNAL_ERROR, METHOD_NOT_FOUND, RpcError, UNSUPPORTED_VERSION};

/// A failed request. It holds no header value: text from the server is cleaned before it gets here.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    cause: Cause,
    /// The request went out, as far as we know.
    was_sent: bool,
}

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Cause {
    /// The request never reached the server.
    #[error(transparent)]
    Unreachable(webnav_outbound::Error),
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
    #[error("The server answered HTTP 401 to the call, although it accepts the auth headers.")]
    CallerRefused,
}

/// A reply whose status is not 2xx.
#[derive(Clone, Debug)]
pub(crate) struct HttpError {
    pub status: StatusCode,
    pub rpc: Option<RpcError>,
    pub location: Option<String>,
    /// The server does not know the session or the version that we agreed on.
    pub session_lost: bool,
    /// The server points to its OAuth metadata.
    pub wants_oauth: bool,
}

impl Error {
    /// The `error_code` for the call log and the shopper.
    pub fn code(&self) -> String {
        use Cause::*;
        match &self.cause {
            Http(error) => format!("MCP_HTTP_{}", error.status.as_u16()),
            OldTransport(Some(status)) => format!("MCP_HTTP_{}", status.as_u16()),
            CallerRefused => "MCP_HTTP_401".into(),
            Timeout => "MCP_TIMEOUT".into(),
            Rpc(_) | OldTransport(None) | Html | Unreadable(_) | Limit(..) | InputRequired => {
                "MCP_RPC_ERROR".into()
            }
            Unreachable(_) | Broken => "MCP_UNREACHABLE".into(),
        }
    }

    /// Whether the call was sent and no clear refusal came back, so that its outcome is unknown.
    pub fn may_have_run(&self) -> bool {
        self.was_sent
            && match &self.cause {
                Cause::Http(error) => match error.status.as_u16() {
                    // Forms answer 302 or 303 after acting, proxies give up with 408 or 499, and 409 is
                    // how an idempotency layer says that the first attempt is still running.
                    302 | 303 | 408 | 409 | 499 | 500.. => true,
                    _ => error.rpc.as_ref().is_some_and(|rpc| rpc.code == INTERNAL_ERROR),
                },
                // Only these codes refuse a request before its tool starts. Any other may be a tool's
                // exception.
                Cause::Rpc(rpc) => !matches!(rpc.code, -32700 | -32602..=-32600 | -32022..=-32020),
                Cause::InputRequired | Cause::CallerRefused => false,
                _ => true,
            }
    }

    /// Whether the server turned down the headers of this one call, such as a token that has expired.
    pub fn is_caller_refused(&self) -> bool {
        matches!(self.cause, Cause::CallerRefused)
    }

    /// What the merchant should change.
    pub fn fix(&self) -> String {
        let fix = match &self.cause {
            Cause::Unreachable(error) => error.fix(),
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
            Cause::Broken => webnav_outbound::Error::Broken.fix(),
            Cause::Timeout => {
                "Make the server answer sooner, and check that no proxy buffers its replies. If it needs longer, \
                 raise WEBNAV_MCP_TIMEOUT."
            }
            Cause::Rpc(rpc) if rpc.code == METHOD_NOT_FOUND => {
                "Check that this is an MCP endpoint, and that the server offers tools."
            }
            Cause::Rpc(_) => {
                "If it asks who is calling, add the auth header that it expects or check its value. Otherwise look \
                 for this error in the server's log."
            }
            Cause::CallerRefused => "Call it as a signed-in shopper, with a token that the server accepts.",
        };
        fix.into()
    }

    /// The cause, and then the fix.
    pub fn explained(&self) -> String {
        format!("{self} {}", self.fix())
    }

    pub(crate) fn cause(&self) -> &Cause {
        &self.cause
    }

    pub(crate) fn with_was_sent(self, was_sent: bool) -> Self {
        Self { was_sent, ..self }
    }

    pub(crate) fn status(&self) -> Option<StatusCode> {
        if let Cause::Http(error) = &self.cause { Some(error.status) } else { None }
    }

    pub(crate) fn is_unauthorized(&self) -> bool {
        self.status() == Some(StatusCode::UNAUTHORIZED)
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

    /// Whether the server understood a handshake and turned it down, so that another revision may work.
    pub(crate) fn declined(&self) -> bool {
        matches!(self.cause, Cause::Rpc(_))
            || self.rpc_code() == Some(METHOD_NOT_FOUND)
            || matches!(self.status(), Some(StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY))
    }
}

impl HttpError {
    fn fix(&self) -> String {
        let fix = match (self.status.as_u16(), &self.location) {
            (300..=399, Some(location)) => {
                return format!("Redirects are not followed. If {location} is the endpoint, enter that.");
            }
            (300..=399, None) => {
                "Redirects are not followed. Enter the address that the server redirects to."
            }
            _ if self.session_lost => {
                "If the server runs as several instances, keep each MCP session on one of them, or run it stateless."
            }
            (401, _) if self.wants_oauth => {
                "The server asks for OAuth, and Webnav does not sign in that way. Have it accept a long-lived \
                 token too, and add that as the auth header Authorization: Bearer …"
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
            _ => "Check that this is the MCP endpoint, and look in the server's log for why it refused.",
        };
        fix.into()
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self { cause, was_sent: false }
    }
}

impl From<webnav_outbound::Error> for Error {
    fn from(error: webnav_outbound::Error) -> Self {
        match error {
            webnav_outbound::Error::Broken => Cause::Broken,
            webnav_outbound::Error::Timeout => Cause::Timeout,
            error => Cause::Unreachable(error),
        }
        .into()
    }
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        let was_sent = !error.is_connect() && !error.is_builder();
        Self::from(webnav_outbound::Error::from(error)).with_was_sent(was_sent)
    }
}
