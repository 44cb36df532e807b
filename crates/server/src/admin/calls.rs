//! The call log.

use anyhow::{Context, Result, ensure};
use jiff::civil::Date;
use jiff::tz::Offset;
use maud::{Markup, html};
use unicode_normalization::UnicodeNormalization;

use super::form::FormValues;
use super::page::SitePage;
use super::parts::{counted, empty, grouped, time};
use super::problem::Reply;
use super::{call_export, paging};
use crate::base::clock::{self, DAY, Millis};
use crate::shop::call_log::{self, Asker, Call, Filter, Kind, Outcome};

const FILTERS: [&str; 7] = ["show", "tool", "order", "code", "conversation", "from", "to"];
const KINDS: [(&str, &str); 8] = [
    ("", "All calls"),
    ("writes", "Confirmed actions"),
    ("errors", "Any error"),
    ("ok", "OK"),
    ("sent", "Sent"),
    ("failed", "Failed"),
    ("refused", "Refused"),
    ("unknown", "Unknown outcome"),
];
const UNKNOWN_NOTICE_DAYS: i64 = 7;

fn filter(page: &SitePage, query: &FormValues) -> Result<Filter> {
    let day = |name| -> Result<Option<Millis>> {
        let start = |typed: &str| -> Result<Millis> {
            Ok(Offset::UTC.to_timestamp(typed.parse::<Date>()?.into())?.as_millisecond())
        };
        let typed = Some(query.get(name)).filter(|typed| !typed.is_empty());
        typed
            .map(|typed| start(typed).ok().context(format!("{typed:?} is not a date such as 2026-01-31")))
            .transpose()
    };
    let (since, end) = (day("from")?.unwrap_or(0), day("to")?.map_or(Millis::MAX, |last| last + DAY));
    ensure!(since < end, "the first day comes after the last");
    let text = |name| query.get(name).nfkc().collect::<String>();
    Ok(Filter {
        site_id: page.site.id.clone(),
        kind: match query.get("show") {
            "" => Kind::Any,
            "writes" => Kind::Writes,
            "errors" => Kind::Errors,
            outcome => Kind::Ended(outcome.parse()?),
        },
        tool: query.get("tool").to_owned(),
        error_code: text("code"),
        // Shops and shoppers write an order's number with a # or without, and the search finds both.
        order_id: text("order").trim_start_matches(['#', ' ']).to_owned(),
        conversation_id: text("conversation"),
        since,
        before: paging::cursor(query, end),
    })
}

pub async fn export(page: SitePage, query: FormValues) -> Reply {
    match filter(&page, &query) {
        Ok(filter) => Ok(call_export::download(page.app.db.clone(), filter)),
        Err(_) => list(page, query).await,
    }
}

pub async fn list(page: SitePage, query: FormValues) -> Reply {
    let (page, mut calls) = match filter(&page, &query) {
        Ok(filter) => {
            let calls = call_log::find(&page.app.db, &filter, paging::FETCHED).await?;
            (page, calls)
        }
        Err(cause) => (page.refused(&cause), Vec::new()),
    };
    let kept = FILTERS.map(|name| (name, query.get(name)));
    let is_filtered = kept.iter().any(|(_, value)| !value.is_empty());
    let pages = paging::links(&mut calls, |call| (call.at, &call.id), &page.url("/calls"), &query, &kept);
    let body = html! {
        @if query.get("show") != "unknown" { (unknown_notice(&page).await?) }
        (filters(&page, &query, is_filtered))
        section.panel aria-label="Calls" {
            @if !calls.is_empty() { (table(&page, &calls)) }
            @else if is_filtered { (empty("No calls match", "Try fewer filters or other days.")) }
            @else { (empty("No calls yet", "They appear here as soon as the assistant uses one of your tools.")) }
        }
        (pages)
    };
    Ok(page.render("Call log", "Every call to your MCP server, and every one that was stopped first.", body))
}

