//! Adds up each site's activity in the background, so that the overview never reads much.

use std::time::Duration;

use anyhow::Result;

use crate::app::App;
use crate::clock::{self, MINUTE, Millis};

const EVERY: Duration = Duration::from_secs(30);

pub async fn keep_counting(app: &App) {
    loop {
        if let Err(error) = count(app).await {
            tracing::error!("cannot add up the overview's counts: {error:#}");
        }
        tokio::time::sleep(EVERY).await;
    }
}

async fn count(app: &App) -> Result<()> {
    // A call is logged with the time at which it began, and has its outcome at most this much later.
    let settled = clock::now() - app.config.write_timeout().as_millis() as Millis - MINUTE;
    for site_id in app.store.site_ids().await? {
        while app.store.count_slice(&site_id, settled).await? {}
    }
    Ok(())
}
