//! The result of our latest check of a site's agent card on each of its origins.

use anyhow::Result;
use webnav_muretai::Did;

use crate::base::clock::Millis;
use crate::db::{Db, sql};

pub struct CardCheck {
    /// This is empty if the origin's card confirms the site's DID.
    pub problem: String,
    pub at: Millis,
}

/// None if the origin has not been checked for this DID.
pub async fn find(db: &Db, site_id: &str, origin: &str, did: &Did) -> Result<Option<CardCheck>> {
    let row = db.row(sql!(
        "SELECT problem, at FROM card_checks WHERE site_id = $1 AND origin = $2 AND did = $3",
        site_id,
        origin,
        did.to_string(),
    ));
    Ok(row.await?.map(|(problem, at)| CardCheck { problem, at }))
}

pub async fn put(db: &Db, site_id: &str, origin: &str, did: &Did, check: &CardCheck) -> Result<()> {
    let put = sql!(
        "INSERT INTO card_checks (site_id, origin, did, problem, at) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (site_id, origin) DO UPDATE SET did = $3, problem = $4, at = $5",
        site_id,
        origin,
        did.to_string(),
        &check.problem,
        check.at,
    );
    db.write(vec![put]).await.map(drop)
}
