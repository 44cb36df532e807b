//! Running in production: connections, health, metrics, logs, retention and stopping.

pub mod connections;
pub mod counting;
mod health;
pub mod logging;
pub mod metrics;
pub mod retention;
pub mod stopping;

use axum::Router;
use axum::response::Redirect;
use axum::routing::get;

use crate::app::App;

#[derive(Default)]
pub struct Operations {
    health: health::LastProbe,
    pub deletions: retention::Deletions,
    pub stopping: stopping::Stopping,
}

pub fn routes() -> Router<App> {
    Router::new()
        .route("/", get(Redirect::temporary("/admin")))
        .route("/healthz", get(health::health))
        .route("/metrics", get(metrics::metrics))
}
