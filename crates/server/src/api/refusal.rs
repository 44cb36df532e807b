//! Every answer of the API that is not 2xx.

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::{StatusCode, header};
use webnav_cards::strings::{Lang, Replacements, Strings};
use webnav_protocol::{Refusal, code};

use crate::base::{IsStopping, OverLimit};

pub struct Refused {
    status: StatusCode,
    code: &'static str,
    /// The string that tells the shopper.
    key: &'static str,
    message: Option<String>,
    detail: String,
}

impl Refused {
    fn new(status: StatusCode, code: &'static str, key: &'static str, detail: impl Into<String>) -> Self {
        Self { status, code, key, message: None, detail: detail.into() }
    }

    pub fn bad_request(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, code::BAD_REQUEST, "chat.bad_request", detail)
    }

    pub fn too_large(detail: String) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, code::BAD_REQUEST, "chat.too_long", detail)
    }

    pub fn not_registered(origin: &str) -> Self {
        let detail =
            format!("{origin} is not registered: add it in the dashboard, or run `webnav site add {origin}`");
        Self::new(StatusCode::FORBIDDEN, code::SITE_NOT_REGISTERED, "chat.unavailable", detail)
    }

    pub fn no_conversation() -> Self {
        let detail = "this site has no such conversation: leave `conversation` out to start one";
        Self::new(StatusCode::NOT_FOUND, code::NO_CONVERSATION, "chat.no_conversation", detail)
    }

    pub fn busy() -> Self {
        Self::new(
            StatusCode::CONFLICT,
            code::BUSY,
            "chat.busy",
            "a turn is running: send again when it has ended",
        )
    }

    pub fn rate_limited(detail: &str) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, code::RATE_LIMITED, "chat.rate_limited", detail)
    }

    pub fn in_words(self, strings: Strings) -> Self {
        Self { message: Some(strings.get(self.key).to_owned()), ..self }
    }

    pub fn into_parts(self) -> (StatusCode, Refusal) {
        let english = || Strings::new(Lang::negotiate("en"), &Replacements::new()).get(self.key).to_owned();
        let message = self.message.unwrap_or_else(english);
        (self.status, Refusal { code: self.code.to_owned(), message, detail: self.detail })
    }
}

impl From<OverLimit> for Refused {
    fn from(OverLimit(detail): OverLimit) -> Self {
        Self::rate_limited(detail)
    }
}

impl From<anyhow::Error> for Refused {
    fn from(error: anyhow::Error) -> Self {
        if error.is::<IsStopping>() {
            return Self::new(
                StatusCode::SERVICE_UNAVAILABLE,
                code::UNAVAILABLE,
                "chat.unavailable",
                error.to_string(),
            );
        }
        tracing::error!("cannot serve a request: {error:#}");
        let detail = "the server could not use its database; its log has the cause";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, code::UNAVAILABLE, "chat.unavailable", detail)
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let (status, refusal) = self.into_parts();
        let retry_after = (status == StatusCode::TOO_MANY_REQUESTS).then_some([(header::RETRY_AFTER, "5")]);
        (status, retry_after, Json(refusal)).into_response()
    }
}
