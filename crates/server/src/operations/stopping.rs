//! A stop that begins no new turn, cuts long replies short, and lets every write in flight finish.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::metrics::METRICS;
use crate::app::App;

/// How long replies and reads may go on. Docker kills after ten seconds.
const REPLY_GRACE: Duration = Duration::from_secs(3);
/// For storing the outcome of a write that used all its time.
const LAST_SAVE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Stopping {
    has_begun: AtomicBool,
    turns: Arc<AtomicUsize>,
}

/// The server does not stop while a turn holds this.
pub struct Admitted {
    turns: Arc<AtomicUsize>,
    since: Instant,
}

#[derive(Debug)]
pub struct IsStopping;

impl fmt::Display for IsStopping {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("this server is stopping: send the request again")
    }
}

impl std::error::Error for IsStopping {}

impl Stopping {
    pub fn admit_turn(&self) -> Result<Admitted, IsStopping> {
        // Counted before the check, so that a stop either sees the turn or is seen by it.
        self.turns.fetch_add(1, SeqCst);
        METRICS.turns_running.inc();
        let admitted = Admitted { turns: self.turns.clone(), since: Instant::now() };
        if self.has_begun() { Err(IsStopping) } else { Ok(admitted) }
    }

    pub(super) fn running_turns(&self) -> usize {
        self.turns.load(SeqCst)
    }

    pub fn begin(&self) {
        self.has_begun.store(true, SeqCst);
    }

    pub fn has_begun(&self) -> bool {
        self.has_begun.load(SeqCst)
    }
}

impl Drop for Admitted {
    fn drop(&mut self) {
        METRICS.turn_seconds.observe(self.since.elapsed().as_secs_f64());
        METRICS.turns_running.dec();
        self.turns.fetch_sub(1, SeqCst);
    }
}

/// Waits for the running turns, and leaves no deleted text behind in the database's files.
pub async fn finish(app: &App) {
    let running = || app.operations.stopping.running_turns();
    tracing::info!(turns = running(), "stopping once the running turns have ended");
    let started = Instant::now();
    while running() > 0 {
        if started.elapsed() > app.config.write_timeout() + LAST_SAVE {
            return tracing::warn!(turns = running(), "stopping now; the next server closes these turns");
        } else if started.elapsed() > REPLY_GRACE {
            // A write does not listen for Stop.
            app.rooms.stop_all();
        }
        sleep(Duration::from_millis(20)).await;
    }
    super::retention::compact(app).await;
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
