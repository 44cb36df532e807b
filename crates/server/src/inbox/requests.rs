//! The requests that shoppers have left for a person.

use anyhow::Result;

use crate::base::clock::Millis;
use crate::conversation::Conversation;
use crate::db::{Db, Statement, named, sql};

/// Who left a request, and what they said.
#[derive(Default)]
pub struct Details {
    pub name: String,
    pub email: String,
    pub phone: String,
    pub message: String,
}

named! {
    RequestSource {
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
    pub source: RequestSource,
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

/// Marks the conversation as active, so that retention keeps a new request for the full period. The
/// statement abandons its transaction if the conversation has been deleted.
pub fn keep(conversation: &Conversation, now: Millis) -> Statement {
    sql!("UPDATE conversations SET updated_at = $2 WHERE id = $1", &conversation.id, now).or_abandon()
}

/// Deletes the requests that were made with the entries after this one.
pub fn delete_after_entry(conversation_id: &str, entry: u32) -> Statement {
    sql!(
        "DELETE FROM requests WHERE conversation_id = $1
         AND at >= (SELECT MIN(created_at) FROM entries WHERE conversation_id = $1 AND entries.id > $2)",
        conversation_id,
        entry
    )
}

pub async fn find(db: &Db, id: &str) -> Result<Option<Request>> {
    let row = db.row(sql!(
        "SELECT id, conversation_id, site_id, source, name, email, phone, message, page, at
         FROM requests WHERE id = $1",
        id
    ));
    row.await?.map(Request::read).transpose()
}

/// Newest first.
pub async fn in_conversation(db: &Db, conversation_id: &str) -> Result<Vec<Request>> {
    let rows = db.rows(sql!(
        "SELECT id, conversation_id, site_id, source, name, email, phone, message, page, at
         FROM requests WHERE conversation_id = $1 ORDER BY at DESC, id",
        conversation_id
    ));
    rows.await?.into_iter().map(Request::read).collect()
}

pub async fn count(db: &Db, site_id: &str, source: RequestSource, since: Millis) -> Result<i64> {
    let count = db.row(sql!(
        "SELECT COUNT(*) FROM requests WHERE site_id = $1 AND source = $2 AND at > $3",
        site_id,
        source.name(),
        since
    ));
    Ok(count.await?.map_or(0, |(count,)| count))
}

/// The address that the shopper gave last; empty for none.
pub async fn latest_email(db: &Db, conversation_id: &str) -> Result<String> {
    let email = db.row(sql!(
        "SELECT email FROM requests WHERE conversation_id = $1 AND email <> '' ORDER BY at DESC, id LIMIT 1",
        conversation_id
    ));
    Ok(email.await?.map(|(email,)| email).unwrap_or_default())
}
