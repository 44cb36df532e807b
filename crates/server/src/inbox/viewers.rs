//! Who has a thread on their screen, so that two people do not answer the same shopper.

use anyhow::Result;

use crate::base::clock::{self, Millis, SECOND};
use crate::db::{Db, sql};
use crate::staff::{Account, accounts};

/// An open thread is read again every few seconds.
const GONE_AFTER: Millis = 10 * SECOND;

/// Notes that `viewer` is looking at the thread, and returns who else is.
pub async fn meet(db: &Db, conversation_id: &str, viewer: &Account) -> Result<Vec<Account>> {
    let now = clock::now();
    db.write(vec![sql!(
        "INSERT INTO viewers (conversation_id, account_id, at) SELECT id, $2, $3 FROM conversations WHERE id = $1
         ON CONFLICT (conversation_id, account_id) DO UPDATE SET at = $3",
        conversation_id,
        &viewer.id,
        now
    )])
    .await?;
    let ids = db.rows::<(String,)>(sql!(
        "SELECT account_id FROM viewers WHERE conversation_id = $1 AND account_id <> $2 AND at > $3 ORDER BY 1",
        conversation_id,
        &viewer.id,
        now - GONE_AFTER
    ));
    let mut others = Vec::new();
    for (id,) in ids.await? {
        others.extend(accounts::find(db, &id).await?);
    }
    Ok(others)
}
