//! The router, the background work, and a stop that lets running turns finish.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::time::{Instant, sleep};

use crate::app::App;
use crate::{admin, api, assets, conversation};

const TIDY_EVERY: Duration = Duration::from_secs(60);
const MCP_SESSION_IDLE: Duration = Duration::from_secs(30 * 60);

pub fn router(app: App) -> Router {
    Router::new().merge(assets::routes()).merge(api::routes()).merge(admin::routes(&app)).with_state(app)
}

pub async fn listen(address: SocketAddr, setting: &str) -> Result<TcpListener> {
    TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}: choose another with {setting}"))
}

/// Serves until `stop` resolves.
pub async fn serve(
    app: App,
    listener: TcpListener,
    stop: impl Future<Output = ()> + Send + 'static,
) -> Result<()> {
    // Tokens are small writes, which Nagle's algorithm would hold back.
    let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
    let service = router(app.clone()).into_make_service_with_connect_info::<SocketAddr>();
    let (stopping, stopped) = tokio::sync::oneshot::channel();
    let mut requests = tokio::spawn(
        axum::serve(listener, service).with_graceful_shutdown(async { _ = stopped.await }).into_future(),
    );
    tokio::select! {
        ended = &mut requests => return Ok(ended??),
        () = stop => {}
        () = conversation::watch_turns(app.clone()) => {}
        () = crate::inbox::watch(app.clone()) => {}
        () = tidy(&app) => {}
    }
    let _ = stopping.send(());
    finish_turns(&app).await;
    // Time for the last events to leave. Streams that wait for more resume on another server.
    let _ = tokio::time::timeout(Duration::from_millis(500), &mut requests).await;
    requests.abort();
    Ok(())
}

async fn finish_turns(app: &App) {
    let give_up_at = Instant::now() + app.config.write_timeout() + Duration::from_secs(5);
    if app.rooms.running() > 0 {
        tracing::info!(turns = app.rooms.running(), "stopping once the running turns have ended");
    }
    while app.rooms.running() > 0 && Instant::now() < give_up_at {
        sleep(Duration::from_millis(50)).await;
    }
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

/// Resolves on Ctrl-C or, on Unix, SIGTERM.
pub async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! {
            _ = terminate.recv() => {}
            _ = tokio::signal::ctrl_c() => {}
        };
    }
    let _ = tokio::signal::ctrl_c().await;
}
