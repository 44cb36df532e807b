//! Clears what SQLite's files still hold of deleted rows.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::sleep;

use super::Location;
use crate::base::Stopping;

/// Emptying the log waits for the disk, so deletions that come close together share one.
const REST: Duration = Duration::from_secs(2);
const COMPACT_EVERY: Duration = Duration::from_secs(24 * 60 * 60);
/// A larger file would hold up writers for too long.
const MAX_COMPACTED_BYTES: u64 = 64 << 20;

#[derive(Clone)]
pub struct Scrubber {
    location: Arc<Location>,
    deletions: Arc<Notify>,
}

impl Scrubber {
    pub fn new(location: Location) -> Self {
        Self { location: location.into(), deletions: Arc::default() }
    }

    /// Has the deleted text cleared from the database's files, in the background.
    pub fn note_deletion(&self) {
        self.deletions.notify_one();
    }

    pub async fn scrub_after_deletions(&self) {
        loop {
            self.deletions.notified().await;
            if !self.scrub().await {
                self.note_deletion();
            }
            sleep(REST).await;
        }
    }

    /// Waits each time for a moment when no turn is running.
    pub async fn compact_daily(&self, stopping: &Stopping) {
        loop {
            sleep(COMPACT_EVERY).await;
            while stopping.running_turns() > 0 {
                sleep(REST).await;
            }
            self.compact().await;
        }
    }

    pub async fn compact(&self) {
        match self.location.compact(MAX_COMPACTED_BYTES).await {
            Ok(true) => {}
            Ok(false) => tracing::info!(
                "the database is too large to compact unasked: `webnav compact` clears fragments of deleted text"
            ),
            Err(error) => tracing::error!("cannot compact the database: {error:#}"),
        }
        self.scrub().await;
    }

    async fn scrub(&self) -> bool {
        let emptied = self.location.empty_write_ahead_log().await;
        emptied
            .inspect_err(|error| tracing::error!("cannot empty the write-ahead log: {error:#}"))
            .unwrap_or(false)
    }
}
