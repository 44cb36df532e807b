//! The call log: every call to a shop, and every one that the gate stopped.

mod search;
mod writing;

use anyhow::Result;

pub use self::search::{Filter, Kind, count_unknown_writes, find, latest_error_code};
pub use self::writing::write_log_entry;
pub(super) use self::writing::{log, log_entry};
use crate::base::clock::Millis;
use crate::db::{Db, Statement, named, sql};

named! {
    /// Who asked for a call.
    Asker {
        Model = "model",
        Button = "button",
        PageAgent = "page_agent",
        SignedAgent = "signed_agent",
        /// A catalogue refresh or a SKU check.
        Server = "server",
    }
}

named! {
    Outcome {
        Ok = "ok",
        /// A write that the shop answered without showing whether it worked. It counts as no error.
        Sent = "sent",
        Failed = "failed",
        /// Stopped by the gate: the shop saw nothing.
        Refused = "refused",
        Sending = "sending",
        /// A write that left and got no clear answer.
        Unknown = "unknown",
    }
}

#[derive(Clone)]
pub struct Call {
    pub id: String,
    pub site_id: String,
    pub at: Millis,
    pub conversation_id: String,
    pub asker: Asker,
    pub tool: String,
    pub is_write: bool,
    pub arguments: String,
    pub outcome: Outcome,
    pub error_code: String,
    pub order_id: String,
    pub duration_ms: i64,
    /// The cause of an error and what was dropped from the card, one to a line.
    pub notes: String,
}

/// Logs a call, or how a write that is already logged ended.
pub fn put(call: &Call) -> Statement {
    sql!(
        "INSERT INTO calls (id, site_id, at, conversation_id, asker, tool, is_write, arguments,
                            outcome, error_code, order_id, duration_ms, notes)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
         ON CONFLICT (id) DO UPDATE SET outcome = $9, error_code = $10, order_id = $11, duration_ms = $12, notes = $13",
        &call.id,
        &call.site_id,
        call.at,
        &call.conversation_id,
        call.asker.name(),
        &call.tool,
        call.is_write,
        &call.arguments,
        call.outcome.name(),
        &call.error_code,
        &call.order_id,
        call.duration_ms,
        &call.notes,
    )
}

/// Closes a write whose server stopped before the shop answered.
pub fn give_up(id: &str, error_code: &str) -> Statement {
    sql!(
        "UPDATE calls SET outcome = 'unknown', error_code = $2 WHERE id = $1 AND outcome = 'sending'",
        id,
        error_code
    )
}

/// Leaves the time, the tool, the outcome and the order id.
macro_rules! strip_where {
    ($condition:literal $(, $argument:expr)* $(,)?) => {
        sql!(
            concat!(
                "UPDATE calls SET conversation_id = '', arguments = '', error_code = '', duration_ms = 0, notes = ''
                 WHERE ",
                $condition
            )
            $(, $argument)*
        )
    };
}

pub fn strip(conversation_id: &str) -> Statement {
    strip_where!("conversation_id = $1", conversation_id)
}

pub fn strip_loose(site_id: &str, before: Millis, limit: i64) -> Statement {
    strip_where!(
        "id IN (SELECT id FROM calls
                WHERE site_id = $1 AND at < $2 AND conversation_id = '' AND arguments <> '' LIMIT $3)",
        site_id,
        before,
        limit,
    )
}

/// As much of a write's answer as the call log keeps.
pub struct Logged {
    pub outcome: Outcome,
    pub error_code: String,
    pub order_id: String,
}

/// None while the log has no answer to this write.
pub async fn logged_answer(db: &Db, id: &str) -> Result<Option<Logged>> {
    let query =
        sql!("SELECT outcome, error_code, order_id FROM calls WHERE id = $1 AND outcome <> 'sending'", id);
    let Some((outcome, error_code, order_id)) = db.row::<(String, String, String)>(query).await? else {
        return Ok(None);
    };
    Ok(Some(Logged { outcome: outcome.parse()?, error_code, order_id }))
}

/// A read can outlast its turn, and so its conversation. It is then logged as if already stripped.
async fn store(db: &Db, call: &Call) -> Result<()> {
    let id = &call.conversation_id;
    // Locks the row, so that a deletion comes wholly before or wholly after.
    let hold = sql!("UPDATE conversations SET turn = turn WHERE id = $1", id).or_abandon();
    if !db.write((!id.is_empty()).then_some(hold).into_iter().chain([put(call)]).collect()).await? {
        let (conversation_id, arguments, error_code, duration_ms, notes) = Default::default();
        let stripped = Call { conversation_id, arguments, error_code, duration_ms, notes, ..call.clone() };
        db.write(vec![put(&stripped)]).await?;
    }
    Ok(())
}