pub async fn unknown_notice(page: &SitePage) -> Result<Markup> {
    let count =
        call_log::count_unknown_writes(&page.app.db, &page.site.id, clock::now() - UNKNOWN_NOTICE_DAYS * DAY)
            .await?;
    Ok(html! {
        @if count > 0 {
            p.notice.warning {
                a href=(page.url("/calls?show=unknown")) { (counted(count, "write")) " with an unknown outcome" }
                " in the last " (UNKNOWN_NOTICE_DAYS) " days. Your server gave no clear answer, so check your own records."
            }
        }
    })
}

fn filters(page: &SitePage, query: &FormValues, is_filtered: bool) -> Markup {
    let offered = page.site.settings.actions.tools.keys().map(String::as_str);
    let mut tools: Vec<_> = offered.chain([query.get("tool"), ""]).map(|name| (name, name)).collect();
    tools.sort_unstable();
    tools.dedup();
    tools[0].1 = "All tools";
    html! {
        form.panel role="search" action=(page.url("/calls")) {
            div.filters {
                (query.input("show", "Show").select(&KINDS))
                (query.input("tool", "Tool").select(&tools))
                (query.input("order", "Order id"))
                (query.input("code", "Error code"))
                (query.input("from", "From (UTC)").kind("date"))
                (query.input("to", "To (UTC)").kind("date"))
            }
            div.buttons {
                button.primary { "Filter" }
                @if !query.get("conversation").is_empty() {
                    input type="hidden" name="conversation" value=(query.get("conversation"));
                    span.badge.info { "One conversation" }
                }
                @if is_filtered { a.button.quiet href=(page.url("/calls")) { "Clear" } }
                span.grow {}
                button formaction=(page.url("/calls.csv")) { "Export CSV" }
            }
        }
    }
}

pub fn outcome_badge(outcome: Outcome) -> Markup {
    match outcome {
        Outcome::Ok => html! { span.badge.good { "OK" } },
        Outcome::Sent => html! { span.badge.info { "Sent" } },
        Outcome::Failed => html! { span.badge.bad { "Failed" } },
        Outcome::Refused => html! { span.badge { "Refused" } },
        Outcome::Sending => html! { span.badge.info { "Sending" } },
        Outcome::Unknown => html! { span.badge.warning.loud { "Unknown outcome" } },
    }
}

fn table(page: &SitePage, calls: &[Call]) -> Markup {
    html! {
        table.table.calls {
            thead { tr {
                th { "Time" } th { "Tool" } th { "Outcome" } th { "Arguments" } th.number { "Duration" } th { "Conversation" }
            } }
            tbody { @for call in calls { (row(page, call)) } }
        }
    }
}

fn row(page: &SitePage, call: &Call) -> Markup {
    let asker = match call.asker {
        Asker::Model => "the model",
        Asker::Button => "a button",
        Asker::PageAgent => "an agent on the page",
        Asker::SignedAgent => "a signed agent",
        Asker::Server => "Webnav",
    };
    let is_stripped = call.arguments.is_empty();
    html! {
        tr.warning[call.outcome == Outcome::Unknown] {
            td.muted { (time(call.at)) }
            td.wide {
                code { (call.tool) }
                @if call.is_write { " " span.badge.info { "Write" } }
                @if !call.order_id.is_empty() { p.hint { "Order " (call.order_id) } }
            }
            td {
                (outcome_badge(call.outcome))
                @if !call.error_code.is_empty() { p.hint { code { (call.error_code) } } }
            }
            td.wide {
                @if is_stripped { span.muted { "Deleted" } }
                @else {
                    details {
                        summary { code { (call.arguments.chars().take(80).collect::<String>()) } }
                        pre { (call.arguments) }
                        p.hint { "Asked for by " (asker) "." }
                    }
                    @for note in call.notes.lines() { p.hint { (note) } }
                }
            }
            td.number.muted { @if !is_stripped { (grouped(call.duration_ms)) " ms" } }
            td {
                @if !call.conversation_id.is_empty() {
                    a href={ (page.url("/conversations/")) (call.conversation_id) } { "Transcript" }
                }
            }
        }
    }
}
