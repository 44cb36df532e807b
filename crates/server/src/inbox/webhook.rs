//! Announces requests to the merchant's own system, signed by the Standard Webhooks scheme.

use std::time::Duration;

use anyhow::{Result, anyhow};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use http::{Method, header};
use serde_json::{Value, json};
use sha2::Sha256;
use tokio::task::JoinSet;
use url::Url;

use super::{Details, request};
use crate::app::App;
use crate::clock::{self, HOUR, MINUTE, Millis, SECOND};
use crate::keys::random_bytes;
use crate::site::{Site, origin};
use crate::store::conversations::{Channel, Conversation};
use crate::store::deliveries::DeliveryState;
use crate::store::inbox::{Request, Source};

const TIMEOUT: Duration = Duration::from_secs(15);
/// An attempt whose server says nothing for this long is made again by another.
const LEASE: Millis = 30 * SECOND;
const MAX_AT_ONCE: usize = 32;
/// The waits after each failed attempt: about three days in all.
const BACKOFF: [Millis; 10] = [
    5 * SECOND,
    MINUTE,
    5 * MINUTE,
    30 * MINUTE,
    2 * HOUR,
    5 * HOUR,
    10 * HOUR,
    14 * HOUR,
    20 * HOUR,
    24 * HOUR,
];

/// The signing key, spelled as Standard Webhooks libraries take it.
pub fn secret(site: &Site) -> String {
    format!("whsec_{}", STANDARD.encode(site.secrets.webhook))
}

/// Refuses now what the guard would refuse at every delivery.
pub fn check_address(app: &App, typed: &str) -> Result<()> {
    if !typed.is_empty() {
        let request = app.outbound.request(Method::POST, &origin::address(typed)?);
        request.map(drop).map_err(|error| anyhow!(error.explained()))?;
    }
    Ok(())
}

/// Sends a made-up request, once. The error is a sentence for the merchant.
pub async fn send_test(app: &App, site: &Site) -> Result<(), String> {
    let (name, email) = ("Test".to_owned(), "test@example.com".to_owned());
    let details =
        Details { name, email, phone: String::new(), message: "A test from the dashboard.".to_owned() };
    let nowhere = Conversation::new(String::new(), &site.id, Channel::Lead);
    let request = request::new(&nowhere, Source::Form, details, "");
    send(app, site, &request.id, &payload("request.test", app, site, &request)).await
}

pub(super) async fn send_due(app: &App, sending: &mut JoinSet<()>) -> Result<()> {
    while sending.try_join_next().is_some() {}
    let room = (MAX_AT_ONCE - sending.len()).try_into()?;
    for (request_id, earlier) in app.store.due_deliveries(clock::now(), room).await? {
        if app.store.claim_delivery(&request_id, earlier + 1, clock::now() + LEASE).await? {
            let app = app.clone();
            sending.spawn(async move {
                if let Err(error) = attempt(&app, &request_id, earlier + 1).await {
                    tracing::error!("cannot deliver a webhook: {error:#}");
                }
            });
        }
    }
    Ok(())
}

async fn attempt(app: &App, request_id: &str, number: i64) -> Result<()> {
    let Some(request) = app.store.request(request_id).await? else { return Ok(()) };
    let Some(site) = app.site(&request.site_id).await? else { return Ok(()) };
    let payload = payload("request.created", app, &site, &request);
    let Err(cause) = send(app, &site, request_id, &payload).await else {
        return app.store.end_attempt(request_id, number, DeliveryState::Delivered, 0, "").await;
    };
    tracing::warn!(site = site.id, attempt = number, cause, "a webhook was not delivered");
    let wait = BACKOFF.get(usize::try_from(number)? - 1).filter(|_| !site.settings.webhook_url.is_empty());
    let (state, due_at) = wait.map_or((DeliveryState::Failed, 0), |wait| {
        // Up to an eighth more, so that what failed together does not return together.
        let jitter = wait * Millis::from(random_bytes::<1>()[0]) / 2048;
        (DeliveryState::Pending, clock::now() + wait + jitter)
    });
    app.store.end_attempt(request_id, number, state, due_at, &cause).await
}

fn payload(kind: &str, app: &App, site: &Site, request: &Request) -> Value {
    let Details { name, email, phone, message } = &request.details;
    let url =
        format!("{}/admin/sites/{}/inbox/{}", app.config.public_url(), site.id, request.conversation_id);
    json!({
        "type": kind,
        "timestamp": jiff::Timestamp::from_millisecond(request.at).unwrap_or_default().to_string(),
        "data": {
            "id": request.id,
            "site": site.origins[0],
            "source": request.source.name(),
            "name": name,
            "email": email,
            "phone": phone,
            "message": message,
            "page": request.page,
            "url": url.trim_end_matches('/'),
        },
    })
}

/// The error is a sentence for the merchant. Only the reply's status is read, never its body.
async fn send(app: &App, site: &Site, id: &str, payload: &Value) -> Result<(), String> {
    let url = Url::parse(&site.settings.webhook_url).map_err(|_| "The webhook has no address.")?;
    let (id, timestamp, body) = (format!("msg_{id}"), clock::now() / SECOND, payload.to_string());
    let request = (app.outbound.request(Method::POST, &url).map_err(|error| error.explained())?)
        .timeout(TIMEOUT)
        .header(header::CONTENT_TYPE, "application/json")
        .header("webhook-signature", signature(&site.secrets.webhook, &id, timestamp, &body))
        .header("webhook-id", id)
        .header("webhook-timestamp", timestamp)
        .body(body);
    match request.send().await.map_err(|error| webnav_mcp::Error::from(error).explained())?.status() {
        status if status.is_success() => Ok(()),
        status if status.is_redirection() => Err(format!(
            "The server answered HTTP {status}. Redirects are not followed: enter the final address."
        )),
        status => Err(format!("The server answered HTTP {status}.")),
    }
}

fn signature(key: &[u8], id: &str, timestamp: i64, body: &str) -> String {
    let mut mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.update(format!("{id}.{timestamp}.{body}").as_bytes());
    format!("v1,{}", STANDARD.encode(mac.finalize().into_bytes()))
}
