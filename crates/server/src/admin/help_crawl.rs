//! The crawl's panel on the help pages: its buttons, how it stands, and what it left out.

use maud::{Markup, html};
use webnav_search::{Reason, Skipped};

use super::page::SitePage;
use super::parts::{grouped, panel, time};
use super::problem::Reply;
use crate::base::clock;
use crate::help::crawls::{self, Crawl};
use crate::help::{HelpPage, Source, crawling};

pub fn crawl_panel(page: &SitePage, crawl: Option<&Crawl>, in_use: &[HelpPage]) -> Markup {
    let is_running = crawl.is_some_and(|crawl| crawl.is_running(clock::now()));
    let body = html! {
        @if let Some(crawl) = crawl {
            @let tone = if is_running { "info" }
                else if crawl.deadline > 0 || !crawl.error.is_empty() { "bad" }
                else if crawl.progress.failed > 0 { "warning" }
                else { "good" };
            p.notice.(tone) role="status" { (crawling::describe(crawl)) }
            @if !crawl.skipped.is_empty() {
                div.skipped { h3 { "Skipped" } @for group in &crawl.skipped { (skipped(page, group, in_use)) } }
            }
            @if !is_running { p.hint { "Last crawl " (time(crawl.started_at)) ". Next " (time(crawl.due_at)) "." } }
        }
        form method="post" action=(page.url("/help/crawl")) {
            (page.csrf())
            div.buttons {
                button.primary disabled[is_running] { @if crawl.is_some() { "Crawl again" } @else { "Start crawling" } }
                @if crawl.is_some() {
                    button.danger formaction=(page.url("/help/forget"))
                        data-confirm="Stop crawling and delete every crawled page? Pages that you wrote, added or edited stay."
                        { "Stop and delete crawled pages" }
                }
            }
        }
    };
    let lead =
        format!("Reads {} as a search engine would, and again once a day.", page.site.origins.join(", "));
    panel("Crawl your site", &lead, body)
}

fn skipped(page: &SitePage, Skipped { reason, count, examples }: &Skipped, in_use: &[HelpPage]) -> Markup {
    html! {
        // This is where a Shopify shop finds its policies, so it starts open.
        details open[*reason == Reason::ClosedByRobots] {
            summary { (reason.label()) " " span.badge { (grouped(*count as i64)) } }
            @if !reason.advice().is_empty() { p.hint { (reason.advice()) } }
            form method="post" action=(page.url("/help/address")) {
                (page.csrf())
                ul {
                    @for example in examples {
                        @let address = short_address(page, &example.url);
                        li.row {
                            span.grow { bdi { (address) } @if !reason.yields_to_the_owner() { " " span.muted { (example.cause) } } }
                            @if in_use.iter().any(|help| help.source == Source::Added && help.url == example.url) {
                                span.badge.info { "Added" }
                            } @else if reason.yields_to_the_owner() {
                                button name="address" value=(example.url) aria-label={ "Add " (address) } { "Add" }
                            }
                        }
                    }
                    @if *count > examples.len() { li.muted { "and " (grouped((count - examples.len()) as i64)) " more" } }
                }
            }
        }
    }
}

/// An address on the site's first origin is shown as its path.
pub fn short_address<'a>(page: &SitePage, url: &'a str) -> &'a str {
    url.strip_prefix(&page.site.origins[0]).filter(|path| path.starts_with('/')).unwrap_or(url)
}

pub async fn start(page: SitePage) -> Reply {
    let Some(crawl) = page.app.crawler.claim(&page.site.id, false).await? else {
        return Ok(page.done(&page.url("/help"), "The site is being crawled already."));
    };
    let (app, site) = (page.app.clone(), page.site.clone());
    tokio::spawn(async move { app.crawler.run_logged(&site, crawl).await });
    Ok(page.done(&page.url("/help"), "The crawl has started. You can leave this page."))
}

pub async fn forget(page: SitePage) -> Reply {
    crawls::forget(&page.app.db, &page.site.id).await?;
    Ok(page.done(&page.url("/help"), "The crawled pages are deleted, and the site is no longer crawled."))
}
