//! Draws a thread. The page reads this again every few seconds, and matches its parts by their ids.

use anyhow::Result;
use maud::{Markup, html};

use super::{badges, sender};
use crate::admin::agents::visitors::decision_panel;
use crate::admin::page::SitePage;
use crate::admin::parts::{panel, time};
use crate::admin::transcript::transcript;
use crate::agent::correspondents::{self, Standing};
use crate::base::clock::MINUTE;
use crate::base::random_id;
use crate::conversation::{Channel, Conversation, Person, entries};
use crate::inbox::requests::{self, Request, RequestSource};
use crate::inbox::takeover::WAIT_FOR_REPLY;
use crate::inbox::threads::{self, Thread, ThreadState};
use crate::inbox::{messages, viewers};
use crate::outbox::Kind;
use crate::outbox::queue::{self, DeliveryState};
use crate::site::contact::{mailto, tel};

/// The view holds only the latest changes.
const REVISIONS_SHOWN: u32 = 400;

pub(super) struct ThreadView<'a> {
    page: &'a SitePage,
    pub conversation: Conversation,
    /// None until the conversation is in the inbox.
    thread: Option<Thread>,
    requests: Vec<Request>,
    /// Where an unseen reply is mailed; empty for nowhere.
    email: String,
    is_blocked: bool,
}

pub(super) fn url(page: &SitePage, conversation: &Conversation) -> String {
    page.url(&format!("/inbox/{}", conversation.id))
}

impl<'a> ThreadView<'a> {
    pub async fn read(page: &'a SitePage, conversation: Conversation) -> Result<Self> {
        let (db, id) = (&page.app.db, &conversation.id);
        let standing = match correspondents::find(db, id).await? {
            Some(agent) => correspondents::standing(db, &page.site.id, &agent.did).await?,
            None => None,
        };
        Ok(Self {
            thread: threads::find(db, id).await?,
            requests: requests::in_conversation(db, id).await?,
            email: requests::latest_email(db, id).await?,
            is_blocked: standing == Some(Standing::Blocked),
            page,
            conversation,
        })
    }

    pub fn title(&self) -> &str {
        match self.requests.first() {
            _ if self.conversation.channel == Channel::Agent => "An agent",
            Some(request) => sender(&request.details),
            None => "A shopper",
        }
    }

    /// Why a reply would reach nobody, if it would.
    pub fn dead_end(&self) -> Option<String> {
        let has_chat = match self.conversation.channel {
            Channel::Agent => {
                return self.is_blocked.then(|| "This agent is blocked, so it gets no reply.".to_owned());
            }
            Channel::Widget | Channel::Preview => self.conversation.memory.staff.person != Person::Left,
            Channel::Lead => false,
        };
        match self.why_no_mail() {
            Some(cause) if !has_chat => Some(format!("Nobody is in a chat here to read a reply. {cause}")),
            _ => None,
        }
    }

