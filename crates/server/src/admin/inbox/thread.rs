//! One conversation, live: its requests, the reply box, and taking over. It need not be in the inbox yet.

use anyhow::anyhow;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect};
use maud::{Markup, html};
use webnav_protocol::MAX_MESSAGE_CHARS;

use super::{badges, sender};
use crate::admin::agents::visitors::decision_panel;
use crate::admin::form::FormValues;
use crate::admin::page::SitePage;
use crate::admin::parts::{panel, time};
use crate::admin::problem::{Problem, Reply};
use crate::admin::transcript::transcript;
use crate::base::clock::MINUTE;
use crate::base::random_id;
use crate::conversation::{Channel, Conversation, Person, entries};
use crate::inbox::requests::{self, Request, RequestSource};
use crate::inbox::takeover::{self, SILENCE, Step, Taken};
use crate::inbox::threads::{self, ThreadState};
use crate::site::contact::{self, mailto, tel};

/// The live view is read every few seconds, so it holds only the latest changes.
const REVISIONS_SHOWN: u32 = 400;

/// The site's id and the conversation's.
type Named = Path<(String, String)>;

async fn find(page: &SitePage, Path((_, id)): &Named) -> Result<Conversation, Problem> {
    page.app.conversations.find(&page.site.id, id).await?.ok_or(Problem::not_found("conversation"))
}

fn url(page: &SitePage, conversation: &Conversation) -> String {
    page.url(&format!("/inbox/{}", conversation.id))
}

pub async fn show(page: SitePage, named: Named) -> Reply {
    whole(&page, &find(&page, &named).await?, "").await
}

pub async fn live_transcript(page: SitePage, named: Named) -> Reply {
    Ok(latest(&page, &find(&page, &named).await?).await?.into_response())
}

pub async fn live_controls(page: SitePage, named: Named) -> Reply {
    Ok(controls(&page, &find(&page, &named).await?).await?.into_response())
}

async fn whole(page: &SitePage, conversation: &Conversation, draft: &str) -> Reply {
    let (url, requests) =
        (url(page, conversation), requests::in_conversation(&page.app.db, &conversation.id).await?);
    let agent = decision_panel(page, &conversation.id).await?;
    let is_joined = conversation.memory.staff.person == Person::Joined;
    let body = html! {
        div data-poll={ (url) "/controls" } { (controls(page, conversation).await?) }
        div.split[conversation.channel != Channel::Lead] {
            @if conversation.channel != Channel::Lead {
                section.panel aria-label="Conversation" {
                    div.live tabindex="0" role="group" aria-label="Transcript" data-poll={ (url) "/transcript" } {
                        (latest(page, conversation).await?)
                    }
                    form.reply method="post" action=(url) {
                        (page.csrf())
                        input type="hidden" name="step" value="reply";
                        input type="hidden" name="id" value=(random_id());
                        textarea name="text" rows="2" required dir="auto" aria-label="Reply" data-enter-sends
                            autofocus[is_joined] placeholder={ "Write to the " (if agent.is_some() { "agent…" } else { "shopper…" }) } { (draft) }
                        button.primary { "Send" }
                    }
                    p.hint {
                        @if agent.is_some() { "The agent gets your reply with the answer to its next message." }
                        @else {
                            "Replying takes the conversation over. It goes back to the assistant "
                            (SILENCE / MINUTE) " minutes after your last reply."
                        }
                    }
                }
            }
            div.stack {
                @if let Some(agent) = &agent { (agent) }
                @else { @for request in &requests { (request_panel(page, request)) } }
                div.buttons {
                    a.button href=(page.url(&format!("/conversations/{}", conversation.id))) { "Full transcript and deletion" }
                }
            }
        }
    };
    let shopper = requests.first().map_or("A shopper", |request| sender(&request.details));
    Ok(page.render(if agent.is_some() { "An agent" } else { shopper }, "", body))
}

async fn latest(page: &SitePage, conversation: &Conversation) -> Result<Markup, Problem> {
    let after = conversation.revision.saturating_sub(REVISIONS_SHOWN);
    let entries = entries::after(&page.app.db, &conversation.id, after).await?;
    Ok(html! {
        @if after > 0 { p { a href=(page.url(&format!("/conversations/{}", conversation.id))) { "Earlier messages" } } }
        (transcript(&page.site, &entries))
    })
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
    html! { @if conversation.channel == Channel::Widget { (panel("Reply yourself", lead, form)) } }
}

async fn controls(page: &SitePage, conversation: &Conversation) -> Result<Markup, Problem> {
    let (state, person) =
        (threads::state(&page.app.db, &conversation.id).await?, conversation.memory.staff.person);
    Ok(html! {
        form.controls method="post" action=(url(page, conversation)) {
            (page.csrf())
            div.buttons { a href=(page.url("/inbox")) { "← Inbox" } (badges(state, person)) }
            div.buttons {
                @if person == Person::Joined { button name="step" value="hand_back" { "Hand back" } }
                @else if conversation.channel == Channel::Widget { button.primary name="step" value="take_over" { "Take over" } }
                @if state == Some(ThreadState::Unread) { button name="step" value="read" { "Mark as read" } }
                @if state == Some(ThreadState::Closed) { button name="step" value="read" { "Reopen" } }
                @else if state.is_some() { button name="step" value="close" { "Close" } }
            }
        }
    })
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
    panel(title, "", facts)
}

pub async fn act(page: SitePage, named: Named, typed: FormValues) -> Reply {
    let conversation = find(&page, &named).await?;
    let (db, here, inbox) = (&page.app.db, url(&page, &conversation), page.url("/inbox"));
    if typed.get("step") == "read" {
        threads::mark_read(db, &conversation.id).await?;
        return Ok(Redirect::to(&here).into_response());
    }
    let cause = match read_step(&conversation, &typed) {
        Ok(step) => match (
            takeover::take(
                &page.app.conversations,
                &page.site,
                &conversation.id,
                &step,
                page.app.config.shop_timeouts.write() * 2,
            )
            .await?,
            step,
        ) {
            (Taken::Yes, Step::Close) => return Ok(page.done(&inbox, "Closed.")),
            (Taken::Yes, _) => return Ok(Redirect::to(&here).into_response()),
            (Taken::Gone, _) => return Err(Problem::not_found("conversation")),
            (Taken::Busy, _) => anyhow!("the shopper's last request is still running: try again in a moment"),
        },
        Err(cause) => cause,
    };
    whole(&page.refused(&cause), &conversation, typed.get("text")).await
}

fn read_step(conversation: &Conversation, typed: &FormValues) -> anyhow::Result<Step> {
    match typed.get("step") {
        "close" => Ok(Step::Close),
        "hand_back" => Ok(Step::HandBack),
        step if conversation.channel != Channel::Widget
            && (step, conversation.channel) != ("reply", Channel::Agent) =>
        {
            Err(anyhow!("nobody is in a chat here to read a reply"))
        }
        "take_over" => Ok(Step::TakeOver),
        "reply" => match contact::message(typed.get("text")) {
            None => Err(anyhow!("a reply may have {MAX_MESSAGE_CHARS} characters")),
            Some(text) if text.is_empty() => Err(anyhow!("the reply is empty")),
            Some(text) => Ok(Step::Reply { id: typed.get("id").to_owned(), text }),
        },
        other => Err(anyhow!("there is no step named {other:?}")),
    }
}
