//! Approving and blocking agents, and the receipts of what they confirmed.

use anyhow::{Result, anyhow};
use axum::extract::Path;
use axum::response::IntoResponse;
use http::header;
use maud::{Markup, html};
use serde_json::json;
use webnav_muretai::Did;

use super::tabs;
use crate::admin::calls::outcome_badge;
use crate::admin::form::FormValues;
use crate::admin::page::SitePage;
use crate::admin::paging;
use crate::admin::parts::{empty, panel, time};
use crate::admin::problem::{Problem, Reply};
use crate::agent::correspondents::{self, Standing};
use crate::agent::quarantine::{self, MAX_STRANGERS};
use crate::agent::{self, receipts};
use crate::base::clock::{self, Millis};
use crate::inbox::threads;
use crate::shop::call_log;

const DECISIONS_SHOWN: i64 = 200;

pub async fn show(page: SitePage, query: FormValues) -> Reply {
    whole(&page, &query).await
}

async fn whole(page: &SitePage, typed: &FormValues) -> Reply {
    let (db, site_id) = (&page.app.db, &page.site.id);
    let held = correspondents::held_conversations(db, site_id).await?.len();
    let decisions = correspondents::decisions(db, site_id, DECISIONS_SHOWN).await?;
    let agents = html! {
        @if held > 0 {
            form.notice.info.row method="post" action=(page.url("/agents/delete-held"))
                data-confirm="Delete every held message for good? Receipts of earlier orders stay." {
                (page.csrf())
                span {
                    a href=(page.url("/inbox")) { (held) " held in the inbox" }
                    @if held >= MAX_STRANGERS { ". That is the limit, so other strangers are turned away." }
                }
                button.danger { "Delete all held" }
            }
        }
        @for (did, standing, at) in &decisions {
            div.stack { p { code { (did) } " " span.muted { (time(*at)) } } (buttons(page, did, Some(*standing), "")) }
        }
        form method="post" action=(page.url("/agents/visitors")) {
            (page.csrf())
            (typed.input("did", "Decide on any DID").placeholder("did:key:z6Mk…").required())
            div.buttons {
                button name="standing" value="approved" { "Approve" }
                button.danger name="standing" value="blocked" { "Block" }
            }
        }
    };
    let body = html! {
        (tabs(page, "/agents/visitors"))
        (panel("Approved and blocked", "An approved agent talks to the assistant and may confirm orders as a customer.", agents))
        (receipts(page, typed).await?)
    };
    Ok(page.render("Agents", "Who may use the signed channel, and what they confirmed there.", body))
}

async fn receipts(page: &SitePage, query: &FormValues) -> Result<Markup> {
    let before = paging::cursor(query, Millis::MAX);
    let mut receipts = receipts::list(&page.app.db, &page.site.id, &before, paging::FETCHED).await?;
    let links = paging::links(&mut receipts, |it| (it.at, &it.id), &page.url("/agents/visitors"), query, &[]);
    Ok(html! {
        h2 { "Receipts" }
        div.panel {
            @if receipts.is_empty() {
                (empty("No receipts yet", "When an agent confirms a write, both signed messages are kept here."))
            } @else {
                table.table {
                    thead { tr { th { "Time" } th { "Tool" } th { "Outcome" } th { "Order" } th { "Agent" } th { span.unseen { "Receipt" } } } }
                    tbody {
                        @for receipt in &receipts {
                            tr {
                                td { (time(receipt.at)) }
                                td { code { (receipt.tool) } }
                                td { (outcome_badge(receipt.outcome)) }
                                td { (receipt.order_id) }
                                td.wide { a href=(page.url(&format!("/inbox/{}", receipt.conversation_id))) title=(receipt.did) {
                                    code { "…" (receipt.did[receipt.did.len() - 12..]) }
                                } }
                                td { a href=(page.url(&format!("/agents/receipts/{}", receipt.id))) { "Download" } }
                            }
                        }
                    }
                }
            }
        }
        (links)
    })
}

