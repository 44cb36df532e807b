//! Lists a site's conversations, newest first.

use anyhow::Result;
use webnav_protocol::Entry;

use super::Channel;
use crate::base::clock::Millis;
use crate::db::{Cursor, Db, sql};

pub struct Summary {
    pub id: String,
    pub started_at: Millis,
    pub channel: Channel,
    pub lang: String,
    pub turns: i64,
    pub first_entry: Entry,
}

pub async fn list(db: &Db, site_id: &str, before: &Cursor, limit: i64) -> Result<Vec<Summary>> {
    let rows = db.rows::<(String, i64, String, String, i64, String)>(sql!(
        "SELECT c.id, c.created_at, channel, lang, turn,
            COALESCE((SELECT body FROM entries e WHERE conversation_id = c.id ORDER BY e.id LIMIT 1), '{}')
         FROM conversations c WHERE site_id = $1 AND c.created_at <= $2 AND (c.created_at < $2 OR c.id < $3)
         ORDER BY c.created_at DESC, c.id DESC LIMIT $4",
        site_id,
        before.at,
        &before.id,
        limit,
    ));
    let summary = |(id, started_at, channel, lang, turns, first): (_, _, String, _, _, String)| {
        let first_entry = serde_json::from_str(&first)?;
        Ok(Summary { id, started_at, channel: channel.parse()?, lang, turns, first_entry })
    };
    rows.await?.into_iter().map(summary).collect()
}

/// The conversations that came from the widget on the shop's own pages, counted up to `limit`.
pub async fn count_in_shop(db: &Db, site_id: &str, limit: i64) -> Result<i64> {
    let count = db.row(sql!(
        "SELECT COUNT(*) FROM (SELECT 1 FROM conversations WHERE site_id = $1 AND channel = 'widget' LIMIT $2) AS found",
        site_id,
        limit
    ));
    Ok(count.await?.map_or(0, |(count,)| count))
}
