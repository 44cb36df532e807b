//! Agents on the signed channel: what the merchant has decided about each, and its one conversation.

use anyhow::Result;

use crate::base::clock::Millis;
use crate::db::{Db, Statement, named, sql};

named! {
    /// What the merchant has decided about a DID. A DID that has no standing is a stranger.
    Standing {
        Approved = "approved",
        Blocked = "blocked",
    }
}

#[derive(Clone, Default)]
pub struct Correspondent {
    pub did: String,
    /// How many of the agent's messages have been held since it was last answered.
    pub held: i64,
    /// The agent has been sent every entry up to this revision of the conversation.
    pub delivered: u32,
}

impl Correspondent {
    pub fn put(&self, conversation_id: &str, site_id: &str) -> Statement {
        sql!(
            "INSERT INTO correspondents (conversation_id, site_id, did, held, delivered) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (conversation_id) DO UPDATE SET held = $4, delivered = $5",
            conversation_id, site_id, &self.did, self.held, self.delivered,
        )
    }
}

pub async fn standing(db: &Db, site_id: &str, did: &str) -> Result<Option<Standing>> {
    let row = sql!("SELECT standing FROM agents WHERE site_id = $1 AND did = $2", site_id, did);
    db.row::<(String,)>(row).await?.map(|(standing,)| standing.parse()).transpose()
}

/// Stores the merchant's decision. A standing of `None` makes the DID a stranger again.
pub async fn decide(
    db: &Db,
    site_id: &str,
    did: &str,
    standing: Option<Standing>,
    now: Millis,
) -> Result<()> {
    let change = match standing {
        None => sql!("DELETE FROM agents WHERE site_id = $1 AND did = $2", site_id, did),
        Some(standing) => sql!(
            "INSERT INTO agents (site_id, did, standing, decided_at) VALUES ($1, $2, $3, $4)
             ON CONFLICT (site_id, did) DO UPDATE SET standing = $3, decided_at = $4",
            site_id,
            did,
            standing.name(),
            now,
        ),
    };
    let release =
        sql!("UPDATE correspondents SET held = 0 WHERE site_id = $1 AND held > 0 AND did = $2", site_id, did);
    db.write_durably(vec![change, release]).await.map(drop)
}

/// Each DID with its standing and since when, newest first.
pub async fn decisions(db: &Db, site_id: &str, limit: i64) -> Result<Vec<(String, Standing, Millis)>> {
    let rows = db.rows::<(String, String, i64)>(sql!(
        "SELECT did, standing, decided_at FROM agents WHERE site_id = $1 ORDER BY decided_at DESC, did LIMIT $2",
        site_id,
        limit,
    ));
    rows.await?.into_iter().map(|(did, standing, at)| Ok((did, standing.parse()?, at))).collect()
}

pub async fn find(db: &Db, conversation_id: &str) -> Result<Option<Correspondent>> {
    let row = db.row::<(String, i64, i64)>(sql!(
        "SELECT did, held, delivered FROM correspondents WHERE conversation_id = $1",
        conversation_id
    ));
    let Some((did, held, delivered)) = row.await? else { return Ok(None) };
    Ok(Some(Correspondent { did, held, delivered: delivered.try_into()? }))
}

/// The conversations of the strangers who wait for a decision.
pub async fn held_conversations(db: &Db, site_id: &str) -> Result<Vec<String>> {
    let held = sql!("SELECT conversation_id FROM correspondents WHERE site_id = $1 AND held > 0", site_id);
    Ok(db.rows(held).await?.into_iter().map(|(id,)| id).collect())
}

/// Abandons its transaction unless the agent is still held.
pub fn release(conversation_id: &str) -> Statement {
    sql!("UPDATE correspondents SET held = 0 WHERE conversation_id = $1 AND held > 0", conversation_id)
        .or_abandon()
}
