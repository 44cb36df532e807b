//! The model tokens that each site has used, by day.

use anyhow::Result;

use super::{Statement, Store, sql};
use crate::clock::{DAY, Millis};

pub fn add(site_id: &str, tokens: i64, now: Millis) -> Statement {
    sql!(
        "INSERT INTO token_use (site_id, day, tokens) VALUES ($1, $2, $3)
         ON CONFLICT (site_id, day) DO UPDATE SET tokens = token_use.tokens + $3",
        site_id,
        now / DAY,
        tokens,
    )
}

impl Store {
    pub async fn tokens_today(&self, site_id: &str, now: Millis) -> Result<i64> {
        let row = self.row_by_key(sql!(
            "SELECT tokens FROM token_use WHERE site_id = $1 AND day = $2",
            site_id,
            now / DAY
        ));
        Ok(row.await?.map_or(0, |(tokens,)| tokens))
    }
}
