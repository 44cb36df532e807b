//! The webhook's queue, which every server works on.

use anyhow::Result;

use super::inbox::Request;
use super::{Statement, Store, named, sql};
use crate::clock::Millis;

named! {
    DeliveryState {
        Pending = "pending",
        Delivered = "delivered",
        Failed = "failed",
    }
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

impl Store {
    /// The request and the attempts so far of each delivery that is due, longest due first.
    pub async fn due_deliveries(&self, now: Millis, limit: i64) -> Result<Vec<(String, i64)>> {
        self.rows(sql!(
            "SELECT request_id, attempts FROM deliveries WHERE due_at > 0 AND due_at <= $1 ORDER BY due_at LIMIT $2",
            now,
            limit
        ))
        .await
    }

    /// Takes the attempt with this number. If its server dies, the next one is due at `until`. False if
    /// another server took it first.
    pub async fn claim_delivery(&self, request_id: &str, attempt: i64, until: Millis) -> Result<bool> {
        let claim = sql!(
            "UPDATE deliveries SET attempts = $2, due_at = $3 WHERE request_id = $1 AND attempts = $2 - 1 AND due_at > 0",
            request_id,
            attempt,
            until
        );
        self.write(vec![claim.or_abandon()]).await
    }

    pub async fn end_attempt(
        &self,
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
        self.write(vec![end]).await.map(drop)
    }
}
