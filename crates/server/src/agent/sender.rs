//! The sender of a verified message, and its one conversation with the site.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep};
use webnav_muretai::{Answer, Knock};
use webnav_protocol::Entry;

use super::correspondents::{self, Correspondent};
use super::seconds;
use crate::app::App;
use crate::base::random_bytes;
use crate::conversation::{Channel, Conversation, entries};
use crate::site::Site;

pub(super) const BUSY: &str =
    "Your earlier message is still being answered, so this one was not read. Send it again.";
const POLL: Duration = Duration::from_millis(100);

pub(super) struct Sender {
    pub app: App,
    pub site: Arc<Site>,
    pub knock: Knock,
    pub did: String,
    pub conversation_id: String,
    give_up_at: Instant,
}

pub fn conversation_id(app: &App, site: &Site, did: &str) -> String {
    app.keys.hash("agent conversation", &[&site.id, did])
}

impl Sender {
    pub fn new(app: App, site: Arc<Site>, knock: Knock) -> Self {
        let did = knock.message.from.to_string();
        let conversation_id = conversation_id(&app, &site, &did);
        let give_up_at = Instant::now() + app.config.shop_timeouts.write();
        Self { app, site, knock, did, conversation_id, give_up_at }
    }

    pub fn text(&self) -> &str {
        self.knock.message.text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}')
    }

    pub fn answer(&self, text: &str) -> Answer {
        self.knock.answer(&self.site.identity(), text, seconds(), random_bytes())
    }

    /// Waits until no turn is running and returns the conversation, or `None` if that takes too long.
    pub async fn when_idle(&self) -> Result<Option<(Conversation, Correspondent)>> {
        let (db, site_id, id) = (&self.app.db, &self.site.id, &self.conversation_id);
        while Instant::now() < self.give_up_at {
            let Some(conversation) = self.app.conversations.find(site_id, id).await? else {
                let first = Correspondent { did: self.did.clone(), ..Correspondent::default() };
                return Ok(Some((Conversation::new(id.clone(), site_id, Channel::Agent), first)));
            };
            if !conversation.is_busy()
                && let Some(correspondent) = correspondents::find(db, id).await?
            {
                return Ok(Some((conversation, correspondent)));
            }
            sleep(POLL).await;
        }
        Ok(None)
    }

    /// The entries that were added or changed since the last answer, in order.
    pub async fn undelivered(&self, correspondent: &Correspondent) -> Result<Vec<Entry>> {
        let mut entries =
            entries::after(&self.app.db, &self.conversation_id, correspondent.delivered).await?;
        entries.sort_by_key(|entry| entry.id);
        Ok(entries)
    }
}
