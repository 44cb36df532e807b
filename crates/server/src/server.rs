//! The router, the background work, and a stop that lets running turns finish.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::app::App;
use crate::operations::{self, connections, retention, stopping};
use crate::{admin, agent, api, assets, conversation};

const TIDY_EVERY: Duration = Duration::from_secs(60);
const MCP_SESSION_IDLE: Duration = Duration::from_secs(30 * 60);

pub fn router(app: App) -> Router {
    Router::new()
        .merge(assets::routes())
        .merge(api::routes())
        .merge(agent::routes())
        .merge(admin::routes(&app))
        .merge(operations::routes())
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
        () = conversation::watch_turns(app.clone()) => {}
        () = crate::inbox::watch(app.clone()) => {}
        () = retention::keep(&app) => {}
        () = agent::check::watch(app.clone()) => {}
        () = tidy(&app) => {}
        () = crate::site::crawling::keep_fresh(&app) => {}
        () = operations::counting::keep_counting(&app) => {}
    }
    app.operations.stopping.begin();
    close.send_replace(());
    stopping::finish(&app).await;
    // Time for the last events to leave. Streams that wait for more resume on another server.
    let _ = timeout(Duration::from_millis(500), close.closed()).await;
}

async fn tidy(app: &App) {
    loop {
        sleep(TIDY_EVERY).await;
        app.limits.forget_idle();
        for connection in app.sites.loaded().iter().filter_map(|site| site.connection.clone()) {
            tokio::spawn(async move { connection.client.close_idle(MCP_SESSION_IDLE).await });
        }
    }
}
