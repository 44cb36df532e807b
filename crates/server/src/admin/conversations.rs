//! Past conversations: the list, a transcript, and deleting one.

use anyhow::anyhow;
use axum::extract::Path;
use maud::html;
use webnav_cards::markdown::plain_text;
use webnav_cards::strings::Lang;
use webnav_protocol::Entry;

use super::calls::outcome_badge;
use super::form::FormValues;
use super::page::SitePage;
use super::paging;
use super::parts::{empty, panel, time, with_query};
use super::problem::{Problem, Reply};
use super::transcript::transcript;
use crate::base::clock::Millis;
use crate::conversation::{Channel, entries, history};
use crate::shop::call_log::{self, Filter, Kind};

const OPENING_CHARS: usize = 120;
const CALLS_SHOWN: i64 = 12;

pub async fn list(page: SitePage, query: FormValues) -> Reply {
    let (url, before) = (page.url("/conversations"), paging::cursor(&query, Millis::MAX));
    let mut history = history::list(&page.app.db, &page.site.id, &before, paging::FETCHED).await?;
    let pages = paging::links(&mut history, |summary| (summary.started_at, &summary.id), &url, &query, &[]);
    let body = html! {
        section.panel aria-label="Conversations" {
            @if history.is_empty() {
                (empty("No conversations yet", "They appear here as soon as a shopper uses the widget."))
            } @else {
                table.table {
                    thead { tr { th { "Opening" } th { "Language" } th.number { "Turns" } th.number { "Started" } } }
                    tbody {
                        @for summary in &history {
                            tr {
                                td.wide {
                                    a.plain href={ (url) "/" (summary.id) } dir="auto" { (opening(&summary.first_entry)) }
                                    @if summary.channel == Channel::Agent { " " span.badge.info { "Agent" } }
                                    @if summary.channel == Channel::Preview { " " span.badge { "Preview" } }
                                    @if summary.channel == Channel::Lead { " " span.badge { "Lead" } }
                                }
                                td.muted { (Lang::negotiate(&summary.lang).english_name()) }
                                td.number.muted data-label="Turns" { (summary.turns) }
                                td.number.muted { (time(summary.started_at)) }
                            }
                        }
                    }
                }
            }
        }
        (pages)
    };
    Ok(page.render("Conversations", "What shoppers asked, and what they were shown.", body))
}

fn opening(entry: &Entry) -> String {
    let text = plain_text(&entry.text);
    let texts = [text.trim(), entry.card.as_ref().map_or("", |card| &card.title)];
    let text = texts.into_iter().find(|text| !text.is_empty()).unwrap_or("Started with a button");
    match text.char_indices().nth(OPENING_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub async fn show(page: SitePage, Path((_, id)): Path<(String, String)>) -> Reply {
    let (db, site) = (&page.app.db, &page.site);
    let conversation =
        page.app.conversations.find(&site.id, &id).await?.ok_or(Problem::not_found("conversation"))?;
    let entries = entries::after(db, &id, 0).await?;
    let (tool, error_code, order_id, since) = Default::default();
    let (site_id, conversation_id, before) =
        (site.id.clone(), id.clone(), paging::cursor(&FormValues::default(), Millis::MAX));
    let filter =
        Filter { site_id, kind: Kind::Any, tool, error_code, order_id, conversation_id, since, before };
    let calls = call_log::find(db, &filter, CALLS_SHOWN).await?;
    let is_owner = page.account().is_owner();
    let tool_calls = html! {
        @for call in &calls {
            div.row { div { code { (call.tool) } p.hint { (time(call.at)) } } (outcome_badge(call.outcome)) }
        }
        @if is_owner { a href=(with_query(&page.url("/calls"), &[("conversation", &id)])) { "Open in the call log" } }
    };
    let deletion = html! {
        form method="post" action={ (page.url("/conversations/")) (id) "/delete" }
            data-confirm="Delete this conversation for good?" {
            (page.csrf())
            div.buttons { button.danger { "Delete conversation" } }
        }
    };
    let body = html! {
        div.split {
            section.panel aria-label="Transcript" { (transcript(site, conversation.channel, &entries)) }
            div.stack {
                (super::inbox::take_over_panel(&page, &conversation))
                @if !calls.is_empty() { (panel("Latest tool calls", "", tool_calls)) }
                @if is_owner {
                    (panel(
                        "Delete",
                        "Removes all that the shopper wrote. The call log keeps each call's time, tool, outcome and order id.",
                        deletion,
                    ))
                }
            }
        }
    };
    let lead = format!("In {}, as the shopper saw it.", Lang::negotiate(&conversation.lang).english_name());
    Ok(page.render("Conversation", &lead, body))
}

pub async fn delete(page: SitePage, path: Path<(String, String)>) -> Reply {
    let (conversations, id) = (&page.app.conversations, &path.1);
    if conversations.find(&page.site.id, id).await?.is_some() && !conversations.forget(id).await? {
        let cause = anyhow!("the assistant is answering in this conversation: try again in a moment");
        return show(page.refused(&cause), path).await;
    }
    Ok(page.done(&page.url("/conversations"), "Conversation deleted."))
}
