//! Mails a shopper the replies that they have not seen, with a link back to the thread.

use anyhow::Result;
use webnav_cards::strings::Lang;

use super::Notifier;
use crate::db::sql;
use crate::inbox::threads::{self, Thread};
use crate::inbox::{messages, requests};
use crate::outbox::mail::{Mail, Mailer};
use crate::outbox::{Attempt, Batch, Kind};
use crate::site::Site;

impl Notifier {
    /// The mail holds only what the staff wrote. Anyone can leave anyone's address, so a visitor's own words
    /// must never be sent to it.
    pub(super) async fn mail_replies(&self, mailer: &Mailer, site: &Site, batch: &Batch) -> Result<Attempt> {
        let id = &batch.items[0].conversation_id;
        let email = requests::latest_email(&self.db, id).await?;
        let Some(thread) = threads::find(&self.db, id).await? else { return Ok(Attempt::Needless) };
        // The mail about the last reply carries the earlier ones too.
        let last = messages::mail_about(Kind::Reply, id, thread.replied);
        let has_last = batch.items.iter().any(|item| item.subject == last.subject);
        if email.is_empty() || !thread.has_unseen_reply() || !has_last {
            return Ok(Attempt::Needless);
        }
        let lang = self.db.row::<(String,)>(sql!("SELECT lang FROM conversations WHERE id = $1", id)).await?;
        let strings = site.strings(Lang::negotiate(&lang.unwrap_or_default().0));
        let fill = |key| strings.fill(key, &[("shop", site.name())]);
        let mut body = String::new();
        for reply in messages::all(&self.db, id).await? {
            if reply.is_from_staff && reply.revision > thread.seen {
                let author =
                    if reply.author.is_empty() { strings.get("widget.person") } else { &reply.author };
                body += &format!("{author}:\n{}\n\n", reply.text);
            }
        }
        let link = format!("{}/thread/{}", self.public_url, self.thread_token(id, &email));
        body += &format!("{}\n{link}\n\n-- \n{}\n", fill("inbox.mail_link"), fill("inbox.mail_reason"));
        let mail = Mail {
            sender_name: site.name().to_owned(),
            to: vec![email],
            reply_to: site.settings.contact_email.clone(),
            subject: fill("inbox.mail_subject"),
            body,
        };
        Ok(mailer.send(mail).await.into())
    }

    /// It names the address, so the links that went to a mistyped one stop working once that is corrected.
    fn thread_token(&self, conversation_id: &str, email: &str) -> String {
        format!("{conversation_id}.{}", self.keys.hash("thread link", &[conversation_id, email]))
    }

    /// The thread that a mail's link leads to.
    pub async fn linked_thread(&self, token: &str) -> Result<Option<Thread>> {
        let id = token.split('.').next().unwrap_or_default();
        let expected = self.thread_token(id, &requests::latest_email(&self.db, id).await?);
        // Hashes are compared, so that the time taken says nothing about the token.
        if self.keys.hash("compare", &[token]) != self.keys.hash("compare", &[&expected]) {
            return Ok(None);
        }
        threads::find(&self.db, id).await
    }
}
