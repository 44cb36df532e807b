//! The inbox as the dashboard reads it.

use anyhow::Result;

use super::call_log::Cursor;
use super::inbox::{Person, ThreadState};
use super::{Store, sql};
use crate::clock::Millis;
use crate::inbox::Details;

/// Unread threads are counted up to here.
pub const MAX_COUNTED: i64 = 100;

pub struct Thread {
    pub conversation_id: String,
    pub state: ThreadState,
    pub person: Person,
    pub updated_at: Millis,
    /// From its latest request; empty for a conversation that the merchant took over unasked.
    pub details: Details,
}

impl Store {
    /// Closed or open threads, newest first.
    pub async fn threads(
        &self,
        site_id: &str,
        closed: bool,
        before: &Cursor,
        limit: i64,
    ) -> Result<Vec<Thread>> {
        use ThreadState::*;
        // One walk of the index for each state: `state IN (…)` would sort the whole inbox.
        let [either, or] = if closed { [Closed.name(), ""] } else { [Unread.name(), Read.name()] };
        let rows = self.rows::<(String, String, String, i64, String, String, String, String)>(sql!(
            "SELECT page.conversation_id, state, person, updated_at,
                    COALESCE(name, ''), COALESCE(email, ''), COALESCE(phone, ''), COALESCE(message, '')
             FROM (SELECT * FROM (SELECT * FROM threads
                       WHERE site_id = $1 AND state = $2 AND (updated_at, conversation_id) < ($4, $5)
                       ORDER BY updated_at DESC, conversation_id DESC LIMIT $6) AS one
                   UNION ALL SELECT * FROM (SELECT * FROM threads
                       WHERE site_id = $1 AND state = $3 AND (updated_at, conversation_id) < ($4, $5)
                       ORDER BY updated_at DESC, conversation_id DESC LIMIT $6) AS other) AS page
             LEFT JOIN requests ON id =
                 (SELECT id FROM requests WHERE conversation_id = page.conversation_id ORDER BY at DESC, id LIMIT 1)
             ORDER BY updated_at DESC, page.conversation_id DESC LIMIT $6",
            site_id, either, or, before.at, &before.id, limit,
        ));
        let mut threads = Vec::new();
        for (conversation_id, state, person, updated_at, name, email, phone, message) in rows.await? {
            let (state, person, details) =
                (state.parse()?, person.parse()?, Details { name, email, phone, message });
            threads.push(Thread { conversation_id, state, person, updated_at, details });
        }
        Ok(threads)
    }

    /// None for a conversation that is not in the inbox.
    pub async fn thread_state(&self, conversation_id: &str) -> Result<Option<ThreadState>> {
        let row = self
            .row::<(String,)>(sql!("SELECT state FROM threads WHERE conversation_id = $1", conversation_id));
        row.await?.map(|(state,)| state.parse()).transpose()
    }

    pub async fn count_unread(&self, site_id: &str) -> Result<i64> {
        let count = self.row(sql!(
            "SELECT COUNT(*) FROM (SELECT 1 FROM threads WHERE site_id = $1 AND state = 'unread' LIMIT $2) AS unread",
            site_id,
            MAX_COUNTED
        ));
        Ok(count.await?.map_or(0, |(count,)| count))
    }

    /// Reopens a closed thread too.
    pub async fn mark_read(&self, conversation_id: &str) -> Result<()> {
        let mark = sql!("UPDATE threads SET state = 'read' WHERE conversation_id = $1", conversation_id);
        self.write(vec![mark]).await.map(drop)
    }
}
