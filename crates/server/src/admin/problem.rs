//! A request that cannot be answered, as a page.

use axum::response::{IntoResponse, Response};
use http::StatusCode;
use maud::html;

use super::layout;

pub type Reply = Result<Response, Problem>;

pub struct Problem {
    status: StatusCode,
    title: &'static str,
    detail: String,
}

impl Problem {
    pub fn new(status: StatusCode, title: &'static str, detail: impl Into<String>) -> Self {
        Self { status, title, detail: detail.into() }
    }

    pub fn not_found(what: &str) -> Self {
        Self::new(
            StatusCode::NOT_FOUND,
            "Not found",
            format!("There is no such {what}. It may have been deleted."),
        )
    }
}

impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        tracing::error!("the dashboard failed: {error:#}");
        let detail = "The server's log names the cause. Try again in a moment.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "Something went wrong", detail)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let body = html! { p { (self.detail) } a.button href="/admin" { "Open the dashboard" } };
        (self.status, layout::alone(self.title, body)).into_response()
    }
}
