//! `/healthz`: can this server take a turn?

use std::time::Duration;

use anyhow::anyhow;
use axum::extract::State;
use axum::response::IntoResponse;
use http::{StatusCode, header};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};

use crate::app::App;
use crate::clock;

/// Anyone may ask, and a probe is a write, so one answer serves for this long.
const REUSE: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(3);

/// When it ended, and whether it passed.
pub(super) type LastProbe = Mutex<Option<(Instant, bool)>>;

pub(super) async fn health(State(app): State<App>) -> impl IntoResponse {
    let (status, text) = match is_database_writable(&app).await {
        true => (StatusCode::OK, "ok\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "the database takes no writes; the log has the cause\n"),
    };
    (status, [(header::CACHE_CONTROL, "no-store")], text)
}

async fn is_database_writable(app: &App) -> bool {
    let mut last = app.operations.health.lock().await;
    if let Some((_, passed)) = last.filter(|(at, _)| at.elapsed() < REUSE) {
        return passed;
    }
    let probed = timeout(PATIENCE, app.store.probe(clock::now())).await;
    let probed = probed.unwrap_or_else(|_| Err(anyhow!("no answer within {PATIENCE:?}")));
    if let Err(error) = &probed {
        tracing::error!("the database takes no writes: {error:#}");
    }
    *last = Some((Instant::now(), probed.is_ok()));
    probed.is_ok()
}
