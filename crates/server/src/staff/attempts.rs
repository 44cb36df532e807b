//! Limits the attempts to sign in.

use anyhow::Result;

use crate::base::clock::Millis;
use crate::db::{Db, Statement, sql};

/// Counts an attempt against each source, unless one of them has used up its limit. A refused
/// attempt is not counted, so it never prolongs the wait.
pub async fn admit(db: &Db, limits: &[(String, i64)], now: Millis, window: Millis) -> Result<bool> {
    let count = |(source, limit): &(String, i64)| -> Statement {
        sql!(
            "INSERT INTO sign_in_attempts (source, attempts, expires_at) VALUES ($1, 1, $2)
             ON CONFLICT (source) DO UPDATE SET attempts = sign_in_attempts.attempts + 1
             WHERE sign_in_attempts.attempts < $3",
            source,
            now + window,
            *limit,
        )
        .or_abandon()
    };
    let forget = sql!("DELETE FROM sign_in_attempts WHERE expires_at <= $1", now);
    db.write([forget].into_iter().chain(limits.iter().map(count)).collect()).await
}

/// Takes back an attempt that had the right password.
pub async fn forgive(db: &Db, limits: &[(String, i64)]) -> Result<()> {
    let forgive = |(source, _): &(String, i64)| {
        sql!("UPDATE sign_in_attempts SET attempts = attempts - 1 WHERE source = $1", source)
    };
    db.write(limits.iter().map(forgive).collect()).await.map(drop)
}
