//! The inbox has a thread for each conversation in it.

use anyhow::Result;

use super::Details;
use crate::base::clock::{self, Millis};
use crate::conversation::Person;
use crate::db::{Cursor, Db, Statement, named, sql};

/// Unread threads are counted up to here.
pub const MAX_COUNTED: i64 = 100;
const PREVIEW_CHARS: usize = 200;

named! {
    ThreadState {
        Unread = "unread",
        Read = "read",
        Closed = "closed",
    }
}

pub struct Thread {
    pub conversation_id: String,
    pub site_id: String,
    pub state: ThreadState,
    pub person: Person,
    pub updated_at: Millis,
    /// The start of its latest message.
    pub preview: String,
    /// The member of staff who wrote that message; empty if the shopper did.
    pub preview_author: String,
    /// The revision of the staff's latest reply; zero before the first.
    pub replied: u32,
    /// The revision up to which the shopper has seen the replies.
    pub seen: u32,
    /// From its latest request; empty for a conversation that the merchant took over unasked.
    pub details: Details,
}

impl Thread {
    pub fn has_unseen_reply(&self) -> bool {
        self.replied > self.seen
    }
}

/// Selects the rows of `$threads`, each with its latest request.
macro_rules! with_requests {
    ($threads:literal, $rest:literal) => {
        concat!(
            "SELECT page.conversation_id, page.site_id, state, person, updated_at, preview, preview_author, replied, seen,
                    COALESCE(name, ''), COALESCE(email, ''), COALESCE(phone, ''), COALESCE(message, '')
             FROM ", $threads, " AS page LEFT JOIN requests ON id =
                 (SELECT id FROM requests WHERE conversation_id = page.conversation_id ORDER BY at DESC, id LIMIT 1) ",
            $rest
        )
    };
}

async fn read(db: &Db, query: Statement) -> Result<Vec<Thread>> {
    type Row =
        (String, String, String, String, i64, String, String, i64, i64, String, String, String, String);
    let mut threads = Vec::new();
    for row in db.rows::<Row>(query).await? {
        let (
            conversation_id,
            site_id,
            state,
            person,
            updated_at,
            preview,
            preview_author,
            replied,
            seen,
            name,
            email,
            phone,
            message,
        ) = row;
        threads.push(Thread {
            conversation_id,
            site_id,
            state: state.parse()?,
            person: person.parse()?,
            updated_at,
            preview: if preview.is_empty() { start_of(&message) } else { preview },
            preview_author,
            replied: replied.try_into()?,
            seen: seen.try_into()?,
            details: Details { name, email, phone, message },
        });
    }
    Ok(threads)
}

/// Closed or open threads, newest first.
pub async fn list(db: &Db, site_id: &str, closed: bool, before: &Cursor, limit: i64) -> Result<Vec<Thread>> {
    use ThreadState::*;
    // One walk of the index for each state: `state IN (…)` would sort the whole inbox.
    let [either, or] = if closed { [Closed.name(), ""] } else { [Unread.name(), Read.name()] };
    let query = with_requests!(
        "(SELECT * FROM (SELECT * FROM threads
              WHERE site_id = $1 AND state = $2 AND (updated_at, conversation_id) < ($4, $5)
              ORDER BY updated_at DESC, conversation_id DESC LIMIT $6) AS one
          UNION ALL SELECT * FROM (SELECT * FROM threads
              WHERE site_id = $1 AND state = $3 AND (updated_at, conversation_id) < ($4, $5)
              ORDER BY updated_at DESC, conversation_id DESC LIMIT $6) AS other)",
        "ORDER BY updated_at DESC, page.conversation_id DESC LIMIT $6"
    );
    read(db, sql!(query, site_id, either, or, before.at, &before.id, limit)).await
}

/// None for a conversation that is not in the inbox.
pub async fn find(db: &Db, conversation_id: &str) -> Result<Option<Thread>> {
    Ok(read(db, sql!(with_requests!("threads", "WHERE page.conversation_id = $1"), conversation_id))
        .await?
        .pop())
}

