//! Checks, as a visitor would, that each of a shop's origins confirms the DID in its envelope.

use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::card_checks::{self, CardCheck};
use super::client::{self, QUICK};
use super::{admissions, delegations, handoff};
use crate::app::App;
use crate::base::clock;
use crate::site::Site;

pub const EVERY: Duration = Duration::from_secs(10 * 60);

/// Keeps the checks fresh, and clears out what the door no longer needs to remember.
pub async fn round(app: &App) -> Result<()> {
    admissions::forget_seen_messages(&app.db, clock::now()).await?;
    delegations::forget_strangers(&app.db).await?;
    for site in app.sites.all().await?.iter().filter(|site| site.settings.agents.handoff) {
        run(app, site).await?;
    }
    Ok(())
}

pub async fn run(app: &App, site: &Site) -> Result<()> {
    let check = async |origin: &String| {
        let problem = visit(app, site, origin).await.err().map(|cause| format!("{cause:#}"));
        let check = CardCheck { problem: problem.unwrap_or_default(), at: clock::now() };
        card_checks::put(&app.db, &site.id, origin, &handoff::did(site), &check).await
    };
    try_join_all(site.origins.iter().map(check)).await.map(drop)
}

async fn visit(app: &App, site: &Site, origin: &str) -> Result<()> {
    let (card, did) = (client::card(&app.outbound, &origin.parse()?).await?, handoff::did(site));
    ensure!(card.did == did, "the card there confirms {}, not {did}", card.did);
    if site.settings.agents.is_hosted() {
        // A door answers an unsigned message with its terms, and neither keeps nor counts it.
        let message = json!({ "kind": "message", "role": "user", "messageId": "check", "parts": [] });
        let knock =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "message/send", "params": { "message": message } });
        let answer = client::fetch(&app.outbound, &card.door_url, Some(&knock), QUICK).await?;
        let answer: Value = serde_json::from_slice(&answer).unwrap_or_default();
        ensure!(
            answer["error"]["data"]["accepts"][0]["recipient"] == did.to_string(),
            "the card is right, but {} does not lead to the door",
            card.door_url
        );
    }
    Ok(())
}