/// `thread` is the conversation to come back to, if any.
fn buttons(page: &SitePage, did: &str, standing: Option<Standing>, thread: &str) -> Markup {
    html! {
        form method="post" action=(page.url("/agents/visitors")) {
            (page.csrf())
            input type="hidden" name="did" value=(did);
            input type="hidden" name="thread" value=(thread);
            div.buttons {
                @match standing {
                    Some(Standing::Approved) => span.badge.good { "Approved" },
                    Some(Standing::Blocked) => span.badge.bad { "Blocked" },
                    None => {}
                }
                @if standing != Some(Standing::Approved) {
                    button.primary[standing.is_none()] name="standing" value="approved" { "Approve" }
                }
                @if standing != Some(Standing::Blocked) { button.danger name="standing" value="blocked" { "Block" } }
                @if standing.is_some() { button.quiet name="standing" value="stranger" { "Treat as a stranger" } }
            }
        }
    }
}

/// For the inbox: who an agent's conversation is with, and the decision about it.
pub async fn decision_panel(page: &SitePage, conversation_id: &str) -> Result<Option<Markup>> {
    let Some(agent) = correspondents::find(&page.app.db, conversation_id).await? else { return Ok(None) };
    let standing = correspondents::standing(&page.app.db, &page.site.id, &agent.did).await?;
    let (title, lead) = match agent.held {
        0 => ("Signed agent", "Every message here was signed by this DID."),
        _ => (
            "Held for approval",
            "Its messages were signed by this DID, which anyone can make. Once approved, it may talk to the assistant and order.",
        ),
    };
    Ok(Some(panel(
        title,
        lead,
        html! {
            code { (agent.did) }
            @if page.account().is_owner() { (buttons(page, &agent.did, standing, conversation_id)) }
            @else { p.hint { "Only an owner can approve or block it." } }
        },
    )))
}

pub async fn decide(page: SitePage, typed: FormValues) -> Reply {
    let read = || -> Result<_> {
        let decision = match typed.get("standing") {
            "approved" => (Some(Standing::Approved), "Approved. Its next message will be answered."),
            "blocked" => (Some(Standing::Blocked), "Blocked."),
            "stranger" => (None, "It is a stranger again."),
            other => return Err(anyhow!("there is no standing named {other:?}")),
        };
        Ok((Did::parse(typed.get("did"))?.to_string(), decision))
    };
    let (did, (standing, done)) = match read() {
        Ok(read) => read,
        Err(cause) => return whole(&page.refused(&cause), &typed).await,
    };
    let conversation_id = agent::conversation_id(&page.app, &page.site, &did);
    correspondents::decide(&page.app.db, &page.site.id, &did, standing, clock::now()).await?;
    threads::mark_read(&page.app.db, &conversation_id).await?;
    let back = match typed.get("thread") == conversation_id {
        true => format!("/inbox/{conversation_id}"),
        false => "/agents/visitors".to_owned(),
    };
    Ok(page.done(&page.url(&back), done))
}

pub async fn delete_held(page: SitePage) -> Reply {
    quarantine::delete_held(&page.app.db, &page.app.conversations, &page.site.id).await?;
    page.app.scrubber.note_deletion();
    Ok(page.done(&page.url("/agents/visitors"), "Deleted."))
}

pub async fn receipt(page: SitePage, Path((_, id)): Path<(String, String)>) -> Reply {
    let messages = receipts::signed_messages(&page.app.db, &page.site.id, &id).await?;
    let [offer, confirmation] = messages.ok_or(Problem::not_found("receipt"))?;
    let order_id =
        call_log::logged_answer(&page.app.db, &id).await?.map(|it| it.order_id).unwrap_or_default();
    let mut name: String =
        order_id.chars().filter(|it| it.is_ascii_alphanumeric() || "-_".contains(*it)).collect();
    if name.is_empty() {
        name = id;
    }
    let headers = [
        (header::CONTENT_TYPE, "application/json".to_owned()),
        (header::CONTENT_DISPOSITION, format!(r#"attachment; filename="receipt-{name}.json""#)),
    ];
    let receipt = json!({ "order_id": order_id, "offer": offer, "confirmation": confirmation });
    Ok((headers, format!("{receipt:#}\n")).into_response())
}
