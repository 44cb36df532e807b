//! Deletes what shoppers wrote.
//!
//! Every table that holds their text references `conversations` with `ON DELETE CASCADE`. The exception is
//! the call log, whose rows stay and are stripped.

use anyhow::{Result, ensure};

use super::{Store, activity, calls, sql};
use crate::clock::Millis;

/// Turns wait while a batch is written, so it holds about this many rows.
const BATCH_ROWS: i64 = 400;
/// A conversation's rows besides its entries.
const ROWS_EACH: i64 = 4;

impl Store {
    /// Deletes every copy of the shopper's text. False while a turn is running.
    pub async fn forget_conversation(&self, id: &str) -> Result<bool> {
        let delete = sql!("DELETE FROM conversations WHERE id = $1 AND deadline = 0", id).or_abandon();
        self.write_durably(activity::keep_count(id).into_iter().chain([delete, calls::strip(id)]).collect())
            .await
    }

    /// Deletes a batch of the conversations that have been idle since `cutoff`. None if there are no more.
    pub async fn expire_conversations(&self, site_id: &str, cutoff: Millis) -> Result<Option<usize>> {
        // `created_at` is implied, but has the index: one on `updated_at` would cost every turn.
        let old = self.rows::<(String, i64)>(sql!(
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
            statements.extend([sql!(delete, &id, cutoff).or_abandon(), calls::strip(&id)]);
        }
        if count == 0 {
            return Ok(None);
        }
        Ok(Some(if self.write(statements).await? { count } else { 0 }))
    }

    /// Strips a batch of the calls that were made outside a conversation. False if there are no more.
    pub async fn expire_loose_calls(&self, site_id: &str, cutoff: Millis) -> Result<bool> {
        self.write(vec![calls::strip_loose(site_id, cutoff, BATCH_ROWS).or_abandon()]).await
    }

    /// Fails unless the database takes a write.
    pub async fn probe(&self, now: Millis) -> Result<()> {
        let probe = sql!("UPDATE installation SET probed_at = $1", now).or_abandon();
        ensure!(self.write(vec![probe]).await?, "the database has been emptied");
        Ok(())
    }
}
