//! Counts the running turns, and admits no new one once the server has begun to stop.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use tokio::time::Instant;

use super::METRICS;

#[derive(Clone, Default)]
pub struct Stopping {
    has_begun: Arc<AtomicBool>,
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

    pub fn running_turns(&self) -> usize {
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
