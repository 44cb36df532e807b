//! What every request to the dashboard passes through: sign-in, the CSRF checks and the security headers.

use anyhow::Result;
use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use futures_util::{StreamExt, stream};
use http::{HeaderMap, HeaderValue, StatusCode, Uri, header};

use super::cookies;
use super::parts::with_query;
use super::problem::{Problem, Reply};
use crate::app::App;
use crate::staff::{Account, accounts};

/// Every form sends its CSRF token first, so an upload is checked without being read.
const TOKEN_WITHIN_BYTES: usize = 512;

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' https: http:; \
         connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

#[derive(Clone)]
pub struct Session {
    pub id: String,
    pub csrf: String,
    pub account: Account,
}

impl Session {
    /// What is stored for the secret in a browser's cookie.
    pub fn id(app: &App, secret: &str) -> String {
        app.keys.hash("session", &[secret])
    }

    async fn find(app: &App, headers: &HeaderMap) -> Result<Option<Self>> {
        let Some(secret) = cookies::SESSION.read(headers) else { return Ok(None) };
        let (id, csrf) = (Self::id(app, &secret), app.keys.hash("csrf", &[&secret]));
        Ok(accounts::holding(&app.db, &id).await?.map(|account| Self { id, csrf, account }))
    }
}

/// Refuses what a browser posts from another origin, and adds each header that a page has not set itself.
pub async fn protect(request: Request, next: Next) -> Response {
    let is_foreign = request.headers().get("sec-fetch-site").is_some_and(|site| site != "same-origin");
    let mut response = if is_foreign && !request.method().is_safe() {
        forged().into_response()
    } else {
        next.run(request).await
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

pub async fn require_session(State(app): State<App>, mut request: Request, next: Next) -> Reply {
    let Some(session) = Session::find(&app, request.headers()).await? else {
        return Ok(to_sign_in(&request));
    };
    if !request.method().is_safe() {
        request = with_token(request, &session.csrf).await.ok_or_else(forged)?;
    }
    request.extensions_mut().insert(session);
    Ok(next.run(request).await)
}

pub async fn require_owner(Extension(session): Extension<Session>, request: Request, next: Next) -> Reply {
    if !session.account.is_owner() {
        let detail = "Your account has the inbox and the conversations. Ask an owner for anything else.";
        return Err(Problem::new(StatusCode::FORBIDDEN, "Only for owners", detail));
    }
    Ok(next.run(request).await)
}

/// Signing in leads back to the page that was asked for, or to the one whose form was sent.
fn to_sign_in(request: &Request) -> Response {
    let page = if request.method().is_safe() {
        Some(request.uri().clone())
    } else {
        request.headers().get(header::REFERER).and_then(|page| Uri::try_from(page.as_bytes()).ok())
    };
    let come_back = page.as_ref().and_then(Uri::path_and_query).map_or("", |page| page.as_str());
    let come_back = if come_back == "/admin" { "" } else { come_back };
    Redirect::to(&with_query("/admin/sign-in", &[("next", come_back)])).into_response()
}

/// The request, whole again, if its body starts with the token. The token reads the same in both of
/// HTML's form encodings.
async fn with_token(request: Request, token: &str) -> Option<Request> {
    let (parts, body) = request.into_parts();
    let (mut start, mut rest) = (Vec::new(), body.into_data_stream().fuse());
    while start.len() < TOKEN_WITHIN_BYTES
        && let Some(chunk) = rest.next().await
    {
        start.extend(chunk.ok()?);
    }
    start.windows(token.len()).take(TOKEN_WITHIN_BYTES).find(|bytes| *bytes == token.as_bytes())?;
    Some(Request::from_parts(parts, Body::from_stream(stream::iter([Ok(start.into())]).chain(rest))))
}

fn forged() -> Problem {
    Problem::new(
        StatusCode::FORBIDDEN,
        "Nothing was changed",
        "This form came from another site or from an earlier sign-in. Go back, reload the page and send it again.",
    )
}
