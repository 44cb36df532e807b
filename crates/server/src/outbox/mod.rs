//! Webhooks and mail wait in one durable queue, which every server works on. A feature queues a delivery in
//! the transaction that causes it, and composes the message when an attempt is made.

pub mod mail;
pub mod queue;
pub mod webhook;

use std::time::Duration;

use anyhow::Result;
use tokio::task::JoinSet;

pub use self::queue::{Batch, Kind};
use crate::base::clock::{self, HOUR, MINUTE, Millis, SECOND};
use crate::base::random_bytes;
use crate::db::Db;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// For one attempt.
const TIMEOUT: Duration = Duration::from_secs(15);
/// An attempt whose server says nothing for this long is made again by another.
const LEASE: Millis = 30 * SECOND;
const MAX_AT_ONCE: usize = 32;
/// The waits after each failed attempt: about three days in all.
const BACKOFF: [Millis; 10] = [
    5 * SECOND,
    MINUTE,
    5 * MINUTE,
    30 * MINUTE,
    2 * HOUR,
    5 * HOUR,
    10 * HOUR,
    14 * HOUR,
    20 * HOUR,
    24 * HOUR,
];

/// How an attempt ended.
pub enum Attempt {
    Delivered,
    /// The cause is a sentence for the merchant.
    Failed(String),
    /// Nothing was tried, and nothing should be before this time.
    Postponed(Millis),
    /// There is nothing left to say, or nobody to say it to.
    Needless,
}

impl From<Result<(), String>> for Attempt {
    fn from(sent: Result<(), String>) -> Self {
        sent.map_or_else(Self::Failed, |()| Self::Delivered)
    }
}

/// Hands whatever is due to `send`, for as long as the server runs.
pub async fn keep_delivering<F>(db: &Db, send: impl Fn(Batch) -> F)
where
    F: Future<Output = Result<Attempt>> + Send + 'static,
{
    let mut sending = JoinSet::new();
    loop {
        while sending.try_join_next().is_some() {}
        if let Err(error) = start_due(db, &send, &mut sending).await {
            tracing::error!("cannot check the outbox: {error:#}");
        }
        tokio::select! {
            () = tokio::time::sleep(LOOK_EVERY) => {}
            Some(_) = sending.join_next() => {}
        }
    }
}

async fn start_due<F>(db: &Db, send: impl Fn(Batch) -> F, sending: &mut JoinSet<()>) -> Result<()>
where
    F: Future<Output = Result<Attempt>> + Send + 'static,
{
    for lane in queue::due_lanes(db, (MAX_AT_ONCE - sending.len()).try_into()?).await? {
        let Some(batch) = queue::claim(db, lane, clock::now() + LEASE).await? else { continue };
        let (db, attempt) = (db.clone(), send(batch.clone()));
        sending.spawn(async move {
            if let Err(error) = async { record(&db, &batch, attempt.await?).await }.await {
                tracing::error!(site = batch.site_id, "cannot make a delivery: {error:#}");
            }
        });
    }
    Ok(())
}

async fn record(db: &Db, batch: &Batch, attempt: Attempt) -> Result<()> {
    let change = match attempt {
        Attempt::Delivered => batch.delivered(),
        Attempt::Postponed(until) => batch.postponed(until),
        Attempt::Needless => batch.dropped(),
        Attempt::Failed(cause) => {
            let (site, kind, attempt) = (&batch.site_id, batch.kind(), batch.attempt);
            // A mail server's answer may quote the shopper's address, which must stay out of the log.
            let logged = if kind == Kind::Reply { "see the thread" } else { &cause };
            tracing::warn!(site, kind = kind.name(), attempt, cause = logged, "a delivery failed");
            let retry_at = BACKOFF.get(usize::try_from(attempt)? - 1).map(|wait| {
                // Up to an eighth more, so that what failed together does not return together.
                clock::now() + wait + wait * Millis::from(random_bytes::<1>()[0]) / 2048
            });
            batch.failed(&cause, retry_at)
        }
    };
    db.write(vec![change]).await.map(drop)
}
