//! Why a request got no answer, and what the merchant can do about it.

use std::io;

use crate::Reserved;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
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
}

impl Error {
    /// What the merchant should change.
    pub fn fix(&self) -> &'static str {
        match self {
            Self::NotHttps | Self::NotPublic(..) => {
                "Use a public https:// address. For a server on your own network, add its origin to \
                 WEBNAV_PRIVATE_ORIGINS."
            }
            Self::UnknownHost => "Check the spelling of the host name, and that it has a DNS record.",
            Self::NoConnection(_) => {
                "Check the port, that the server is running, and that no firewall blocks it."
            }
            Self::Certificate(_) => {
                "Serve a current certificate for this host name, with its whole chain. For a private \
                 certificate authority, point SSL_CERT_FILE at its root."
            }
            Self::Tls => "Check that this port serves HTTPS, with TLS 1.2 or newer.",
            Self::Unsendable => "Check the address and the headers for stray characters.",
            Self::Broken => {
                "Look in the server's log for a crash, and check that no proxy cuts the connection."
            }
            Self::Timeout => {
                "Check that the server is not overloaded, and that no firewall drops its traffic."
            }
        }
    }

    /// The cause, and then the fix.
    pub fn explained(&self) -> String {
        format!("{self} {}", self.fix())
    }
}

impl From<reqwest::Error> for Error {
    /// Drops reqwest's own message, because it quotes the URL, whose query may hold a key.
    fn from(error: reqwest::Error) -> Self {
        if let Some(refusal) = find::<Self>(&error) {
            refusal.clone()
        } else if error.is_timeout() {
            Self::Timeout
        } else if error.is_builder() {
            Self::Unsendable
        } else if error.is_dns() {
            Self::UnknownHost
        } else if !error.is_connect() {
            Self::Broken
        } else if let Some(tls) = find::<rustls::Error>(&error) {
            tls_cause(tls)
        } else {
            Self::NoConnection(find::<io::Error>(&error).map_or(io::ErrorKind::Other, io::Error::kind))
        }
    }
}

fn tls_cause(error: &rustls::Error) -> Error {
    use rustls::CertificateError::*;
    let rustls::Error::InvalidCertificate(fault) = error else { return Error::Tls };
    Error::Certificate(match fault {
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
