//! Everything that the server does unasked. Every server runs every job; leases keep two from clashing.

use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;

use crate::agent::check;
use crate::app::{App, Parts};
use crate::checkout::recovery;
use crate::conversation::{activity, retention};
use crate::inbox::takeover;

const SECOND: Duration = Duration::from_secs(1);
const MINUTE: Duration = Duration::from_secs(60);
const SHOP_SESSION_IDLE: Duration = Duration::from_secs(30 * 60);

pub(super) async fn run(app: &App) {
    let Parts { db, sites, shops, conversations, .. } = &**app;
    tokio::join!(
        every(SECOND, "check the running turns", async || {
            conversations.pass_on_stops().await?;
            recovery::close_overdue_turns(db, sites, shops, conversations).await
        }),
        every(SECOND, "check the live conversations", async || takeover::end_lapsed(
            db,
            sites,
            conversations
        )
        .await),
        app.assistant.understander.encoder.fetch(&app.config.hub, webnav_outbound::machine_tls),
        app.notifier.keep_delivering(),
        every(2 * SECOND, "look for unknown outcomes", async || app.notifier.queue_unknown_writes().await),
        every(30 * SECOND, "add up the overview's counts", async || {
            activity::count_settled(db, sites, app.config.shop_timeouts.write()).await
        }),
        every(MINUTE, "refresh the crawled help pages", async || app.crawler.refresh_due().await),
        every(MINUTE, "let go of what is idle", async || let_go_of_idle(app).await),
        every(10 * MINUTE, "delete old conversations", async || {
            let swept = retention::sweep(db, sites).await;
            // This also covers what a command has deleted, or a server that was killed.
            app.scrubber.note_deletion();
            swept
        }),
        app.scrubber.scrub_after_deletions(),
        app.scrubber.compact_daily(&app.stopping),
        async {
            // A shop's proxy cannot reach the cards until this server is up.
            sleep(check::EVERY).await;
            every(check::EVERY, "check the agent cards", async || check::round(app).await).await;
        },
    );
}

/// Runs `job` now, and again `rest` after each end. A failure is logged as "cannot `task`".
async fn every(rest: Duration, task: &str, job: impl AsyncFn() -> Result<()>) {
    loop {
        if let Err(error) = job().await {
            tracing::error!("cannot {task}: {error:#}");
        }
        sleep(rest).await;
    }
}

async fn let_go_of_idle(app: &App) -> Result<()> {
    app.limits.forget_idle();
    for shop in app.shops.loaded() {
        tokio::spawn(async move { shop.close_idle(SHOP_SESSION_IDLE).await });
    }
    let site_ids = app.sites.ids().await?;
    app.sites.keep_only(&site_ids);
    app.shops.keep_only(&site_ids);
    app.assistant.keep_only(&site_ids);
    Ok(())
}
