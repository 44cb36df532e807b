//! Why a model gave no reply.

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
    Provider { status: u16, message: String },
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
        matches!(self, Self::Network(_) | Self::Truncated | Self::Provider { status: 408 | 429 | 500.., .. })
    }

    /// The model is there, and turned down this one request.
    pub fn is_about_the_request(&self) -> bool {
        matches!(self, Self::Provider { status: 400 | 413 | 422, .. } | Self::Stopped(_) | Self::TooLong)
    }

    /// Makes a server's words safe to log. Some servers quote the key that they refuse.
    pub(crate) fn scrubbed(mut self, key: Option<&SecretString>) -> Self {
        if let Self::Network(text)
        | Self::Provider { message: text, .. }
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
