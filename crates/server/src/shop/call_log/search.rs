//! Reads the call log, newest first.

use anyhow::Result;

use super::{Call, Outcome};
use crate::base::clock::Millis;
use crate::db::{Cursor, Db, Statement, sql};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Any,
    Writes,
    Errors,
    Ended(Outcome),
}

/// An empty text matches every call.
#[derive(Clone)]
pub struct Filter {
    pub site_id: String,
    pub kind: Kind,
    pub tool: String,
    pub error_code: String,
    pub order_id: String,
    pub conversation_id: String,
    pub since: Millis,
    pub before: Cursor,
}

/// Every filter is checked on each row; `$lead` repeats one of them in the form that its index needs.
macro_rules! calls_led_by {
    ($lead:literal) => {
        concat!(
            "SELECT id, at, conversation_id, asker, tool, is_write, arguments, outcome, error_code, order_id,
                    duration_ms, notes
             FROM calls WHERE ",
            $lead,
            " AND at >= $2 AND at <= $3 AND (at < $3 OR id < $4)
              AND ($5 = '' OR tool = $5) AND ($6 = '' OR outcome = $6)
              AND ($7 = 0 OR outcome NOT IN ('ok', 'sent', 'sending'))
              AND ($8 = '' OR error_code = $8 OR error_code = UPPER($8)) AND ($9 = 0 OR is_write = 1)
              AND ($10 = '' OR LOWER(order_id) IN (LOWER($10), '#' || LOWER($10))) AND ($11 = '' OR conversation_id = $11)
             ORDER BY at DESC, id DESC LIMIT $12"
        )
    };
}

impl Filter {
    /// Leads with the filter that leaves the fewest rows.
    fn statement(&self, limit: i64) -> Statement {
        let query = match self.kind {
            _ if !self.conversation_id.is_empty() => {
                calls_led_by!("conversation_id = $11 AND site_id || '' = $1")
            }
            // Without the subquery, SQLite would rather read every call in order than sort the few that match.
            _ if !self.order_id.is_empty() => {
                calls_led_by!(
                    "id IN (SELECT id FROM calls WHERE site_id = $1 AND order_id <> ''
                            AND LOWER(order_id) IN (LOWER($10), '#' || LOWER($10)))"
                )
            }
            Kind::Ended(Outcome::Unknown) => calls_led_by!("site_id = $1 AND outcome = 'unknown'"),
            // PostgreSQL checks a column inside the index only when its condition stands alone.
            _ if !self.error_code.is_empty() => {
                calls_led_by!("site_id = $1 AND outcome <> 'ok' AND error_code IN ($8, UPPER($8))")
            }
            Kind::Errors if self.tool.is_empty() => calls_led_by!("site_id = $1 AND outcome <> 'ok'"),
            Kind::Errors => calls_led_by!("site_id = $1 AND outcome <> 'ok' AND tool = $5"),
            Kind::Ended(outcome) if outcome != Outcome::Ok => match self.tool.as_str() {
                "" => calls_led_by!("site_id = $1 AND outcome <> 'ok' AND outcome = $6"),
                _ => calls_led_by!("site_id = $1 AND outcome <> 'ok' AND outcome = $6 AND tool = $5"),
            },
            Kind::Writes if self.tool.is_empty() => calls_led_by!("site_id = $1 AND is_write = 1"),
            Kind::Writes => calls_led_by!("site_id = $1 AND is_write = 1 AND tool = $5"),
            _ if !self.tool.is_empty() => calls_led_by!("site_id || tool = $1 || $5"),
            _ => calls_led_by!("site_id = $1"),
        };
        sql!(
            query,
            &self.site_id,
            self.since,
            self.before.at,
            &self.before.id,
            &self.tool,
            if let Kind::Ended(outcome) = self.kind { outcome.name() } else { "" },
            self.kind == Kind::Errors,
            &self.error_code,
            self.kind == Kind::Writes,
            &self.order_id,
            &self.conversation_id,
            limit,
        )
    }
}

type Row = (String, i64, String, String, String, i64, String, String, String, String, i64, String);

pub async fn find(db: &Db, filter: &Filter, limit: i64) -> Result<Vec<Call>> {
    let call = |row: Row| {
        Ok(Call {
            site_id: filter.site_id.clone(),
            id: row.0,
            at: row.1,
            conversation_id: row.2,
            asker: row.3.parse()?,
            tool: row.4,
            is_write: row.5 == 1,
            arguments: row.6,
            outcome: row.7.parse()?,
            error_code: row.8,
            order_id: row.9,
            duration_ms: row.10,
            notes: row.11,
        })
    };
    db.rows(filter.statement(limit)).await?.into_iter().map(call).collect()
}

pub async fn count_unknown_writes(db: &Db, site_id: &str, since: Millis) -> Result<i64> {
    let count = sql!(
        "SELECT COUNT(*) FROM calls WHERE site_id = $1 AND outcome = 'unknown' AND at >= $2",
        site_id,
        since
    );
    Ok(db.row(count).await?.map_or(0, |(count,)| count))
}

/// The error code, perhaps empty, of the latest call since `since` that the shop was asked to answer.
pub async fn latest_error_code(db: &Db, site_id: &str, since: Millis) -> Result<Option<String>> {
    let latest = db.row(sql!(
        "SELECT error_code FROM calls WHERE site_id = $1 AND at > $2 AND outcome NOT IN ('refused', 'sending')
         ORDER BY at DESC LIMIT 1",
        site_id,
        since
    ));
    Ok(latest.await?.map(|(code,)| code))
}
