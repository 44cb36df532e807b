//! The inbox: a thread for each conversation in it, and the requests that shoppers have left there.

use anyhow::Result;

use super::conversations::Conversation;
use super::{Statement, Store, named, sql};
use crate::clock::Millis;
use crate::inbox::Details;

named! {
    ThreadState {
        Unread = "unread",
        Read = "read",
        Closed = "closed",
    }
}

named! {
    /// Where someone from the shop stands in a conversation.
    #[derive(Default, serde::Serialize, serde::Deserialize)]
    #[serde(rename_all = "snake_case")]
    Person {
        #[default]
        Away = "away",
        Awaited = "awaited",
        Joined = "joined",
    }
}

named! {
    Source {
        /// The form in the chat.
        Form = "form",
        /// `captureLead`.
        Lead = "lead",
        /// The signed channel. The name is the agent's DID.
        Agent = "agent",
    }
}

pub struct Request {
    pub id: String,
    pub conversation_id: String,
    pub site_id: String,
    pub source: Source,
    pub details: Details,
    pub page: String,
    pub at: Millis,
}

type RequestRow = (String, String, String, String, String, String, String, String, String, i64);

impl Request {
    fn read(row: RequestRow) -> Result<Self> {
        let (id, conversation_id, site_id, source, name, email, phone, message, page, at) = row;
        let details = Details { name, email, phone, message };
        Ok(Self { id, conversation_id, site_id, source: source.parse()?, details, page, at })
    }

    pub fn insert(&self) -> Statement {
        let Details { name, email, phone, message } = &self.details;
        sql!(
            "INSERT INTO requests (id, conversation_id, site_id, source, name, email, phone, message, page, at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
            &self.id, &self.conversation_id, &self.site_id, self.source.name(),
            name, email, phone, message, &self.page, self.at,
        )
    }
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

/// Counts as activity, so that retention keeps a new request for its full time. Abandons its transaction
/// if the conversation has been deleted.
pub fn keep(conversation: &Conversation, now: Millis) -> Statement {
    sql!("UPDATE conversations SET updated_at = $2 WHERE id = $1", &conversation.id, now).or_abandon()
}

impl Store {
    pub async fn request(&self, id: &str) -> Result<Option<Request>> {
        let row = self.row(sql!(
            "SELECT id, conversation_id, site_id, source, name, email, phone, message, page, at
             FROM requests WHERE id = $1",
            id
        ));
        row.await?.map(Request::read).transpose()
    }

    /// Newest first.
    pub async fn requests_in(&self, conversation_id: &str) -> Result<Vec<Request>> {
        let rows = self.rows(sql!(
            "SELECT id, conversation_id, site_id, source, name, email, phone, message, page, at
             FROM requests WHERE conversation_id = $1 ORDER BY at DESC, id",
            conversation_id
        ));
        rows.await?.into_iter().map(Request::read).collect()
    }

    pub async fn count_requests(&self, site_id: &str, source: Source, since: Millis) -> Result<i64> {
        let count = self.row(sql!(
            "SELECT COUNT(*) FROM requests WHERE site_id = $1 AND source = $2 AND at > $3",
            site_id,
            source.name(),
            since
        ));
        Ok(count.await?.map_or(0, |(count,)| count))
    }

    /// The site and conversation of each wait or takeover whose time is up.
    pub async fn lapsed_threads(&self, now: Millis) -> Result<Vec<(String, String)>> {
        self.rows(sql!(
            "SELECT site_id, conversation_id FROM threads WHERE lapses_at > 0 AND lapses_at <= $1",
            now
        ))
        .await
    }
}
