//! Why a model gave no reply.

use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};

const MAX_DETAIL_CHARS: usize = 400;

/// The text of an error is one line, fit for a log, and never holds the key.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Config(String),
    #[error("the model's server gave no answer: {0}")]
    Network(String),
    /// An HTTP failure, or an error inside the stream under the status that it stands for.
    #[error("the model's server answered {status}: {message}")]
    Provider {
        status: u16,
        message: String,
        /// How long the provider asks us to wait before the next request.
        wait: Option<Duration>,
    },
    #[error("the key is missing or was refused")]
    Key,
    #[error("the account's quota or credit is spent: {0}")]
    Quota(String),
    #[error("the model was silent for {0:?}")]
    Silent(Duration),
    #[error("the model wrote a tool call that its server could not read: {0}")]
    BadCall(String),
    #[error("the model answered without calling the tool")]
    NoCall,
    #[error("the model's reply could not be read: {0}")]
    Malformed(String),
    #[error("the model's reply broke off before its end")]
    Truncated,
    #[error("the model stopped without a reply: {0}")]
    Stopped(String),
    #[error("the model's reply is too long")]
    TooLong,
    #[error("the reply has already ended")]
    Ended,
}

impl Error {
    pub(crate) fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Network(_)
                | Self::Truncated
                | Self::BadCall(_)
                | Self::Provider { status: 408 | 429 | 500.., .. }
        )
    }

    /// The model is there, and turned down this one request.
    pub fn is_about_the_request(&self) -> bool {
        matches!(
            self,
            Self::Provider { status: 400 | 413 | 422, .. }
                | Self::Stopped(_)
                | Self::BadCall(_)
                | Self::TooLong
        )
    }

    /// What the operator should change, where we can tell.
    pub fn fix(&self) -> Option<&'static str> {
        Some(match self {
            Self::Key => "Set WEBNAV_MODEL_KEY to a current key of this provider, and restart Webnav.",
            Self::Quota(_) => "Add credit to the provider's account, or raise its limit.",
            Self::Network(cause) if cause.contains("certificate") => {
                "Check WEBNAV_MODEL_URL. If your own authority signed the certificate, name it in SSL_CERT_FILE."
            }
            Self::Network(_) => {
                "Check WEBNAV_MODEL_URL, and that its server is running and can be reached from here."
            }
            Self::Malformed(_) | Self::Provider { status: 300..400 | 405, .. } => {
                "Check WEBNAV_MODEL_URL, and that the prefix in WEBNAV_MODEL names the API that it speaks."
            }
            Self::Provider { status: 403, .. } => "Check that the key may use this model from this country.",
            Self::Provider { status: 404, .. } => {
                "Check the name in WEBNAV_MODEL, and the path in WEBNAV_MODEL_URL. Ollama needs `ollama pull NAME` first."
            }
            Self::Provider { status: 429, .. } => "Wait, or raise the account's rate limit.",
            Self::Provider { status: 500.., .. } | Self::Truncated => {
                "Try again later, or look in the server's log."
            }
            Self::Provider { status: 400 | 422, .. } | Self::NoCall | Self::BadCall(_) => {
                "Choose a model that can call tools. A server of your own may need them switched on, \
                 as llama.cpp does with --jinja."
            }
            Self::Silent(_) => "Raise WEBNAV_MODEL_TIMEOUT, or choose a faster model.",
            _ => return None,
        })
    }

    /// How long the provider asked us to wait before the next request.
    pub fn wait(&self) -> Option<Duration> {
        if let Self::Provider { wait, .. } = self { *wait } else { None }
    }

    /// Makes a server's words safe to log. Some servers quote the key that they refuse.
    pub(crate) fn scrubbed(mut self, key: Option<&SecretString>) -> Self {
        if let Self::Network(text)
        | Self::Provider { message: text, .. }
        | Self::Quota(text)
        | Self::BadCall(text)
        | Self::Malformed(text)
        | Self::Stopped(text) = &mut self
        {
            if let Some(key) = key {
                *text = text.replace(key.expose_secret(), "[key]");
            }
            let one_line = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
            *text = one_line.take(MAX_DETAIL_CHARS).collect();
        }
        self
    }
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        // The address may carry a secret in its query, and only the innermost cause says what happened.
        let error = error.without_url();
        let mut cause: &dyn std::error::Error = &error;
        while let Some(source) = cause.source() {
            cause = source;
        }
        Self::Network(cause.to_string())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        if error.is_eof() { Self::Truncated } else { Self::Malformed(error.to_string()) }
    }
}
