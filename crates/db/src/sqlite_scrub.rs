//! Clears deleted text from SQLite's files. `secure_delete` zeroes a deleted row and its freed pages, which
//! leaves two places: the write-ahead log, and the unused middle of a page from which a row once moved.

use anyhow::Result;

use crate::connection::Connection;
use crate::{Location, sql};

impl Location {
    /// False if a long reader, such as a backup, is in the way.
    pub async fn empty_write_ahead_log(&self) -> Result<bool> {
        let Self::Sqlite(_) = self else { return Ok(true) };
        let mut connection = Connection::open(self).await?;
        // Only the last step holds up writers, so the copying comes first and the wait is short.
        let copy = "PRAGMA busy_timeout = 50; PRAGMA wal_checkpoint(PASSIVE)";
        connection.run(copy).await?;
        let is_busy = connection.column::<i64>(sql!("PRAGMA wal_checkpoint(TRUNCATE)")).await?;
        Ok(is_busy == [0])
    }

    /// Writes every page afresh, which holds up writers meanwhile. False if the file has over `max_bytes`.
    pub async fn compact(&self, max_bytes: u64) -> Result<bool> {
        let Self::Sqlite(file) = self else { return Ok(true) };
        if file.metadata()?.len() > max_bytes {
            return Ok(false);
        }
        Connection::open(self).await?.run("VACUUM").await?;
        Ok(true)
    }
}
