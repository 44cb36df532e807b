//! The questions that got no answer, for the merchant to read.

use anyhow::Result;

use crate::base::clock::{self, Millis};
use crate::conversation::Draft;
use crate::conversation::tallies::Tally;
use crate::db::{Db, sql};

pub fn record(draft: &mut Draft, question: &str) {
    let conversation = draft.conversation();
    let record = sql!(
        "INSERT INTO unanswered (conversation_id, turn, site_id, question, at) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT DO NOTHING",
        &conversation.id,
        conversation.turn,
        &conversation.site_id,
        question,
        clock::now(),
    );
    draft.queue_write(record);
    draft.count(Tally::Unanswered);
}

/// Each question with its conversation, newest first.
pub async fn latest(db: &Db, site_id: &str, since: Millis, limit: i64) -> Result<Vec<(String, String)>> {
    db.rows(sql!(
        "SELECT SUBSTR(question, 1, 200), conversation_id FROM unanswered
         WHERE site_id = $1 AND at >= $2 ORDER BY at DESC LIMIT $3",
        site_id,
        since,
        limit,
    ))
    .await
}

/// Takes questions, as [`latest`] gave them, off the list.
pub async fn forget(db: &Db, asked: &[(String, String)]) -> Result<()> {
    let delete = |(question, conversation): &(String, String)| {
        sql!(
            "DELETE FROM unanswered WHERE conversation_id = $1 AND SUBSTR(question, 1, 200) = $2",
            conversation,
            question
        )
    };
    db.write(asked.iter().map(delete).collect()).await.map(drop)
}
