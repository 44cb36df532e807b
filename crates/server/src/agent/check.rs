//! Checks, as a visitor would, that each of a shop's origins confirms the DID in its envelope.

use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::handoff;
use super::visiting::{self, QUICK};
use crate::app::App;
use crate::clock;
use crate::site::Site;
use crate::store::card_checks::CardCheck;

pub const EVERY: Duration = Duration::from_secs(10 * 60);

/// Keeps the checks fresh, and clears out what the door no longer needs to remember.
pub async fn watch(app: App) {
    loop {
        tokio::time::sleep(EVERY).await;
        let round = async {
            app.store.forget_seen_messages(clock::now()).await?;
            app.store.forget_strangers_delegations().await?;
            for site in app.all_sites().await?.iter().filter(|site| site.settings.agents.handoff) {
                run(&app, site).await?;
            }
            anyhow::Ok(())
        };
        if let Err(error) = round.await {
            tracing::error!("cannot check the agent cards: {error:#}");
        }
    }
}

pub async fn run(app: &App, site: &Site) -> Result<()> {
    let check = async |origin: &String| {
        let problem = visit(app, site, origin).await.err().map(|cause| format!("{cause:#}"));
        let check = CardCheck { problem: problem.unwrap_or_default(), at: clock::now() };
        app.store.put_card_check(&site.id, origin, &handoff::did(site), &check).await
    };
    try_join_all(site.origins.iter().map(check)).await.map(drop)
}

async fn visit(app: &App, site: &Site, origin: &str) -> Result<()> {
    let (card, did) = (visiting::card(&app.outbound, &origin.parse()?).await?, handoff::did(site));
    ensure!(card.did == did, "the card there confirms {}, not {did}", card.did);
    if site.settings.agents.is_hosted() {
        // A door answers an unsigned message with its terms, and neither keeps nor counts it.
        let message = json!({ "kind": "message", "role": "user", "messageId": "check", "parts": [] });
        let knock =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "message/send", "params": { "message": message } });
        let answer = visiting::fetch(&app.outbound, &card.door_url, Some(&knock), QUICK).await?;
        let answer: Value = serde_json::from_slice(&answer).unwrap_or_default();
        ensure!(
            answer["error"]["data"]["accepts"][0]["recipient"] == did.to_string(),
            "the card is right, but {} does not lead to the door",
            card.door_url
        );
    }
    Ok(())
}
