//! A stop that cuts long replies short, and lets every write in flight finish.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::app::App;

/// How long replies and reads may go on. Docker kills after ten seconds.
const REPLY_GRACE: Duration = Duration::from_secs(3);
/// For storing the outcome of a write that used all its time.
const LAST_SAVE: Duration = Duration::from_secs(10);

/// Waits for the running turns, and leaves no deleted text behind in the database's files.
pub async fn finish(app: &App) {
    let running = || app.stopping.running_turns();
    tracing::info!(turns = running(), "stopping once the running turns have ended");
    let started = Instant::now();
    while running() > 0 {
        if started.elapsed() > app.config.shop_timeouts.write() + LAST_SAVE {
            return tracing::warn!(turns = running(), "stopping now; the next server closes these turns");
        } else if started.elapsed() > REPLY_GRACE {
            // A write does not listen for Stop.
            app.conversations.stop_all_turns();
        }
        sleep(Duration::from_millis(20)).await;
    }
    app.scrubber.compact().await;
}

/// Resolves on Ctrl-C or, on Unix, SIGTERM.
pub async fn signal() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        // Handled, this no longer kills the server at a file-size limit: the write fails, as on a full disk.
        let _ = signal(SignalKind::from_raw(libc::SIGXFSZ));
        if let Ok(mut terminate) = signal(SignalKind::terminate()) {
            return tokio::select! {
                _ = terminate.recv() => {}
                _ = tokio::signal::ctrl_c() => {}
            };
        }
    }
    let _ = tokio::signal::ctrl_c().await;
}
