//! The widget's entrance: its files, and the HTTP API that it calls.

mod assets;
mod chat;
mod encoding;
mod extract;
mod lead;
mod profile;
mod refusal;
mod thread;
mod thread_page;

use axum::extract::DefaultBodyLimit;
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Router, middleware};
use http::{HeaderValue, StatusCode, header};

pub use self::chat::user_token;
pub use self::extract::{Body, registered_site};
pub use self::profile::site_profile;
pub use self::refusal::Refused;
use crate::app::App;

pub fn routes() -> Router<App> {
    let routes = Router::new()
        .route("/v1/site", get(profile::profile))
        .route("/v1/preview", post(profile::preview).options(preflight))
        .route("/v1/chat", post(chat::chat).options(preflight))
        .route("/v1/lead", post(lead::lead).options(preflight))
        .route("/v1/thread", post(thread::status).options(preflight))
        .route("/v1/leave", post(thread::leave).options(preflight))
        .route("/v1/stop", post(chat::stop).options(preflight))
        .route("/v1/forget", post(chat::forget).options(preflight));
    for_any_page(routes).merge(assets::routes()).merge(thread_page::routes())
}

/// Opens `/v1` routes to pages of any origin, and limits their bodies.
pub fn for_any_page(routes: Router<App>) -> Router<App> {
    routes.layer(DefaultBodyLimit::max(extract::MAX_BYTES)).layer(middleware::map_response(allow_any_origin))
}

/// No cookie is ever read here, so any page may see an answer, and a page that is not registered can read
/// why it was refused.
pub async fn allow_any_origin(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// The widget never causes one, but a merchant's own `fetch` with a JSON content type does.
pub async fn preflight() -> impl axum::response::IntoResponse {
    let headers =
        [(header::ACCESS_CONTROL_ALLOW_HEADERS, "content-type"), (header::ACCESS_CONTROL_MAX_AGE, "86400")];
    (StatusCode::NO_CONTENT, headers)
}
