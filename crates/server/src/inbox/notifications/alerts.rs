//! Mails the merchant about whatever needs a person.

use std::collections::HashSet;

use anyhow::Result;

use super::Notifier;
use crate::base::clock::{self, HOUR, MINUTE, Millis};
use crate::db::sql;
use crate::inbox::requests::{self, Request, RequestSource};
use crate::inbox::threads::{self, ThreadState};
use crate::outbox::mail::{Mail, Mailer};
use crate::outbox::queue::Item;
use crate::outbox::{Attempt, Batch, Kind};
use crate::site::Site;

/// A site gets this many mails in a window. Whatever comes after them waits, and goes out as one digest.
const MAILS_PER_WINDOW: usize = 5;
const WINDOW: Millis = 15 * MINUTE;
const MAX_IN_DIGEST: usize = 20;
/// How far back unknown outcomes are looked for, which covers a server that was down.
const LOOK_BACK: Millis = 24 * HOUR;

struct Alert {
    /// Holds nothing that a visitor wrote, since it becomes the subject.
    title: String,
    body: String,
}

impl Notifier {
    /// The error is a sentence for the merchant.
    pub async fn test_mail(&self, site: &Site) -> Result<(), String> {
        let mailer = self.mailer.as_ref().ok_or("Set WEBNAV_SMTP_URL and WEBNAV_MAIL_FROM on the server.")?;
        if site.settings.notify_emails.is_empty() {
            return Err("Enter an address first.".to_owned());
        }
        let body = "Mail about new requests will arrive like this.".to_owned();
        mailer
            .send(self.to_merchant(site, Alert { title: "A test from the dashboard".to_owned(), body }))
            .await
    }

    /// Several paths end a write as unknown, and all of them note it in the call log, so that is where to look.
    pub async fn queue_unknown_writes(&self) -> Result<()> {
        if !self.sends_mail() {
            return Ok(());
        }
        let writes = self.db.rows::<(String, String, String)>(sql!(
            "SELECT id, site_id, conversation_id FROM calls WHERE outcome = 'unknown' AND at > $1 AND conversation_id <> ''
             AND NOT EXISTS (SELECT 1 FROM outbox WHERE kind = 'unknown_write' AND subject = calls.id)",
            clock::now() - LOOK_BACK
        ));
        for (id, site_id, conversation_id) in writes.await? {
            if self.sites.get(&site_id).await?.is_some_and(|site| !site.settings.notify_emails.is_empty()) {
                self.db
                    .write(vec![Item::new(Kind::UnknownWrite, &id, &conversation_id).queue(&site_id, 0)])
                    .await?;
            }
        }
        Ok(())
    }

    pub(super) async fn alert(&self, mailer: &Mailer, site: &Site, batch: &Batch) -> Result<Attempt> {
        let recent = batch.others_since(&self.db, clock::now() - WINDOW).await?;
        if recent.len() >= MAILS_PER_WINDOW {
            return Ok(Attempt::Postponed(recent[0] + WINDOW));
        }
        // Money comes first, since a digest lists only so many.
        let mut items: Vec<_> = batch.items.iter().collect();
        items.sort_by_key(|item| item.kind != Kind::UnknownWrite);
        // Two answers in one thread make one alert, which quotes the later.
        let mut answered = HashSet::new();
        items.retain(|item| item.kind != Kind::Answer || answered.insert(&item.conversation_id));
        let mut alerts = Vec::new();
        for item in items {
            alerts.extend(self.describe(site, item).await?);
        }
        if alerts.is_empty() || site.settings.notify_emails.is_empty() {
            return Ok(Attempt::Needless);
        }
        let alert = if alerts.len() == 1 { alerts.remove(0) } else { self.digest(site, &alerts) };
        Ok(mailer.send(self.to_merchant(site, alert)).await.into())
    }

    /// None if the matter has been dealt with meanwhile.
    async fn describe(&self, site: &Site, item: &Item) -> Result<Option<Alert>> {
        let thread_url = self.inbox_url(site, &item.conversation_id);
        Ok(match item.kind {
            Kind::Request => {
                requests::find(&self.db, &item.subject).await?.map(|it| about_request(&it, &thread_url))
            }
            Kind::Answer => match threads::find(&self.db, &item.conversation_id).await? {
                Some(thread) if thread.state == ThreadState::Unread => Some(Alert {
                    title: "An answer is waiting".to_owned(),
                    body: format!("{}\n{thread_url}", quoted(&thread.preview)),
                }),
                _ => None,
            },
            Kind::UnknownWrite => {
                let tool =
                    sql!("SELECT tool FROM calls WHERE id = $1 AND outcome = 'unknown'", &item.subject);
                self.db.row::<(String,)>(tool).await?.map(|(tool,)| Alert {
                    title: "A write's outcome is unknown".to_owned(),
                    body: format!(
                        "A shopper confirmed {tool}, and your shop gave no clear answer. It may have run: check your own records.\n\n\
                         {}/admin/sites/{}/calls?conversation={}",
                        self.public_url, site.id, item.conversation_id
                    ),
                })
            }
            Kind::Webhook | Kind::Reply => None,
        })
    }

    fn digest(&self, site: &Site, alerts: &[Alert]) -> Alert {
        let mut parts: Vec<_> = alerts
            .iter()
            .take(MAX_IN_DIGEST)
            .map(|Alert { title, body }| format!("{title}\n\n{body}"))
            .collect();
        if alerts.len() > MAX_IN_DIGEST {
            let inbox = self.inbox_url(site, "");
            parts.push(format!(
                "And {} more:\n{}",
                alerts.len() - MAX_IN_DIGEST,
                inbox.trim_end_matches('/')
            ));
        }
        Alert { title: format!("{} things need you", alerts.len()), body: parts.join("\n\n----------\n\n") }
    }

    fn to_merchant(&self, site: &Site, alert: Alert) -> Mail {
        Mail {
            sender_name: "Webnav".to_owned(),
            to: site.settings.notify_emails.clone(),
            reply_to: String::new(),
            subject: format!("[{}] {}", site.name(), alert.title),
            body: format!(
                "{}\n\n-- \nAn owner chooses who gets this mail, under Inbox > Settings.\n",
                alert.body
            ),
        }
    }
}

fn about_request(request: &Request, thread_url: &str) -> Alert {
    let title = match request.source {
        RequestSource::Form => "A shopper asks for a person",
        RequestSource::Lead => "A new lead",
        RequestSource::Agent => "An agent has written",
    };
    let details = &request.details;
    let given = [&details.name, &details.email, &details.phone, &details.message];
    let written: String = given.into_iter().map(|text| quoted(text)).collect();
    Alert { title: title.to_owned(), body: format!("{written}\n{thread_url}") }
}

/// Marks every line as the visitor's, so that none can pass for the server's own words.
fn quoted(text: &str) -> String {
    let is_break =
        |letter: char| letter.is_control() && letter != '\t' || "\u{2028}\u{2029}".contains(letter);
    text.split_terminator(is_break).map(|line| format!("> {line}\n")).collect()
}
