//! Limits on the memory and time that one MCP server can make us spend.

use std::time::Duration;

use tokio::time::Instant;

use crate::error::{Cause, Error};

/// Bytes in the reply to one tool call. SDKs send a catalogue twice: as text and as structure.
pub const MAX_REPLY_BYTES: usize = 64 << 20;
/// JSON values in one message. A two-byte value takes some seventy bytes once parsed.
pub const MAX_REPLY_VALUES: usize = 4_000_000;
/// Levels of arrays and objects in one message.
pub const MAX_NESTING: usize = 64;
/// Bytes in a handshake and all pages of `tools/list` together.
pub const MAX_DISCOVERY_BYTES: usize = 8 << 20;
/// Tools on one server.
pub const MAX_TOOLS: usize = 512;
/// Pages of `tools/list`.
pub const MAX_PAGES: usize = 128;
/// MCP sessions kept open on one server. Opening another closes the one that has been idle longest.
pub const MAX_SESSIONS: usize = 10_000;

/// The time and bytes left for one job, however many requests it takes.
pub(crate) struct Budget {
    pub deadline: Instant,
    limit: usize,
    spent: usize,
}

impl Budget {
    pub fn new(timeout: Duration, limit: usize) -> Self {
        // Adding `Duration::MAX` to an instant panics.
        Self { deadline: Instant::now() + timeout.min(Duration::from_hours(24)), limit, spent: 0 }
    }

    /// A small budget for a request whose answer the job can do without.
    pub fn aside(deadline: Instant) -> Self {
        let left = deadline.saturating_duration_since(Instant::now());
        Self::new((left / 2).min(Duration::from_secs(2)), 64 << 10)
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > self.limit {
            return Err(Cause::Limit(self.limit >> 20, "MiB in its reply").into());
        }
        Ok(())
    }
}

pub(crate) async fn until<T>(
    deadline: Instant,
    work: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    tokio::time::timeout_at(deadline, work).await.unwrap_or_else(|_| Err(Cause::Timeout.into()))
}
