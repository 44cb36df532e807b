//! The latest key that each visiting DID has delegated to.

use anyhow::Result;
use webnav_muretai::Delegation;

use crate::db::{Db, sql};

pub async fn latest(db: &Db, site_id: &str, did: &str) -> Result<Option<Delegation>> {
    let row = sql!("SELECT epoch, signer FROM delegations WHERE site_id = $1 AND did = $2", site_id, did);
    let Some((epoch, key)) = db.row_by_key::<(i64, String)>(row).await? else { return Ok(None) };
    Ok(Some(Delegation { epoch: epoch.try_into()?, key: key.parse()? }))
}

/// Stores the delegation, but never replaces a later epoch with an earlier one.
pub async fn note(db: &Db, site_id: &str, did: &str, delegation: &Delegation) -> Result<()> {
    let note = sql!(
        "INSERT INTO delegations (site_id, did, epoch, signer) VALUES ($1, $2, $3, $4)
         ON CONFLICT (site_id, did) DO UPDATE SET epoch = $3, signer = $4 WHERE delegations.epoch < $3",
        site_id,
        did,
        delegation.epoch,
        delegation.key.to_string(),
    );
    db.write(vec![note]).await.map(drop)
}

/// Anyone can make any number of DIDs, so we remember only those that have a conversation or a standing.
pub async fn forget_strangers(db: &Db) -> Result<()> {
    let forget = sql!(
        "DELETE FROM delegations AS known
         WHERE NOT EXISTS (SELECT 1 FROM correspondents WHERE site_id = known.site_id AND did = known.did)
           AND NOT EXISTS (SELECT 1 FROM agents WHERE site_id = known.site_id AND did = known.did)"
    );
    db.write(vec![forget]).await.map(drop)
}
