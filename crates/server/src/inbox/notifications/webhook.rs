//! Announces requests to the merchant's own system.

use anyhow::{Result, anyhow};
use http::Method;
use serde_json::json;

use super::Notifier;
use crate::conversation::{Channel, Conversation};
use crate::inbox::requests::{self, Request, RequestSource};
use crate::inbox::{Details, filing};
use crate::outbox::{Attempt, webhook};
use crate::site::{Site, origin};

impl Notifier {
    /// Checks the address when it is saved, so that the guard does not refuse every delivery later.
    pub fn check_webhook(&self, typed: &str) -> Result<()> {
        if !typed.is_empty() {
            let request = self.outbound.request(Method::POST, &origin::address(typed)?);
            request.map(drop).map_err(|error| anyhow!(error.explained()))?;
        }
        Ok(())
    }

    /// Sends a made-up request, once. The error is a sentence for the merchant.
    pub async fn test_webhook(&self, site: &Site) -> Result<(), String> {
        let (name, email) = ("Test".to_owned(), "test@example.com".to_owned());
        let details =
            Details { name, email, phone: String::new(), message: "A test from the dashboard.".to_owned() };
        let nowhere = Conversation::new(String::new(), &site.id, Channel::Lead);
        let request = filing::new(&nowhere, RequestSource::Form, details, "");
        self.post("request.test", site, &request).await
    }

    pub(super) async fn announce(&self, site: &Site, request_id: &str) -> Result<Attempt> {
        Ok(match requests::find(&self.db, request_id).await? {
            Some(request) if !site.settings.webhook_url.is_empty() => {
                self.post("request.created", site, &request).await.into()
            }
            _ => Attempt::Needless,
        })
    }

    async fn post(&self, kind: &str, site: &Site, request: &Request) -> Result<(), String> {
        let Details { name, email, phone, message } = &request.details;
        let payload = json!({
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
                "url": self.inbox_url(site, &request.conversation_id).trim_end_matches('/'),
            },
        });
        webhook::post(
            &self.outbound,
            &site.settings.webhook_url,
            &site.secrets.webhook,
            &request.id,
            &payload,
        )
        .await
    }
}
