//! The running server: its router, its background jobs, and a stop that lets running turns finish.

mod connections;
mod jobs;
mod monitoring;
mod stopping;

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::response::Redirect;
use axum::routing::get;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::app::App;
use crate::{admin, agent, api};

fn router(app: App) -> Router {
    Router::new()
        .route("/", get(Redirect::temporary("/admin")))
        .merge(api::routes())
        .merge(agent::routes())
        .merge(admin::routes(&app))
        .merge(monitoring::routes())
        .with_state(app)
}

pub fn listen(address: SocketAddr, setting: &str) -> Result<TcpListener> {
    connections::bind(address)
        .with_context(|| format!("cannot listen on {address}: choose another with {setting}"))
}

/// Serves until Ctrl-C or SIGTERM.
pub async fn serve(app: App, listener: TcpListener) {
    let (close, closing) = watch::channel(());
    tokio::spawn(connections::accept(listener, router(app.clone()), app.config.client_timeout, closing));
    tokio::select! {
        () = stopping::signal() => {}
        () = jobs::run(&app) => {}
    }
    app.stopping.begin();
    close.send_replace(());
    stopping::finish(&app).await;
    // Time for the last events to leave. Streams that wait for more resume on another server.
    let _ = timeout(Duration::from_millis(500), close.closed()).await;
}
