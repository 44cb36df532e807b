//! The webhook's queue, which every server works on.

use anyhow::Result;

use super::requests::Request;
use crate::base::clock::Millis;
use crate::db::{Db, Statement, named, sql};

named! {
    DeliveryState {
        Pending = "pending",
        Delivered = "delivered",
        Failed = "failed",
    }
}

pub struct Delivery {
    pub conversation_id: String,
    pub state: DeliveryState,
    pub attempts: i64,
    pub due_at: Millis,
    pub cause: String,
    pub created_at: Millis,
}

pub fn queue(request: &Request) -> Statement {
    sql!(
        "INSERT INTO deliveries (request_id, site_id, state, attempts, due_at, cause, created_at)
         VALUES ($1, $2, 'pending', 0, $3, '', $3)",
        &request.id,
        &request.site_id,
        request.at,
    )
}

pub async fn latest(db: &Db, site_id: &str, limit: i64) -> Result<Vec<Delivery>> {
    let rows = db.rows::<(String, String, i64, i64, String, i64)>(sql!(
        "SELECT conversation_id, state, attempts, due_at, cause, created_at
         FROM deliveries JOIN requests ON id = request_id
         WHERE deliveries.site_id = $1 ORDER BY created_at DESC LIMIT $2",
        site_id,
        limit
    ));
    let mut deliveries = Vec::new();
    for (conversation_id, state, attempts, due_at, cause, created_at) in rows.await? {
        deliveries.push(Delivery {
            conversation_id,
            state: state.parse()?,
            attempts,
            due_at,
            cause,
            created_at,
        });
    }
    Ok(deliveries)
}

/// The request and the attempts so far of each delivery that is due, longest due first.
pub async fn due(db: &Db, now: Millis, limit: i64) -> Result<Vec<(String, i64)>> {
    db.rows(sql!(
        "SELECT request_id, attempts FROM deliveries WHERE due_at > 0 AND due_at <= $1 ORDER BY due_at LIMIT $2",
        now,
        limit
    ))
    .await
}

/// Claims the attempt with this number, or returns false if another server claimed it first. If this
/// server dies, the next attempt is due at `until`.
pub async fn claim(db: &Db, request_id: &str, attempt: i64, until: Millis) -> Result<bool> {
    let claim = sql!(
        "UPDATE deliveries SET attempts = $2, due_at = $3 WHERE request_id = $1 AND attempts = $2 - 1 AND due_at > 0",
        request_id,
        attempt,
        until
    );
    db.write(vec![claim.or_abandon()]).await
}

pub async fn end_attempt(
    db: &Db,
    request_id: &str,
    attempt: i64,
    state: DeliveryState,
    due_at: Millis,
    cause: &str,
) -> Result<()> {
    let end = sql!(
        "UPDATE deliveries SET state = $3, due_at = $4, cause = $5 WHERE request_id = $1 AND attempts = $2",
        request_id,
        attempt,
        state.name(),
        due_at,
        cause
    );
    db.write(vec![end]).await.map(drop)
}
