//! Each site's counts by day, which outlive the conversations that they count.
//!
//! A turn writes nothing here. Rows from before a site's `counted_until` have been added to `activity` in
//! the background; the few since are counted when someone looks.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;

use crate::base::clock::{self, DAY, HOUR, MINUTE, Millis};
use crate::db::{Db, Statement, sql};
use crate::site::Sites;

/// Divides a day, and keeps each transaction short when there is much to catch up on.
const SLICE: Millis = HOUR;

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub conversations: i64,
    /// Writes that a shopper confirmed.
    pub actions: i64,
    pub errors: i64,
    pub tokens: i64,
}

/// Counts a conversation that is about to be deleted, unless that has been done.
pub(super) fn keep_count(conversation_id: &str) -> [Statement; 2] {
    [
        // Locks the site's row, so that `counted_until` stands still.
        sql!(
            "UPDATE sites SET counted_until = counted_until
             WHERE id = (SELECT site_id FROM conversations WHERE id = $1 AND created_at >= sites.counted_until)",
            conversation_id
        ),
        sql!(
            "INSERT INTO activity (site_id, day, conversations, actions, errors)
             SELECT site_id, c.created_at / $2, 1, 0, 0 FROM conversations c JOIN sites ON sites.id = site_id
             WHERE c.id = $1 AND c.created_at >= counted_until
             ON CONFLICT (site_id, day) DO UPDATE SET conversations = activity.conversations + 1",
            conversation_id,
            DAY,
        ),
    ]
}

/// Adds up what every site has done, so that the overview never reads much.
pub async fn count_settled(db: &Db, sites: &Sites, longest_call: Duration) -> Result<()> {
    // A call is logged with the time at which it began, and has its outcome at most this much later.
    let settled = clock::now() - longest_call.as_millis() as Millis - MINUTE;
    for site_id in sites.ids().await? {
        while count_slice(db, &site_id, settled).await? {}
    }
    Ok(())
}

/// Counts the next slice of what happened before `settled`. False once there is none.
async fn count_slice(db: &Db, site_id: &str, settled: Millis) -> Result<bool> {
    let next = db.row::<(i64, i64, i64)>(sql!(
        "SELECT counted_until,
            COALESCE((SELECT MIN(c.created_at) FROM conversations c
                      WHERE site_id = $1 AND c.created_at >= sites.counted_until), $2),
            COALESCE((SELECT MIN(at) FROM calls WHERE site_id = $1 AND at >= sites.counted_until), $2)
         FROM sites WHERE id = $1",
        site_id,
        settled,
    ));
    let Some((counted_until, conversation, call)) = next.await? else { return Ok(false) };
    let from = conversation.min(call);
    if from >= settled {
        return Ok(false);
    }
    let until = settled.min((from / SLICE + 1) * SLICE);
    // Only one server moves the mark. A write that is still `sending` by now will end as `unknown`.
    let mark = "UPDATE sites SET counted_until = $3 WHERE id = $1 AND counted_until = $2";
    db.write(vec![
        sql!(mark, site_id, counted_until, until).or_abandon(),
        sql!(
            "INSERT INTO activity (site_id, day, conversations, actions, errors) VALUES ($1, $2,
                (SELECT COUNT(*) FROM conversations WHERE site_id = $1 AND created_at >= $3 AND created_at < $4),
                (SELECT COUNT(*) FROM calls WHERE site_id = $1 AND at >= $3 AND at < $4 AND is_write = 1),
                (SELECT COUNT(*) FROM calls WHERE site_id = $1 AND at >= $3 AND at < $4
                 AND outcome <> 'ok' AND outcome <> 'sent'))
             ON CONFLICT (site_id, day) DO UPDATE SET
                conversations = activity.conversations + excluded.conversations,
                actions = activity.actions + excluded.actions,
                errors = activity.errors + excluded.errors",
            site_id,
            from / DAY,
            from,
            until,
        ),
    ])
    .await
}

/// By days since 1970, in UTC. A day on which nothing happened is left out.
pub async fn by_day(db: &Db, site_id: &str, first_day: i64) -> Result<BTreeMap<i64, Counts>> {
    // One statement, so that all its parts see the same `counted_until`.
    let rows = db.rows::<(i64, i64, i64, i64, i64)>(sql!(
        "SELECT day, conversations, actions, errors, 0 FROM activity WHERE site_id = $1 AND day >= $2
         UNION ALL
         SELECT day, 0, 0, 0, tokens FROM token_use WHERE site_id = $1 AND day >= $2
         UNION ALL
         SELECT created_at / $3, COUNT(*), 0, 0, 0 FROM conversations
         WHERE site_id = $1 AND created_at >= (SELECT counted_until FROM sites WHERE id = $1) GROUP BY 1
         UNION ALL
         SELECT at / $3, 0, COUNT(*), 0, 0 FROM calls WHERE is_write = 1
         AND site_id = $1 AND at >= (SELECT counted_until FROM sites WHERE id = $1) GROUP BY 1
         UNION ALL
         SELECT at / $3, 0, 0, COUNT(*), 0 FROM calls WHERE outcome <> 'ok' AND outcome NOT IN ('sent', 'sending')
         AND site_id = $1 AND at >= (SELECT counted_until FROM sites WHERE id = $1) GROUP BY 1",
        site_id,
        first_day,
        DAY,
    ));
    let mut days = BTreeMap::<i64, Counts>::new();
    for (day, conversations, actions, errors, tokens) in rows.await? {
        let counts = days.entry(day).or_default();
        counts.conversations += conversations;
        counts.actions += actions;
        counts.errors += errors;
        counts.tokens += tokens;
    }
    Ok(days)
}
