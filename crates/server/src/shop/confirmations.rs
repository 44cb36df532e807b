//! Confirmations, and the durable claim without which no write leaves.

use anyhow::Result;

use super::call_log::{self, Call};
use super::confirmation::{Binding, Confirmation};
use crate::base::clock::{DAY, Millis};
use crate::db::{Db, Statement, named, sql};

/// A shopper who sends the same write later than this means a new one, so it gets a new idempotency key.
const DOUBT_LASTS: Millis = DAY;

named! {
    Stage {
        Pending = "pending",
        Cancelled = "cancelled",
        Replaced = "replaced",
        Expired = "expired",
        /// Claimed: the call is on its way, or has been.
        Sending = "sending",
        Done = "done",
        Failed = "failed",
        /// Failed with no code, as SDKs report an exception, which may have come after the shop acted.
        Errored = "errored",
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
          endpoint)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)",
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

/// Closes the earlier attempts at a write that has now succeeded. The query repeats its index's condition,
/// because SQLite would not use the index otherwise.
pub fn resolve_repeated(done: &Confirmation) -> Statement {
    sql!(
        "UPDATE confirmations SET state = 'repeated'
         WHERE state IN ('sending', 'unknown', 'errored') AND state <> 'sending' AND idempotency_key = $1",
        &done.idempotency_key
    )
}

macro_rules! select {
    ($condition:literal $(, $argument:expr)* $(,)?) => {
        sql!(
            concat!(
                "SELECT id, turn, entry, tool, arguments, credential, shopper, idempotency_key, state, expires_at,
                        endpoint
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

/// Writes that left and have no clear answer, from this conversation or, since starting over must not
/// hide them, from the same token on the same site.
pub async fn writes_in_doubt(
    db: &Db,
    site_id: &str,
    conversation_id: &str,
    tool: &str,
    by: &Binding,
    now: Millis,
) -> Result<Vec<Confirmation>> {
    read_all(
        db,
        select!(
            "state IN ('sending', 'unknown', 'errored') AND tool = $2 AND expires_at > $5
         AND (conversation_id = $1 OR (credential = $3 AND credential <> ''))
         AND EXISTS (SELECT 1 FROM conversations WHERE conversations.id = conversation_id AND site_id = $4)",
            conversation_id,
            tool,
            &by.credential,
            site_id,
            now - DOUBT_LASTS,
        ),
    )
    .await
}

async fn read_all(db: &Db, query: Statement) -> Result<Vec<Confirmation>> {
    type Row = (String, i64, i64, String, String, String, String, String, String, i64, String);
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
    ): Row| {
        Ok(Confirmation {
            id,
            turn,
            entry: entry.try_into()?,
            endpoint,
            tool,
            arguments: serde_json::from_str(&arguments)?,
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
            "UPDATE confirmations SET state = 'sending'
             WHERE id = $1 AND state = 'pending' AND credential = $2 AND expires_at > $3
               AND endpoint = $4 AND tool = $5 AND arguments = $6",
            &confirmation.id,
            &by.credential,
            now,
            &confirmation.endpoint,
            &confirmation.tool,
            confirmation.arguments.to_string(),
        )
        .or_abandon(),
        call_log::put(call),
    ]);
    let claimed = db.write_durably(along).await?;
    Ok(claimed.then(|| Claimed(Box::new(Confirmation { stage: Stage::Sending, ..confirmation }))))
}
