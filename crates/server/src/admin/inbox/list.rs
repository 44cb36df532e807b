//! The open and the closed threads.

use axum::response::IntoResponse;
use maud::{Markup, html};

use super::tabs;
use super::{badges, sender};
use crate::admin::form::FormValues;
use crate::admin::page::SitePage;
use crate::admin::paging;
use crate::admin::parts::{empty, time, with_query};
use crate::admin::problem::{Problem, Reply};
use crate::agent::correspondents;
use crate::base::clock::Millis;
use crate::inbox::threads::{self, ThreadState};

pub async fn show(page: SitePage, query: FormValues) -> Reply {
    let fields = ["closed", "before"].map(|name| (name, query.get(name)));
    let body = html! {
        (tabs(&page, if query.get("closed").is_empty() { "Open" } else { "Closed" }))
        div.stack data-poll=(with_query(&page.url("/inbox/list"), &fields)) { (rows(&page, &query).await?) }
    };
    Ok(page.render("Inbox", "Shoppers who asked for a person, leads from your pages, and held agents.", body))
}

pub async fn live(page: SitePage, query: FormValues) -> Reply {
    Ok(rows(&page, &query).await?.into_response())
}

async fn rows(page: &SitePage, query: &FormValues) -> Result<Markup, Problem> {
    let closed = query.get("closed");
    let (before, url) = (paging::cursor(query, Millis::MAX), page.url("/inbox"));
    let mut threads =
        threads::list(&page.app.db, &page.site.id, !closed.is_empty(), &before, paging::FETCHED).await?;
    let kept = [("closed", closed)];
    let pages = paging::links(&mut threads, |it| (it.updated_at, &it.conversation_id), &url, query, &kept);
    let held = correspondents::held_conversations(&page.app.db, &page.site.id).await?;
    Ok(html! {
        @if threads.is_empty() {
            div.panel {
                @if closed.is_empty() { (empty("Nobody is waiting", "A request appears here as soon as it is sent.")) }
                @else { (empty("Nothing is closed", "Close a request once you have dealt with it.")) }
            }
        } @else {
            ul #threads.panel.threads {
                @for thread in &threads {
                    li id={ "thread-" (thread.conversation_id) } { a.unread[thread.state == ThreadState::Unread]
                        href=(page.url(&format!("/inbox/{}", thread.conversation_id))) {
                        div.buttons {
                            bdi.sender { (sender(&thread.details)) } (badges(thread))
                            @if held.contains(&thread.conversation_id) { span.badge.warning { "Held agent" } }
                        }
                        span.muted { (time(thread.updated_at)) }
                        p.muted {
                            @if !thread.preview_author.is_empty() { bdi { (thread.preview_author) } ": " }
                            bdi { (thread.preview) }
                        }
                    } }
                }
            }
        }
        (pages)
    })
}
