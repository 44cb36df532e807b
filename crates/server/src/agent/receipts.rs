//! Receipts: the site's signed offer of a write, and the agent's signed confirmation of it.

use anyhow::Result;
use webnav_muretai::SignedMessage;

use crate::base::clock::Millis;
use crate::db::{Cursor, Db, Statement, sql};
use crate::shop::call_log::Outcome;
use crate::shop::confirmations::Stage;

pub struct Receipt {
    /// The id of the confirmation, which is also the id of its call in the call log.
    pub id: String,
    pub conversation_id: String,
    pub did: String,
    pub tool: String,
    pub outcome: Outcome,
    pub order_id: String,
    pub at: Millis,
}

/// The write that a confirmation code stands for.
pub struct Offer {
    pub confirmation_id: String,
    pub stage: Stage,
    /// This is empty until the write has run.
    pub order_id: String,
}

fn json(message: &SignedMessage) -> String {
    serde_json::to_string(message).expect("a message is plain data")
}

pub fn offer(confirmation_id: &str, site_id: &str, code: &str, offer: &SignedMessage) -> Statement {
    sql!(
        "INSERT INTO receipts (confirmation_id, site_id, did, code, offer, acceptance) VALUES ($1, $2, $3, $4, $5, '')",
        confirmation_id,
        site_id,
        offer.to.to_string(),
        code,
        json(offer),
    )
}

/// Stores the agent's signed confirmation. It must be saved before or with the claim, so that no write
/// is sent without it.
pub fn accept(confirmation_id: &str, acceptance: &SignedMessage) -> Statement {
    sql!("UPDATE receipts SET acceptance = $2 WHERE confirmation_id = $1", confirmation_id, json(acceptance))
}

/// A code counts only from the DID that it was sent to.
pub async fn find_offer(db: &Db, site_id: &str, did: &str, code: &str) -> Result<Option<Offer>> {
    let row = db.row::<(String, String, String)>(sql!(
        "SELECT confirmation_id, state, COALESCE(order_id, '')
         FROM receipts JOIN confirmations ON confirmations.id = confirmation_id
         LEFT JOIN calls ON calls.id = confirmation_id
         WHERE receipts.site_id = $1 AND did = $2 AND code = $3",
        site_id,
        did,
        code,
    ));
    let Some((confirmation_id, stage, order_id)) = row.await? else { return Ok(None) };
    Ok(Some(Offer { confirmation_id, stage: stage.parse()?, order_id }))
}

/// Lists the receipts of the writes that were sent, newest first.
pub async fn list(db: &Db, site_id: &str, before: &Cursor, limit: i64) -> Result<Vec<Receipt>> {
    let rows = db.rows::<(String, String, String, String, String, String, i64)>(sql!(
        "SELECT id, conversation_id, did, tool, outcome, order_id, at
         FROM receipts JOIN calls ON id = confirmation_id
         WHERE receipts.site_id = $1 AND (at, id) < ($2, $3) ORDER BY at DESC, id DESC LIMIT $4",
        site_id,
        before.at,
        &before.id,
        limit,
    ));
    let mut receipts = Vec::new();
    for (id, conversation_id, did, tool, outcome, order_id, at) in rows.await? {
        receipts.push(Receipt { id, conversation_id, did, tool, outcome: outcome.parse()?, order_id, at });
    }
    Ok(receipts)
}

/// The offer and its confirmation.
pub async fn signed_messages(db: &Db, site_id: &str, id: &str) -> Result<Option<[SignedMessage; 2]>> {
    let row = db.row::<(String, String)>(sql!(
        "SELECT offer, acceptance FROM receipts WHERE site_id = $1 AND confirmation_id = $2 AND acceptance <> ''",
        site_id,
        id,
    ));
    let Some((offer, acceptance)) = row.await? else { return Ok(None) };
    Ok(Some([serde_json::from_str(&offer)?, serde_json::from_str(&acceptance)?]))
}

/// Whether the agent has confirmed a write in this conversation.
pub async fn any_in(db: &Db, conversation_id: &str) -> Result<bool> {
    let any = sql!(
        "SELECT id FROM confirmations JOIN receipts ON confirmation_id = id
         WHERE conversation_id = $1 AND acceptance <> '' LIMIT 1",
        conversation_id
    );
    Ok(db.row::<(String,)>(any).await?.is_some())
}
