//! Forwards requests for the muretai card and door to Webnav, as a merchant's nginx would.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    body::Bytes,
    extract::State,
    http::{HeaderMap, Method, StatusCode, Uri, header, uri::Authority},
    response::{IntoResponse, Response},
    routing::any,
};
use url::Url;

const PATHS: [&str; 6] = [
    "/.well-known/agent-card.json",
    "/.well-known/agent.json",
    "/.well-known/agent-card.sig.json",
    "/agent",
    "/agent/",
    "/agent/{*rest}",
];

struct Upstream {
    base: Url,
    client: reqwest::Client,
}

pub fn router(upstream: &str) -> Router {
    let base = Url::parse(upstream).expect("agent_upstream is a URL");
    // This fails only when the program has already chosen a provider.
    #[allow(deprecated, reason = "the workspace builds rustls on ring alone")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut client = reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .timeout(Duration::from_secs(180));
    if base.scheme() == "http" {
        // The local demo must also start on a machine without root certificates.
        client = client.tls_certs_only([]);
    }
    let upstream = Upstream { base, client: client.build().expect("the system has root certificates") };
    PATHS
        .iter()
        .fold(Router::new(), |router, path| router.route(path, any(forward)))
        .with_state(upstream.into())
}

async fn forward(
    State(upstream): State<Arc<Upstream>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let rest = uri.path().strip_prefix("/agent").unwrap_or(uri.path());
    // The shop answers under several host names, and the card must name a door on the one that was asked.
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let base = upstream.base.path().replace("%7Bhost%7D", host.as_ref().map_or("", Authority::as_str));
    let path = format!("{}{rest}", base.trim_end_matches('/'));
    let mut url = upstream.base.clone();
    url.set_path(&path);
    url.set_query(uri.query());
    // A path that changes when it is normalised has `..` in it, and could leave the door.
    if !rest.is_empty() && url.path() != path {
        return StatusCode::NOT_FOUND.into_response();
    }
    let answer = async {
        let reply =
            upstream.client.request(method, url).headers(passed_on(&headers)).body(body).send().await?;
        reqwest::Result::Ok((reply.status(), passed_on(reply.headers()), reply.bytes().await?))
    };
    match answer.await {
        Ok(answer) => answer.into_response(),
        Err(_) => (StatusCode::BAD_GATEWAY, "The shop's Webnav server did not answer.").into_response(),
    }
}

/// Picks the headers to forward. Cookies and credentials are forwarded in neither direction.
fn passed_on(headers: &HeaderMap) -> HeaderMap {
    let named = [header::CONTENT_TYPE, header::ACCEPT, header::ALLOW, header::ORIGIN, header::CACHE_CONTROL];
    headers
        .iter()
        .filter(|(name, _)| named.contains(name) || name.as_str().starts_with("access-control-"))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}
