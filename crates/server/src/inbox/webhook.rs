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
use webnav_outbound::Outbound;

use super::deliveries::{self, DeliveryState};
use super::requests::{self, Request, RequestSource};
use super::{Details, filing};
use crate::base::clock::{self, HOUR, MINUTE, Millis, SECOND};
use crate::base::random_bytes;
use crate::conversation::{Channel, Conversation};
use crate::db::Db;
use crate::site::{Site, Sites, origin};

const LOOK_EVERY: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(15);
/// If the Webnav server that began an attempt records no outcome for this long, any server may try again.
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

#[derive(Clone)]
pub struct Webhooks {
    pub db: Db,
    pub sites: Sites,
    pub outbound: Outbound,
    /// Where the links to the dashboard lead.
    pub public_url: String,
}

impl Webhooks {
    /// Checks the address when it is saved, so that the guard does not refuse every delivery later.
    pub fn check_address(&self, typed: &str) -> Result<()> {
        if !typed.is_empty() {
            let request = self.outbound.request(Method::POST, &origin::address(typed)?);
            request.map(drop).map_err(|error| anyhow!(error.explained()))?;
        }
        Ok(())
    }

    /// Sends a made-up request, once. The error is a sentence for the merchant.
    pub async fn send_test(&self, site: &Site) -> Result<(), String> {
        let (name, email) = ("Test".to_owned(), "test@example.com".to_owned());
        let details =
            Details { name, email, phone: String::new(), message: "A test from the dashboard.".to_owned() };
        let nowhere = Conversation::new(String::new(), &site.id, Channel::Lead);
        let request = filing::new(&nowhere, RequestSource::Form, details, "");
        self.send(site, &request.id, &self.payload("request.test", site, &request)).await
    }

    /// Delivers the webhooks that are due, for as long as the server runs.
    pub async fn keep_delivering(&self) {
        let mut sending = JoinSet::new();
        loop {
            if let Err(error) = self.send_due(&mut sending).await {
                tracing::error!("cannot check the webhook's queue: {error:#}");
            }
            tokio::select! {
                () = tokio::time::sleep(LOOK_EVERY) => {}
                Some(_) = sending.join_next() => {}
            }
        }
    }

    async fn send_due(&self, sending: &mut JoinSet<()>) -> Result<()> {
        while sending.try_join_next().is_some() {}
        let room = (MAX_AT_ONCE - sending.len()).try_into()?;
        for (request_id, earlier) in deliveries::due(&self.db, clock::now(), room).await? {
            if deliveries::claim(&self.db, &request_id, earlier + 1, clock::now() + LEASE).await? {
                let webhooks = self.clone();
                sending.spawn(async move {
                    if let Err(error) = webhooks.attempt(&request_id, earlier + 1).await {
                        tracing::error!("cannot deliver a webhook: {error:#}");
                    }
                });
            }
        }
        Ok(())
    }

    async fn attempt(&self, request_id: &str, number: i64) -> Result<()> {
        let Some(request) = requests::find(&self.db, request_id).await? else { return Ok(()) };
        let Some(site) = self.sites.get(&request.site_id).await? else { return Ok(()) };
        let payload = self.payload("request.created", &site, &request);
        let Err(cause) = self.send(&site, request_id, &payload).await else {
            return deliveries::end_attempt(&self.db, request_id, number, DeliveryState::Delivered, 0, "")
                .await;
        };
        tracing::warn!(site = site.id, attempt = number, cause, "a webhook was not delivered");
        let wait = if site.settings.webhook_url.is_empty() {
            None
        } else {
            BACKOFF.get(usize::try_from(number)? - 1)
        };
        let (state, due_at) = wait.map_or((DeliveryState::Failed, 0), |wait| {
            // We add up to an eighth, so that deliveries that failed together are not retried together.
            let jitter = wait * Millis::from(random_bytes::<1>()[0]) / 2048;
            (DeliveryState::Pending, clock::now() + wait + jitter)
        });
        deliveries::end_attempt(&self.db, request_id, number, state, due_at, &cause).await
    }

    fn payload(&self, kind: &str, site: &Site, request: &Request) -> Value {
        let Details { name, email, phone, message } = &request.details;
        let url = format!("{}/admin/sites/{}/inbox/{}", self.public_url, site.id, request.conversation_id);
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
    async fn send(&self, site: &Site, id: &str, payload: &Value) -> Result<(), String> {
        let url = Url::parse(&site.settings.webhook_url).map_err(|_| "The webhook has no address.")?;
        let (id, timestamp, body) = (format!("msg_{id}"), clock::now() / SECOND, payload.to_string());
        let request = (self.outbound.request(Method::POST, &url).map_err(|error| error.explained())?)
            .timeout(TIMEOUT)
            .header(header::CONTENT_TYPE, "application/json")
            .header("webhook-signature", signature(&site.secrets.webhook, &id, timestamp, &body))
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp)
            .body(body);
        match request.send().await.map_err(|error| webnav_outbound::Error::from(error).explained())?.status()
        {
            status if status.is_success() => Ok(()),
            status if status.is_redirection() => Err(format!(
                "The server answered HTTP {status}. Redirects are not followed: enter the final address."
            )),
            status => Err(format!("The server answered HTTP {status}.")),
        }
    }
}

fn signature(key: &[u8], id: &str, timestamp: i64, body: &str) -> String {
    let mut mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.update(format!("{id}.{timestamp}.{body}").as_bytes());
    format!("v1,{}", STANDARD.encode(mac.finalize().into_bytes()))
}
