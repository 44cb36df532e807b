//! Deletes conversations once they are older than their site keeps them, and what SQLite remembers of any
//! deletion.

use std::time::Duration;

use anyhow::Result;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use super::metrics::METRICS;
use crate::app::App;
use crate::clock::{self, DAY};
use crate::store::Location;

const SWEEP_EVERY: Duration = Duration::from_secs(10 * 60);
/// Emptying the log waits for the disk, so deletions that come close together share one.
const SCRUB_REST: Duration = Duration::from_secs(2);
const COMPACT_EVERY: Duration = Duration::from_secs(24 * 60 * 60);
/// A larger file would hold up writers for too long.
const MAX_COMPACTED_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub struct Deletions(Notify);

impl Deletions {
    /// Has the deleted text cleared from the database's files, in the background.
    pub fn note(&self) {
        self.0.notify_one();
    }
}

pub async fn keep(app: &App) {
    tokio::join!(sweep_regularly(app), scrub_after_deletions(app), compact_daily(app));
}

async fn sweep_regularly(app: &App) {
    loop {
        if let Err(error) = sweep(app).await {
            tracing::error!("cannot delete old conversations: {error:#}");
        }
        // Also for what a command has deleted, or a server that was killed.
        app.operations.deletions.note();
        sleep(SWEEP_EVERY).await;
    }
}

async fn sweep(app: &App) -> Result<()> {
    for site in app.store.site_ids().await? {
        match sweep_site(app, &site).await {
            Ok(0) => {}
            Ok(conversations) => {
                METRICS.conversations_expired.inc_by(conversations as u64);
                tracing::info!(site, conversations, "deleted old conversations");
            }
            Err(error) => tracing::error!(site, "cannot delete old conversations: {error:#}"),
        }
    }
    Ok(())
}

async fn sweep_site(app: &App, site_id: &str) -> Result<usize> {
    let Some(site) = app.site(site_id).await? else { return Ok(0) };
    let cutoff = clock::now() - i64::from(site.settings.retention_days) * DAY;
    let mut deleted = 0;
    loop {
        let started = Instant::now();
        match app.store.expire_conversations(&site.id, cutoff).await? {
            Some(count) => deleted += count,
            None if app.store.expire_loose_calls(&site.id, cutoff).await? => {}
            None => return Ok(deleted),
        }
        // Leaves the database to the turns for four fifths of the time.
        sleep(started.elapsed() * 4).await;
    }
}

async fn scrub_after_deletions(app: &App) {
    let deletions = &app.operations.deletions;
    loop {
        deletions.0.notified().await;
        if !scrub(app).await {
            deletions.note();
        }
        sleep(SCRUB_REST).await;
    }
}

async fn scrub(app: &App) -> bool {
    let emptied = async { Location::of(&app.config)?.empty_write_ahead_log().await }.await;
    emptied
        .inspect_err(|error| tracing::error!("cannot empty the write-ahead log: {error:#}"))
        .unwrap_or(false)
}

async fn compact_daily(app: &App) {
    loop {
        sleep(COMPACT_EVERY).await;
        while app.operations.stopping.running_turns() > 0 {
            sleep(SCRUB_REST).await;
        }
        compact(app).await;
    }
}

pub(super) async fn compact(app: &App) {
    match async { Location::of(&app.config)?.compact(MAX_COMPACTED_BYTES).await }.await {
        Ok(true) => {}
        Ok(false) => tracing::info!(
            "the database is too large to compact unasked: `webnav compact` clears fragments of deleted text"
        ),
        Err(error) => tracing::error!("cannot compact the database: {error:#}"),
    }
    scrub(app).await;
}
