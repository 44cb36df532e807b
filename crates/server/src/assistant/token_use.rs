//! The model tokens that each site has used, by day.

use anyhow::Result;

use crate::base::clock::{DAY, Millis};
use crate::db::{Db, Statement, sql};

pub fn add(site_id: &str, tokens: i64, now: Millis) -> Statement {
    sql!(
        "INSERT INTO token_use (site_id, day, tokens) VALUES ($1, $2, $3)
         ON CONFLICT (site_id, day) DO UPDATE SET tokens = token_use.tokens + $3",
        site_id,
        now / DAY,
        tokens,
    )
}

pub async fn today(db: &Db, site_id: &str, now: Millis) -> Result<i64> {
    let row = db.row_by_key(sql!(
        "SELECT tokens FROM token_use WHERE site_id = $1 AND day = $2",
        site_id,
        now / DAY
    ));
    Ok(row.await?.map_or(0, |(tokens,)| tokens))
}
