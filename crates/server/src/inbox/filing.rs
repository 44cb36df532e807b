//! Files a request in the inbox, with its webhook, in one transaction.

use std::sync::Arc;

use anyhow::{Result, ensure};
use webnav_protocol::MAX_MESSAGE_CHARS;

use super::requests::{self, Request, RequestSource};
use super::threads;
use super::{Details, contact_form};
use crate::base::clock::{self, DAY};
use crate::base::random_id;
use crate::conversation::{Channel, Conversation, Conversations, Draft};
use crate::db::{Db, Statement};
use crate::outbox::Kind;
use crate::outbox::queue::Item;
use crate::site::Site;

const MAX_IN_CONVERSATION: usize = 20;
/// Each source is counted separately, so that a flood of leads does not block the contact form.
const MAX_PER_DAY: i64 = 2000;

pub enum Filed {
    Yes,
    /// The string names the limit that was reached.
    TooMany(String),
}

pub(super) fn new(
    conversation: &Conversation,
    source: RequestSource,
    details: Details,
    page: &str,
) -> Request {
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

/// Describes the limit that `request` would exceed, if there is one.
pub(super) async fn limit_reached(db: &Db, request: &Request) -> Result<Option<String>> {
    let Request { site_id, source, .. } = request;
    Ok(if requests::in_conversation(db, &request.conversation_id).await?.len() >= MAX_IN_CONVERSATION {
        Some(format!("a conversation may hold {MAX_IN_CONVERSATION} requests"))
    } else if requests::count(db, site_id, *source, request.at - DAY).await? >= MAX_PER_DAY {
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
    let Request { id, conversation_id, details, .. } = request;
    let mut statements = vec![threads::hear(conversation_id, &site.id, &details.message), request.insert()];
    let queue = |kind| Item::new(kind, id, conversation_id).queue(&site.id, 0);
    if !site.settings.webhook_url.is_empty() {
        statements.push(queue(Kind::Webhook));
    }
    if !site.settings.notify_emails.is_empty() {
        statements.push(queue(Kind::Request));
    }
    statements
}

/// Marks an agent's thread as unread when the turn is next saved. If `is_new`, it also files a request.
pub async fn file_from_agent(draft: &mut Draft, did: &str, text: &str, is_new: bool) -> Result<()> {
    let message = text.chars().take(MAX_MESSAGE_CHARS).collect();
    let details = Details { name: did.to_owned(), message, ..Details::default() };
    let request = new(draft.conversation(), RequestSource::Agent, details, "");
    if is_new && limit_reached(draft.db(), &request).await?.is_none() {
        statements(&draft.site, &request).into_iter().for_each(|statement| draft.queue_write(statement));
    } else {
        draft.queue_write(threads::hear(&request.conversation_id, &request.site_id, text));
    }
    Ok(())
}

/// A lead without a conversation gets one of its own, so that deletion and retention treat all alike.
pub async fn file_lead(
    db: &Db,
    conversations: &Conversations,
    site: &Arc<Site>,
    conversation: Option<Conversation>,
    details: Details,
    page: &str,
) -> Result<Filed> {
    let is_stored = conversation.is_some();
    let conversation =
        conversation.unwrap_or_else(|| Conversation::new(random_id(), &site.id, Channel::Lead));
    let request = new(&conversation, RequestSource::Lead, details, page);
    if let Some(limit) = limit_reached(db, &request).await? {
        return Ok(Filed::TooMany(limit));
    }
    let mut changes = statements(site, &request);
    let is_filed = if is_stored {
        changes.insert(0, requests::keep(&conversation, request.at));
        db.write(changes).await?
    } else {
        let mut draft = conversations.draft(site, conversation);
        draft.add_card(contact_form::receipt(&request.details, draft.strings()));
        changes.into_iter().for_each(|change| draft.queue_write(change));
        draft.commit().await?
    };
    ensure!(is_filed, "a lead's conversation was deleted as it arrived");
    Ok(Filed::Yes)
}
