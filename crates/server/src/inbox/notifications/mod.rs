//! Composes what the outbox sends.

mod alerts;
mod replies;
mod webhook;

use anyhow::Result;
use webnav_outbound::Outbound;

use crate::base::Keys;
use crate::db::Db;
use crate::outbox::mail::Mailer;
use crate::outbox::{self, Attempt, Batch, Kind};
use crate::site::{Site, Sites};

#[derive(Clone)]
pub struct Notifier {
    pub db: Db,
    pub keys: Keys,
    pub sites: Sites,
    pub outbound: Outbound,
    pub mailer: Option<Mailer>,
    /// Where links lead.
    pub public_url: String,
}

impl Notifier {
    pub fn sends_mail(&self) -> bool {
        self.mailer.is_some()
    }

    pub async fn keep_delivering(&self) {
        outbox::keep_delivering(&self.db, |batch| self.clone().send(batch)).await;
    }

    async fn send(self, batch: Batch) -> Result<Attempt> {
        let Some(site) = self.sites.get(&batch.site_id).await? else { return Ok(Attempt::Needless) };
        match (batch.kind(), &self.mailer) {
            (Kind::Webhook, _) => self.announce(&site, &batch.items[0].subject).await,
            (_, None) => Ok(Attempt::Needless),
            (Kind::Reply, Some(mailer)) => self.mail_replies(mailer, &site, &batch).await,
            (Kind::Request | Kind::Answer | Kind::UnknownWrite, Some(mailer)) => {
                self.alert(mailer, &site, &batch).await
            }
        }
    }

    fn inbox_url(&self, site: &Site, conversation_id: &str) -> String {
        format!("{}/admin/sites/{}/inbox/{conversation_id}", self.public_url, site.id)
    }
}
