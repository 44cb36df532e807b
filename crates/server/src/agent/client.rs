//! The visitor's side over HTTP, through the outbound guard: a site's verified card, and its door.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use http::{Method, header};
use serde_json::Value;
use url::Url;
use webnav_muretai::{MAX_BODY_BYTES, Site, VerifiedCard};
use webnav_outbound::Outbound;

use super::seconds;

pub const QUICK: Duration = Duration::from_secs(10);

pub async fn card(outbound: &Outbound, site: &Site) -> Result<VerifiedCard> {
    let get = async |url: String| fetch(outbound, &Url::parse(&url)?, None, QUICK).await;
    let (card, signed) = tokio::join!(get(site.card_url()), get(site.signed_card_url()));
    Ok(site.verify_card(&card?, &signed?, seconds())?)
}

/// GETs `url`, or POSTs `body` to it.
pub async fn fetch(
    outbound: &Outbound,
    url: &Url,
    body: Option<&Value>,
    timeout: Duration,
) -> Result<Vec<u8>> {
    let explain = |error: webnav_outbound::Error| anyhow!("{error}");
    let exchange = async {
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let mut request = outbound.request(method, url).map_err(explain)?.timeout(timeout);
        if let Some(body) = body {
            request = request.header(header::CONTENT_TYPE, "application/json").body(body.to_string());
        }
        let response = request.send().await.map_err(|error| explain(error.into()))?;
        let status = response.status();
        ensure!(!status.is_redirection(), "it redirects, and a visitor follows no redirect");
        ensure!(status.is_success(), "it answers HTTP {status}");
        let bytes = webnav_outbound::read_up_to(response, MAX_BODY_BYTES + 1).await.map_err(explain)?;
        ensure!(bytes.len() <= MAX_BODY_BYTES, "its answer is over 1 MiB");
        Ok(bytes)
    };
    exchange.await.with_context(|| format!("cannot use {url}"))
}
