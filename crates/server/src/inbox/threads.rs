//! The inbox has a thread for each conversation in it.

use anyhow::Result;

use super::Details;
use crate::base::clock::Millis;
use crate::conversation::Person;
use crate::db::{Cursor, Db, Statement, named, sql};

/// The count of unread threads stops at this number.
pub const MAX_COUNTED: i64 = 100;

named! {
    ThreadState {
        Unread = "unread",
        Read = "read",
        Closed = "closed",
    }
}

pub struct Thread {
    pub conversation_id: String,
    pub state: ThreadState,
    pub person: Person,
    pub updated_at: Millis,
    /// The details in the thread's latest request. They are empty if the merchant took over without a
    /// request.
    pub details: Details,
}

/// Closed or open threads, newest first.
pub async fn list(db: &Db, site_id: &str, closed: bool, before: &Cursor, limit: i64) -> Result<Vec<Thread>> {
    use ThreadState::*;
    // The query walks the index once for each state, because `state IN (…)` would sort the whole inbox.
    let [either, or] = if closed { [Closed.name(), ""] } else { [Unread.name(), Read.name()] };
    let rows = db.rows::<(String, String, String, i64, String, String, String, String)>(sql!(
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
pub async fn state(db: &Db, conversation_id: &str) -> Result<Option<ThreadState>> {
    let row =
        db.row::<(String,)>(sql!("SELECT state FROM threads WHERE conversation_id = $1", conversation_id));
    row.await?.map(|(state,)| state.parse()).transpose()
}

pub async fn count_unread(db: &Db, site_id: &str) -> Result<i64> {
    let count = db.row(sql!(
        "SELECT COUNT(*) FROM (SELECT 1 FROM threads WHERE site_id = $1 AND state = 'unread' LIMIT $2) AS unread",
        site_id,
        MAX_COUNTED
    ));
    Ok(count.await?.map_or(0, |(count,)| count))
}

/// This also reopens a closed thread.
pub async fn mark_read(db: &Db, conversation_id: &str) -> Result<()> {
    let mark = sql!("UPDATE threads SET state = 'read' WHERE conversation_id = $1", conversation_id);
    db.write(vec![mark]).await.map(drop)
}

/// Puts a conversation at the top of the inbox, in this state.
pub fn raise(conversation_id: &str, site_id: &str, state: ThreadState, now: Millis) -> Statement {
    sql!(
        "INSERT INTO threads (conversation_id, site_id, state, person, lapses_at, updated_at)
         VALUES ($1, $2, $3, 'away', 0, $4) ON CONFLICT (conversation_id) DO UPDATE SET state = $3, updated_at = $4",
        conversation_id,
        site_id,
        state.name(),
        now,
    )
}

pub fn set_person(conversation_id: &str, person: Person, lapses_at: Millis) -> Statement {
    sql!(
        "UPDATE threads SET person = $2, lapses_at = $3 WHERE conversation_id = $1",
        conversation_id,
        person.name(),
        lapses_at
    )
}

/// Abandons its transaction unless the thread is still due to lapse.
pub fn still_lapsed(conversation_id: &str, now: Millis) -> Statement {
    sql!(
        "UPDATE threads SET lapses_at = 0 WHERE conversation_id = $1 AND lapses_at > 0 AND lapses_at <= $2",
        conversation_id,
        now
    )
    .or_abandon()
}

/// The site and conversation of each wait or takeover whose time is up.
pub async fn lapsed(db: &Db, now: Millis) -> Result<Vec<(String, String)>> {
    db.rows(sql!("SELECT site_id, conversation_id FROM threads WHERE lapses_at > 0 AND lapses_at <= $1", now))
        .await
}
