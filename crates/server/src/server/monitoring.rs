//! `/healthz` and `/metrics`.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use axum::Router;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use http::{HeaderMap, StatusCode, header};
use secrecy::ExposeSecret;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};

use crate::app::App;
use crate::base::{METRICS, clock};
use crate::db::{Db, sql};

/// Anyone may ask, and a probe is a write, so one answer serves for this long.
const REUSE: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(3);
const METRICS_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// When the last probe ended, and whether it passed.
type LastProbe = Arc<Mutex<Option<(Instant, bool)>>>;

pub(super) fn routes() -> Router<App> {
    let last_probe = LastProbe::default();
    Router::new()
        .route("/healthz", get(move |State(app)| health(app, last_probe)))
        .route("/metrics", get(metrics))
}

async fn health(app: App, last_probe: LastProbe) -> impl IntoResponse {
    let (status, text) = match is_database_writable(&app.db, &last_probe).await {
        true => (StatusCode::OK, "ok\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "the database takes no writes; the log has the cause\n"),
    };
    (status, [(header::CACHE_CONTROL, "no-store")], text)
}

async fn is_database_writable(db: &Db, last_probe: &LastProbe) -> bool {
    let mut last = last_probe.lock().await;
    if let Some((_, passed)) = last.filter(|(at, _)| at.elapsed() < REUSE) {
        return passed;
    }
    let probed = timeout(PATIENCE, probe(db)).await;
    let probed = probed.unwrap_or_else(|_| Err(anyhow!("no answer within {PATIENCE:?}")));
    if let Err(error) = &probed {
        tracing::error!("the database takes no writes: {error:#}");
    }
    *last = Some((Instant::now(), probed.is_ok()));
    probed.is_ok()
}

async fn probe(db: &Db) -> Result<()> {
    let probe = sql!("UPDATE installation SET probed_at = $1", clock::now()).or_abandon();
    ensure!(db.write(vec![probe]).await?, "the database has been emptied");
    Ok(())
}

/// The peer's address proves nothing, since behind a local proxy everyone is local.
async fn metrics(State(app): State<App>, headers: HeaderMap) -> Response {
    let Some(token) = &app.config.metrics_token else {
        return (StatusCode::NOT_FOUND, "metrics are off: set WEBNAV_METRICS_TOKEN\n").into_response();
    };
    let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    // Comparing keyed hashes tells nothing by its timing.
    let hash = |token: &str| app.keys.hash("metrics token", &[token.trim()]);
    if given.is_none_or(|(_, given)| hash(given) != hash(token.expose_secret())) {
        let text = "send WEBNAV_METRICS_TOKEN as a bearer token\n";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], text).into_response();
    }
    ([(header::CONTENT_TYPE, METRICS_TYPE), (header::CACHE_CONTROL, "no-store")], METRICS.to_text())
        .into_response()
}
