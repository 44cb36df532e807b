//! Confirmations, and the durable claim without which no write leaves.

use anyhow::Result;
use serde_json::json;

use super::call_log::{self, Call};
use super::confirmation::{Binding, Confirmation};
use crate::base::clock::Millis;
use crate::db::{Db, Statement, named, sql};

named! {
    Stage {
        Pending = "pending",
        Cancelled = "cancelled",
        Replaced = "replaced",
        Expired = "expired",
        /// Claimed: the call is on its way, or has been.
        Sending = "sending",
        Done = "done",
        /// The shop answered, and only its own words say whether it acted.
        Sent = "sent",
        Failed = "failed",
        Unknown = "unknown",
        /// Was in doubt, until a repeat with the same idempotency key succeeded.
        Repeated = "repeated",
    }
}

/// Proof that a confirmation was claimed, durably and by this caller alone. Only [`claim`] makes
/// one, and the gate consumes it, so each confirmation is sent at most once.
pub struct Claimed(Box<Confirmation>);

impl Claimed {
    pub fn confirmation(&self) -> &Confirmation {
        &self.0
    }
}

pub fn insert(conversation_id: &str, confirmation: &Confirmation) -> Statement {
    sql!(
        "INSERT INTO confirmations
         (id, conversation_id, turn, entry, tool, arguments, credential, shopper, idempotency_key, state, expires_at,
          endpoint, quote)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)",
        &confirmation.id,
        conversation_id,
        confirmation.turn,
        confirmation.entry,
        &confirmation.tool,
        confirmation.arguments.to_string(),
        &confirmation.binding.credential,
        &confirmation.binding.shopper,
        &confirmation.idempotency_key,
        confirmation.stage.name(),
        confirmation.expires_at,
        &confirmation.endpoint,
        json!(confirmation.quote).to_string(),
    )
}

/// Moves a confirmation on from the stage that it was read in.
pub fn move_to(confirmation: &Confirmation, stage: Stage) -> Statement {
    sql!(
        "UPDATE confirmations SET state = $3 WHERE id = $1 AND state = $2",
        &confirmation.id,
        confirmation.stage.name(),
        stage.name(),
    )
    .or_abandon()
}

macro_rules! select {
    ($condition:literal $(, $argument:expr)* $(,)?) => {
        sql!(
            concat!(
                "SELECT id, turn, entry, tool, arguments, credential, shopper, idempotency_key, state, expires_at,
                        endpoint, quote
                 FROM confirmations WHERE ",
                $condition,
                " ORDER BY expires_at"
            )
            $(, $argument)*
        )
    };
}

pub async fn find(db: &Db, conversation_id: &str, id: &str) -> Result<Option<Confirmation>> {
    Ok(read_all(db, select!("conversation_id = $1 AND id = $2", conversation_id, id)).await?.pop())
}

pub async fn in_stage(db: &Db, conversation_id: &str, stage: Stage) -> Result<Vec<Confirmation>> {
    read_all(db, select!("conversation_id = $1 AND state = $2", conversation_id, stage.name())).await
}

async fn read_all(db: &Db, query: Statement) -> Result<Vec<Confirmation>> {
    type Row = (String, i64, i64, String, String, String, String, String, String, i64, String, String);
    let read = |(
        id,
        turn,
        entry,
        tool,
        arguments,
        credential,
        shopper,
        idempotency_key,
        stage,
        expires_at,
        endpoint,
        quote,
    ): Row| {
        Ok(Confirmation {
            id,
            turn,
            entry: entry.try_into()?,
            endpoint,
            tool,
            arguments: serde_json::from_str(&arguments)?,
            quote: serde_json::from_str(&quote)?,
            binding: Binding { credential, shopper },
            idempotency_key,
            stage: stage.parse()?,
            expires_at,
        })
    };
    db.rows(query).await?.into_iter().map(read).collect()
}

/// Claims a pending confirmation and logs its call as on the way, in one transaction with `along`.
pub async fn claim(
    db: &Db,
    confirmation: Confirmation,
    by: &Binding,
    call: &Call,
    mut along: Vec<Statement>,
    now: Millis,
) -> Result<Option<Claimed>> {
    along.extend([
        sql!(
            "UPDATE confirmations SET state = 'sending', idempotency_key = $7
             WHERE id = $1 AND state = 'pending' AND credential = $2 AND expires_at > $3
               AND endpoint = $4 AND tool = $5 AND arguments = $6",
            &confirmation.id,
            &by.credential,
            now,
            &confirmation.endpoint,
            &confirmation.tool,
            confirmation.arguments.to_string(),
            &confirmation.idempotency_key,
        )
        .or_abandon(),
        call_log::put(call),
    ]);
    let claimed = db.write_durably(along).await?;
    Ok(claimed.then(|| Claimed(Box::new(Confirmation { stage: Stage::Sending, ..confirmation }))))
}
