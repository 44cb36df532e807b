//! Files a request in the inbox, with its webhook, in one transaction.

use std::sync::Arc;

use anyhow::{Result, ensure};
use webnav_protocol::MAX_MESSAGE_CHARS;

use super::{Details, asking};
use crate::app::App;
use crate::clock::{self, DAY};
use crate::conversation::Turn;
use crate::keys::random_id;
use crate::site::Site;
use crate::store::conversations::{Channel, Conversation};
use crate::store::inbox::{self, Request, Source, ThreadState};
use crate::store::{Statement, deliveries};

const MAX_IN_CONVERSATION: usize = 20;
/// For each source, so that a flood of leads does not silence the form.
const MAX_PER_DAY: i64 = 2000;

pub enum Filed {
    Yes,
    /// Names the limit.
    TooMany(String),
}

pub(super) fn new(conversation: &Conversation, source: Source, details: Details, page: &str) -> Request {
    let (conversation_id, site_id) = (conversation.id.clone(), conversation.site_id.clone());
    Request {
        id: random_id(),
        conversation_id,
        site_id,
        source,
        details,
        page: page.to_owned(),
        at: clock::now(),
    }
}

/// The limit that has no room for `request`, if any.
pub(super) async fn limit_reached(app: &App, request: &Request) -> Result<Option<String>> {
    let Request { site_id, source, .. } = request;
    Ok(if app.store.requests_in(&request.conversation_id).await?.len() >= MAX_IN_CONVERSATION {
        Some(format!("a conversation may hold {MAX_IN_CONVERSATION} requests"))
    } else if app.store.count_requests(site_id, *source, request.at - DAY).await? >= MAX_PER_DAY {
        tracing::warn!(
            site = site_id,
            source = source.name(),
            "the inbox has had its {MAX_PER_DAY} requests for a day"
        );
        Some(format!("a site takes {MAX_PER_DAY} of these in 24 hours"))
    } else {
        None
    })
}

pub(super) fn statements(site: &Site, request: &Request) -> Vec<Statement> {
    let thread = inbox::raise(&request.conversation_id, &site.id, ThreadState::Unread, request.at);
    let delivery = (!site.settings.webhook_url.is_empty()).then(|| deliveries::queue(request));
    [thread, request.insert()].into_iter().chain(delivery).collect()
}

/// Marks an agent's thread unread with the turn's next save, and files a request if the matter `is_new`.
pub async fn file_from_agent(turn: &mut Turn, did: &str, text: &str, is_new: bool) -> Result<()> {
    let message = text.chars().take(MAX_MESSAGE_CHARS).collect();
    let details = Details { name: did.to_owned(), message, ..Details::default() };
    let request = new(&turn.conversation, Source::Agent, details, "");
    if is_new && limit_reached(&turn.app, &request).await?.is_none() {
        statements(&turn.site, &request).into_iter().for_each(|statement| turn.also(statement));
    } else {
        turn.also(inbox::raise(&request.conversation_id, &request.site_id, ThreadState::Unread, request.at));
    }
    Ok(())
}

/// A lead without a conversation gets one of its own, so that deletion and retention treat all alike.
pub async fn file_lead(
    app: &App,
    site: &Arc<Site>,
    conversation: Option<Conversation>,
    details: Details,
    page: &str,
) -> Result<Filed> {
    let is_stored = conversation.is_some();
    let conversation =
        conversation.unwrap_or_else(|| Conversation::new(random_id(), &site.id, Channel::Lead));
    let request = new(&conversation, Source::Lead, details, page);
    if let Some(limit) = limit_reached(app, &request).await? {
        return Ok(Filed::TooMany(limit));
    }
    let mut changes = statements(site, &request);
    let is_filed = if is_stored {
        changes.insert(0, inbox::keep(&conversation, request.at));
        app.store.write(changes).await?
    } else {
        let mut turn = Turn::outside(app, site, conversation);
        turn.add_card(asking::receipt(&request.details, turn.strings()));
        changes.into_iter().for_each(|change| turn.also(change));
        turn.commit().await?
    };
    ensure!(is_filed, "a lead's conversation was deleted as it arrived");
    Ok(Filed::Yes)
}
