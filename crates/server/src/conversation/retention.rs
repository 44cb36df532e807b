//! Deletes what shoppers wrote.
//!
//! Every table that holds their text references `conversations` with `ON DELETE CASCADE`. The exception is
//! the call log, whose rows stay and are stripped.

use anyhow::Result;
use tokio::time::{Instant, sleep};

use super::activity;
use crate::base::METRICS;
use crate::base::clock::{self, DAY, HOUR, Millis};
use crate::db::{Db, sql};
use crate::shop::{call_log, doubts};
use crate::site::Sites;

/// Turns wait while a batch is written, so it holds about this many rows.
const BATCH_ROWS: i64 = 400;
/// A conversation's rows besides its entries.
const ROWS_EACH: i64 = 4;
/// Several times the interval between two sweeps, so that retention catches up after a server was off.
const MAX_CLOCK_STEP: Millis = HOUR;

pub(super) async fn forget_conversation(db: &Db, id: &str) -> Result<bool> {
    let delete = sql!("DELETE FROM conversations WHERE id = $1 AND deadline = 0", id).or_abandon();
    db.write_durably(activity::keep_count(id).into_iter().chain([delete, call_log::strip(id)]).collect())
        .await
}

/// Deletes the conversations that are older than their site keeps them.
pub async fn sweep(db: &Db, sites: &Sites) -> Result<()> {
    for site in sites.ids().await? {
        match sweep_site(db, sites, &site).await {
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

async fn sweep_site(db: &Db, sites: &Sites, site_id: &str) -> Result<usize> {
    let Some(site) = sites.get(site_id).await? else { return Ok(0) };
    let cutoff = retention_clock(db, site_id).await? - i64::from(site.settings.retention_days) * DAY;
    db.write(vec![doubts::delete_expired(site_id)]).await?;
    let mut deleted = 0;
    loop {
        let started = Instant::now();
        match expire_conversations(db, site_id, cutoff).await? {
            Some(count) => deleted += count,
            None if expire_loose_calls(db, site_id, cutoff).await? => {}
            None => return Ok(deleted),
        }
        // Leaves the database to the turns for four fifths of the time.
        sleep(started.elapsed() * 4).await;
    }
}

/// The time by which a site's conversations are aged. It follows the system's clock by at most
/// [`MAX_CLOCK_STEP`] a sweep, so a clock that jumps ahead cannot make every conversation old at once.
async fn retention_clock(db: &Db, site_id: &str) -> Result<Millis> {
    let now = clock::now();
    let row = db.row::<(i64, i64)>(sql!(
        "SELECT swept_at, COALESCE((SELECT MIN(c.created_at) FROM conversations c WHERE site_id = $1), 0)
         FROM sites WHERE id = $1",
        site_id
    ));
    let (swept_at, oldest) = row.await?.unwrap_or_default();
    // Skipping to the oldest conversation deletes nothing, and ends the wait after a clock that was far behind.
    let trusted = if swept_at == 0 { now } else { now.min(oldest.max(swept_at + MAX_CLOCK_STEP)) };
    if oldest > 0 && now - trusted > DAY {
        tracing::warn!(
            site = site_id,
            days = (now - trusted) / DAY,
            "the clock has jumped ahead or no server was running, so retention is catching up slowly"
        );
    }
    db.write(vec![sql!("UPDATE sites SET swept_at = $2 WHERE id = $1 AND swept_at < $2", site_id, trusted)])
        .await?;
    Ok(trusted)
}

/// Deletes a batch of the conversations that have been idle since `cutoff`. None if there are no more.
async fn expire_conversations(db: &Db, site_id: &str, cutoff: Millis) -> Result<Option<usize>> {
    // `created_at` is implied, but has the index: one on `updated_at` would cost every turn.
    let old = db.rows::<(String, i64)>(sql!(
        "SELECT id, last_entry FROM conversations
         WHERE site_id = $1 AND created_at < $2 AND updated_at < $2 AND deadline = 0
         ORDER BY created_at LIMIT $3",
        site_id,
        cutoff,
        BATCH_ROWS / ROWS_EACH,
    ));
    let (mut statements, mut rows, mut count) = (Vec::new(), 0, 0);
    for (id, entries) in old.await? {
        if rows >= BATCH_ROWS {
            break;
        }
        (rows, count) = (rows + entries + ROWS_EACH, count + 1);
        // The shopper may have come back, or another server may have been first.
        let delete = "DELETE FROM conversations WHERE id = $1 AND updated_at < $2 AND deadline = 0";
        statements.extend(activity::keep_count(&id));
        statements.extend([sql!(delete, &id, cutoff).or_abandon(), call_log::strip(&id)]);
    }
    if count == 0 {
        return Ok(None);
    }
    Ok(Some(if db.write(statements).await? { count } else { 0 }))
}

/// Strips a batch of the calls that were made outside a conversation. False if there are no more.
async fn expire_loose_calls(db: &Db, site_id: &str, cutoff: Millis) -> Result<bool> {
    db.write(vec![call_log::strip_loose(site_id, cutoff, BATCH_ROWS).or_abandon()]).await
}
