//! A conversation's entries: what the shopper sees, and what the model is told.

use anyhow::Result;
use webnav_model::Message;
use webnav_protocol::Entry;

use crate::base::clock::Millis;
use crate::db::{Db, Statement, sql};

/// Adds an entry, or replaces what the shopper sees of it. What the model was told never changes, so
/// that the start of its prompt stays the same.
pub fn put(conversation_id: &str, entry: &Entry, for_model: &[Message], now: Millis) -> Statement {
    sql!(
        "INSERT INTO entries (conversation_id, id, revision, body, told, created_at) VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (conversation_id, id) DO UPDATE SET revision = $3, body = $4",
        conversation_id,
        entry.id,
        entry.revision,
        serde_json::to_string(entry).expect("an entry is plain data"),
        serde_json::to_string(for_model).expect("a message is plain data"),
        now,
    )
}

pub fn delete_after(conversation_id: &str, id: u32) -> Statement {
    sql!("DELETE FROM entries WHERE conversation_id = $1 AND id > $2", conversation_id, id)
}

pub async fn after(db: &Db, conversation_id: &str, revision: u32) -> Result<Vec<Entry>> {
    // By revision, so that a client that is cut off halfway resumes without a gap.
    let rows = db.rows::<(String,)>(sql!(
        "SELECT body FROM entries WHERE conversation_id = $1 AND revision > $2 ORDER BY revision",
        conversation_id,
        revision,
    ));
    rows.await?.iter().map(|(body,)| Ok(serde_json::from_str(body)?)).collect()
}

pub async fn find(db: &Db, conversation_id: &str, id: u32) -> Result<Option<Entry>> {
    let row = sql!("SELECT body FROM entries WHERE conversation_id = $1 AND id = $2", conversation_id, id);
    Ok(db.row_by_key::<(String,)>(row).await?.map(|(body,)| serde_json::from_str(&body)).transpose()?)
}

pub async fn model_messages_between(
    db: &Db,
    conversation_id: &str,
    after: u32,
    last: u32,
) -> Result<Vec<Message>> {
    let rows = db.rows::<(String,)>(sql!(
        "SELECT told FROM entries WHERE conversation_id = $1 AND id > $2 AND id <= $3 ORDER BY id",
        conversation_id,
        after,
        last,
    ));
    let mut messages = Vec::new();
    for (told,) in rows.await? {
        messages.extend(serde_json::from_str::<Vec<Message>>(&told)?);
    }
    Ok(messages)
}
