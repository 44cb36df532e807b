//! A site's first page: what to do next, what has happened, and what went unanswered.

use anyhow::Result;
use maud::{Markup, html};

use super::actions::tool_notices;
use super::calls::unknown_notice;
use super::chart::chart;
use super::form::FormValues;
use super::layout::icon;
use super::model_status;
use super::page::SitePage;
use super::parts::panel;
use super::problem::Reply;
use super::try_question::encoder_trouble;
use super::unanswered;
use super::{trouble, worth};
use crate::base::clock::{self, DAY};
use crate::conversation::activity::{self, Counts};
use crate::conversation::history;
use crate::help::pages;
use crate::site::settings::Settings;

const PERIODS: [i64; 3] = [7, 30, 90];
/// A site that has had this many conversations is running as its merchant wants it.
const SETTLED_IN: i64 = 20;

pub async fn show(page: SitePage, query: FormValues) -> Reply {
    let (db, site, today) = (&page.app.db, &page.site, clock::now() / DAY);
    let days = query.get("days").parse().ok().filter(|days| PERIODS.contains(days)).unwrap_or(30);
    let first_day = today + 1 - days;
    let activity = activity::by_day(db, &site.id, first_day).await?;
    let plot = |title, tone, link, count: fn(&Counts) -> i64| {
        let values: Vec<_> = (first_day..=today).map(|day| activity.get(&day).map_or(0, count)).collect();
        chart(title, tone, &page.url(link), first_day, &values)
    };
    let tokens_today = activity.get(&today).map_or(0, |counts| counts.tokens);
    let body = html! {
        (trouble::region(&page).await?)
        (unknown_notice(&page).await?)
        (tool_notices(&page, site))
        (model_status::failure_notice(&page))
        @if page.app.assistant.has_model() && tokens_today >= site.settings.daily_tokens.into() {
            p.notice.warning {
                a href=(page.url("/assistant")) { "Today's token budget is spent." }
                " Shoppers get buttons and search until midnight UTC."
            }
        }
        (encoder_trouble(&page))
        (next_steps(&page).await?)
        div.row {
            nav.segments aria-label="Period" {
                @for period in PERIODS {
                    a href={ "?days=" (period) } aria-current=[(period == days).then_some("true")] { (period) " days" }
                }
            }
            span.hint { "Days in UTC" }
        }
        (worth::figures(&page, first_day).await?)
        div.charts {
            (plot("Conversations", "info", "/conversations", |day| day.conversations))
            (plot("Confirmed actions", "good", "/calls?show=writes", |day| day.actions))
            (plot("Errors", "bad", "/calls?show=errors", |day| day.errors))
            (plot("Model tokens", "warning", "/assistant", |day| day.tokens))
        }
        (unanswered::most_asked(&page, first_day * DAY).await?)
    };
    Ok(page.render("Overview", &format!("The assistant on {}.", site.origins[0]), body))
}

async fn next_steps(page: &SitePage) -> Result<Markup> {
    let (db, site, usual) = (&page.app.db, &page.site, Settings::default());
    let conversations = history::count_in_shop(db, &site.id, SETTLED_IN).await?;
    let settings = &site.settings;
    let steps = [
        (
            conversations > 0,
            "Put the widget on your shop",
            "Paste one script tag, then say hello to it.",
            "/install",
            "Get the tag",
        ),
        (
            page.shop.tools.enabled().next().is_some(),
            "Connect your MCP server",
            "Shoppers can then browse, order and track parcels.",
            "/actions",
            "Connect",
        ),
        (
            pages::any(db, &site.id).await?,
            "Add help pages",
            "Questions on delivery and returns are answered from them.",
            "/help",
            "Add pages",
        ),
        (
            settings.accent != usual.accent || !settings.greeting.is_empty() || !settings.logo.is_empty(),
            "Make it yours",
            "Choose a colour, a logo and a greeting.",
            "/appearance",
            "Customise",
        ),
    ];
    let next = match steps.iter().position(|(is_done, ..)| !is_done) {
        Some(next) if conversations < SETTLED_IN => next,
        _ => return Ok(html! {}),
    };
    let list = html! {
        ol.steps {
            @for (index, (is_done, title, why, link, verb)) in steps.into_iter().enumerate() {
                li.row.done[is_done] {
                    span.mark { @if is_done { (icon("m6 12 4 4 8-8")) span.unseen { "Done:" } } @else { (index + 1) } }
                    div.grow { strong { (title) } @if !is_done { p.muted { (why) } } }
                    @if !is_done { a.button.primary[index == next] href=(page.url(link)) { (verb) } }
                }
            }
        }
    };
    Ok(panel("Get started", "", list))
}
