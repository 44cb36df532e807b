//! What a door must remember across restarts and servers: the messages it has seen, and its rate.

use anyhow::Result;

use crate::base::clock::{MINUTE, Millis};
use crate::db::{Db, sql};

/// The messages that share a limit.
pub struct Lane {
    pub name: &'static str,
    pub per_minute: i64,
}

pub enum Admission {
    Admitted,
    Replayed,
    OverRate,
}

/// Notes a message and counts it, or does neither.
pub async fn admit(
    db: &Db,
    site_id: &str,
    message_key: &str,
    lane: &Lane,
    now: Millis,
    remember_for: Millis,
) -> Result<Admission> {
    let note = sql!(
        "INSERT INTO seen_messages (id, expires_at) VALUES ($1, $2)
         ON CONFLICT (id) DO UPDATE SET expires_at = $2 WHERE seen_messages.expires_at < $3",
        message_key,
        now + remember_for,
        now,
    );
    // A server whose clock is behind adds to the newer minute's count, and does not reset it.
    let count = sql!(
        "INSERT INTO door_rates AS rate (site_id, lane, minute, messages) VALUES ($1, $2, $3, 1)
         ON CONFLICT (site_id, lane) DO UPDATE
         SET messages = CASE WHEN rate.minute < $3 THEN 1 ELSE rate.messages + 1 END,
             minute = CASE WHEN rate.minute < $3 THEN $3 ELSE rate.minute END
         WHERE rate.minute < $3 OR rate.messages < $4",
        site_id,
        lane.name,
        now / MINUTE,
        lane.per_minute,
    );
    if db.write(vec![note.or_abandon(), count.or_abandon()]).await? {
        return Ok(Admission::Admitted);
    }
    let seen =
        sql!("SELECT expires_at FROM seen_messages WHERE id = $1 AND expires_at >= $2", message_key, now);
    Ok(db.row::<(i64,)>(seen).await?.map_or(Admission::OverRate, |_| Admission::Replayed))
}

pub async fn forget_seen_messages(db: &Db, now: Millis) -> Result<()> {
    db.write(vec![sql!("DELETE FROM seen_messages WHERE expires_at < $1", now)]).await.map(drop)
}