    fn why_no_mail(&self) -> Option<&'static str> {
        if self.email.is_empty() {
            Some("No mail goes out, because the shopper has left no address.")
        } else if !self.page.app.notifier.sends_mail() {
            Some("No mail goes out, because this server has no WEBNAV_SMTP_URL.")
        } else {
            None
        }
    }

    /// `unsent` is a reply that was refused.
    pub async fn draw(&self, unsent: &str) -> Result<Markup> {
        let Self { page, conversation, .. } = self;
        let others = viewers::meet(&page.app.db, &conversation.id, page.account()).await?;
        let after = conversation.revision.saturating_sub(REVISIONS_SHOWN);
        let entries = entries::after(&page.app.db, &conversation.id, after).await?;
        let whole = page.url(&format!("/conversations/{}", conversation.id));
        let agent = decision_panel(page, &conversation.id).await?;
        Ok(html! {
            (self.controls())
            @if let Some(agent) = &agent { div #agent { (agent) } }
            div #parts.split[agent.is_none()] {
                section.panel aria-label="Conversation" {
                    div.live tabindex="0" role="log" aria-label="Transcript" data-follows {
                        @if after > 0 { p #earlier { a href=(whole) { "Earlier messages" } } }
                        (transcript(&page.site, conversation.channel, &entries))
                    }
                    div.thread-status aria-live="polite" {
                        @if let Some(receipt) = self.receipt().await? { p #receipt.hint { (receipt) } }
                        @for other in &others {
                            p.notice.info id={ "viewer-" (other.id) } { bdi { (other.label()) } " has this thread open too." }
                        }
                    }
                    (self.reply_form(unsent))
                }
                div.stack {
                    @if agent.is_none() { @for request in &self.requests { (request_panel(page, request)) } }
                    div #more.buttons { a.button href=(whole) { "Full transcript" } }
                }
            }
        })
    }

    fn controls(&self) -> Markup {
        let state = self.thread.as_ref().map(|thread| thread.state);
        let person = self.conversation.memory.staff.person;
        let can_join = self.conversation.channel.is_chat() && person != Person::Left;
        html! {
            form #controls.controls method="post" action=(url(self.page, &self.conversation)) {
                (self.page.csrf())
                div.buttons {
                    a href=(self.page.url("/inbox")) { "← Inbox" }
                    @if let Some(thread) = &self.thread { (badges(thread)) }
                }
                div.buttons {
                    @if person == Person::Joined { button #join name="step" value="hand_back" data-in-place { "Hand back" } }
                    @else if can_join { button #join.primary name="step" value="take_over" data-in-place { "Take over" } }
                    @if state == Some(ThreadState::Unread) { button #read name="step" value="read" data-in-place { "Mark as read" } }
                    @if state == Some(ThreadState::Closed) { button #close name="step" value="read" data-in-place { "Reopen" } }
                    @else if state.is_some() { button #close name="step" value="close" { "Close" } }
                }
            }
        }
    }

    /// What has become of the latest reply. None before the first.
    async fn receipt(&self) -> Result<Option<String>> {
        let Some(thread) = self.thread.as_ref().filter(|thread| thread.replied > 0) else { return Ok(None) };
        if !thread.has_unseen_reply() {
            return Ok(Some("Seen.".to_owned()));
        }
        let mail = messages::mail_about(Kind::Reply, &thread.conversation_id, thread.replied);
        let fate = match queue::find(&self.page.app.db, &mail).await? {
            Some(mail) if self.why_no_mail().is_none() => match mail.state {
                DeliveryState::Delivered => " It has been mailed.".to_owned(),
                DeliveryState::Pending if mail.cause.is_empty() => " It will be mailed shortly.".to_owned(),
                DeliveryState::Pending => format!(" {} It will be tried again.", mail.cause),
                DeliveryState::Failed => format!(" {}", mail.cause),
            },
            _ => String::new(),
        };
        Ok(Some(format!("Not seen yet.{fate}")))
    }

    fn reply_form(&self, unsent: &str) -> Markup {
        let (channel, person) = (self.conversation.channel, self.conversation.memory.staff.person);
        let dead_end = self.dead_end();
        html! {
            // A draft stays in reach even when it can no longer be sent.
            form #reply.reply.dead-end[dead_end.is_some()] method="post" action=(url(self.page, &self.conversation)) {
                (self.page.csrf())
                input type="hidden" name="step" value="reply";
                input type="hidden" name="id" value=(random_id());
                textarea name="text" rows="2" required dir="auto" aria-label="Reply" aria-describedby="reach"
                    autofocus[person == Person::Joined]
                    placeholder=(if channel == Channel::Agent { "Write to the agent…" } else { "Write to the shopper…" }) { (unsent) }
                button.primary disabled[dead_end.is_some()] { "Send" }
            }
            p #reach.hint {
                @if let Some(dead_end) = &dead_end { (dead_end) }
                @else if channel == Channel::Agent { "The agent gets your reply with the answer to its next message." }
                @else if channel == Channel::Lead || person == Person::Left { "Nobody is in a chat here, so your reply is mailed to " (self.email) "." }
                @else {
                    "Replying takes the conversation over, until you hand it back or leave a message unanswered for "
                    (WAIT_FOR_REPLY / MINUTE) " minutes. "
                    @if let Some(cause) = self.why_no_mail() { (cause) } @else { "A reply that is not seen is mailed to " (self.email) "." }
                }
            }
        }
    }
}

/// For the conversation's page among the transcripts.
pub fn take_over_panel(page: &SitePage, conversation: &Conversation) -> Markup {
    let form = html! {
        form method="post" action=(url(page, conversation)) {
            (page.csrf())
            div.buttons { button.primary name="step" value="take_over" { "Take over" } }
        }
    };
    let lead = "Answer in the assistant's place. A shopper who has left sees your reply on returning.";
    html! { @if conversation.channel.is_chat() { (panel("Reply yourself", lead, form)) } }
}

fn request_panel(page: &SitePage, request: &Request) -> Markup {
    let title = match request.source {
        RequestSource::Form | RequestSource::Agent => "Asked for a person",
        RequestSource::Lead => "Lead from your page",
    };
    let (details, visited) = (&request.details, &request.page);
    // Anyone can claim any page, so only the shop's own becomes a link.
    let is_own = |origin: &String| visited.strip_prefix(origin).is_some_and(|path| path.starts_with('/'));
    let facts = html! {
        @if !details.message.is_empty() { p.written dir="auto" { (details.message) } }
        dl.facts {
            @if !details.name.is_empty() { dt { "Name" } dd { bdi { (details.name) } } }
            @if !details.email.is_empty() { dt { "Email" } dd { a href=(mailto(&details.email)) { (details.email) } } }
            @if !details.phone.is_empty() { dt { "Phone" } dd { a href=(tel(&details.phone)) { (details.phone) } } }
            @if page.site.origins.iter().any(is_own) {
                dt { "Page" } dd { a href=(visited) target="_blank" rel="noreferrer" { (visited) } }
            } @else if !visited.is_empty() { dt { "Page" } dd { (visited) } }
            dt { "Sent" } dd { (time(request.at)) }
        }
    };
    html! { div id={ "request-" (request.id) } { (panel(title, "", facts)) } }
}