pub async fn count_unread(db: &Db, site_id: &str) -> Result<i64> {
    let count = db.row(sql!(
        "SELECT COUNT(*) FROM (SELECT 1 FROM threads WHERE site_id = $1 AND state = 'unread' LIMIT $2) AS unread",
        site_id,
        MAX_COUNTED
    ));
    Ok(count.await?.map_or(0, |(count,)| count))
}

/// Reopens a closed thread too.
pub async fn mark_read(db: &Db, conversation_id: &str) -> Result<()> {
    let mark = sql!("UPDATE threads SET state = 'read' WHERE conversation_id = $1", conversation_id);
    db.write(vec![mark]).await.map(drop)
}

/// Puts a conversation at the top of the inbox, in this state.
pub(super) fn raise(conversation_id: &str, site_id: &str, state: ThreadState) -> Statement {
    sql!(
        "INSERT INTO threads (conversation_id, site_id, state, person, lapses_at, updated_at)
         VALUES ($1, $2, $3, 'away', 0, $4) ON CONFLICT (conversation_id) DO UPDATE SET state = $3, updated_at = $4",
        conversation_id,
        site_id,
        state.name(),
        clock::now(),
    )
}

/// Puts a conversation at the top of the inbox, unread, with what the shopper wrote.
pub(super) fn hear(conversation_id: &str, site_id: &str, text: &str) -> Statement {
    sql!(
        "INSERT INTO threads (conversation_id, site_id, state, person, lapses_at, updated_at, preview)
         VALUES ($1, $2, 'unread', 'away', 0, $3, $4)
         ON CONFLICT (conversation_id) DO UPDATE SET state = 'unread', updated_at = $3, preview = $4, preview_author = ''",
        conversation_id,
        site_id,
        clock::now(),
        start_of(text),
    )
}

pub(super) fn note_reply(conversation_id: &str, revision: u32, author: &str, text: &str) -> Statement {
    sql!(
        "UPDATE threads SET replied = $2, preview_author = $3, preview = $4 WHERE conversation_id = $1",
        conversation_id,
        revision,
        author,
        start_of(text)
    )
}

pub fn close_without_preview(conversation_id: &str) -> Statement {
    sql!(
        "UPDATE threads SET state = 'closed', preview = '', preview_author = '' WHERE conversation_id = $1",
        conversation_id
    )
}

/// Notes that the shopper has seen every reply up to this revision.
pub fn see(conversation_id: &str, revision: u32) -> Statement {
    sql!("UPDATE threads SET seen = $2 WHERE conversation_id = $1 AND seen < $2", conversation_id, revision)
}

fn start_of(text: &str) -> String {
    text.chars().take(PREVIEW_CHARS).collect()
}

/// Ends any wait that was being timed.
pub(super) fn set_person(conversation_id: &str, person: Person) -> Statement {
    sql!(
        "UPDATE threads SET person = $2, lapses_at = 0 WHERE conversation_id = $1",
        conversation_id,
        person.name()
    )
}

/// Times the shopper's wait, unless an earlier one is being timed.
pub(super) fn wait_for(conversation_id: &str, patience: Millis) -> Statement {
    let wait = "UPDATE threads SET lapses_at = $2 WHERE conversation_id = $1 AND lapses_at = 0";
    sql!(wait, conversation_id, clock::now() + patience)
}

/// Abandons its transaction unless the wait is still over.
pub(super) fn still_lapsed(conversation_id: &str) -> Statement {
    sql!(
        "UPDATE threads SET lapses_at = 0 WHERE conversation_id = $1 AND lapses_at > 0 AND lapses_at <= $2",
        conversation_id,
        clock::now()
    )
    .or_abandon()
}

/// The site and conversation of each shopper who has waited too long.
pub(super) async fn lapsed(db: &Db) -> Result<Vec<(String, String)>> {
    let lapsed = "SELECT site_id, conversation_id FROM threads WHERE lapses_at > 0 AND lapses_at <= $1";
    db.rows(sql!(lapsed, clock::now())).await
}
