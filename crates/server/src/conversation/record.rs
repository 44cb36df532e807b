//! Conversations, and the lease that lets one turn at a time change them.

use anyhow::Result;

use super::Memory;
use crate::base::clock::Millis;
use crate::db::{Db, Statement, named, sql};

named! {
    Channel {
        Widget = "widget",
        /// The widget in the dashboard's preview.
        Preview = "preview",
        /// The signed channel.
        Agent = "agent",
        /// Holds a lead that came without a conversation.
        Lead = "lead",
    }
}

impl Channel {
    /// Whether someone is at a widget.
    pub fn is_chat(self) -> bool {
        matches!(self, Self::Widget | Self::Preview)
    }
}

pub struct Conversation {
    pub id: String,
    pub site_id: String,
    pub channel: Channel,
    pub lang: String,
    /// The running turn, or the last one; zero before the conversation is stored.
    pub turn: i64,
    /// Zero while idle.
    pub deadline: Millis,
    pub revision: u32,
    pub last_entry: u32,
    pub memory: Memory,
}

impl Conversation {
    pub fn new(id: String, site_id: &str, channel: Channel) -> Self {
        Self {
            id,
            site_id: site_id.to_owned(),
            channel,
            lang: String::new(),
            turn: 0,
            deadline: 0,
            revision: 0,
            last_entry: 0,
            memory: Memory::default(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.deadline > 0
    }

    /// Stores the start of `self.turn`, provided that the row is still as it was read: at the turn before,
    /// with the deadline `was`.
    pub fn begin(&self, was: Millis, now: Millis) -> Statement {
        let memory = self.memory.to_json();
        let (id, turn, deadline, lang) = (&self.id, self.turn, self.deadline, &self.lang);
        if turn > 1 {
            return sql!(
                "UPDATE conversations
                 SET turn = $2, deadline = $3, revision = $4, last_entry = $5, memory = $6, updated_at = $7, lang = $8
                 WHERE id = $1 AND turn = $2 - 1 AND deadline = $9",
                id, turn, deadline, self.revision, self.last_entry, memory, now, lang, was,
            )
            .or_abandon();
        }
        sql!(
            "INSERT INTO conversations
             (id, turn, deadline, revision, last_entry, memory, updated_at, lang, created_at, site_id, channel)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $7, $9, $10) ON CONFLICT DO NOTHING",
            id, turn, deadline, self.revision, self.last_entry, memory, now, lang, &self.site_id, self.channel.name(),
        )
        .or_abandon()
    }

    /// Stores the turn's progress, provided that it is still the running one.
    pub fn advance(&self, now: Millis) -> Statement {
        sql!(
            "UPDATE conversations SET deadline = $3, revision = $4, last_entry = $5, memory = $6, updated_at = $7
             WHERE id = $1 AND turn = $2",
            &self.id, self.turn, self.deadline, self.revision, self.last_entry, self.memory.to_json(), now,
        )
        .or_abandon()
    }
}

pub async fn find(db: &Db, site_id: &str, id: &str) -> Result<Option<Conversation>> {
    let row = db.row_by_key::<(String, String, i64, i64, i64, i64, String)>(sql!(
        "SELECT channel, lang, turn, deadline, revision, last_entry, memory FROM conversations
         WHERE id = $1 AND site_id = $2",
        id,
        site_id,
    ));
    let Some((channel, lang, turn, deadline, revision, last_entry, memory)) = row.await? else {
        return Ok(None);
    };
    Ok(Some(Conversation {
        lang,
        turn,
        deadline,
        revision: revision.try_into()?,
        last_entry: last_entry.try_into()?,
        memory: serde_json::from_str(&memory)?,
        ..Conversation::new(id.to_owned(), site_id, channel.parse()?)
    }))
}

pub async fn extend_turn(db: &Db, id: &str, turn: i64, deadline: Millis) -> Result<()> {
    let extend = sql!(
        "UPDATE conversations SET deadline = $3 WHERE id = $1 AND turn = $2 AND deadline > 0",
        id,
        turn,
        deadline
    );
    db.write(vec![extend]).await.map(drop)
}

pub async fn ask_to_stop(db: &Db, id: &str, turn: i64) -> Result<()> {
    db.write(vec![sql!("UPDATE conversations SET stopped_turn = $2 WHERE id = $1", id, turn)]).await.map(drop)
}

/// The conversation and number of each running turn that was asked to stop.
pub async fn turns_to_stop(db: &Db) -> Result<Vec<(String, i64)>> {
    db.rows(sql!("SELECT id, turn FROM conversations WHERE deadline > 0 AND stopped_turn = turn")).await
}

/// The site and conversation of each turn whose server has gone quiet.
pub async fn overdue_turns(db: &Db, now: Millis) -> Result<Vec<(String, String)>> {
    db.rows(sql!("SELECT site_id, id FROM conversations WHERE deadline > 0 AND deadline < $1", now)).await
}
