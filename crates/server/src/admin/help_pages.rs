//! The list of a site's help pages, with the upload and the crawl that fill it.

use anyhow::{Context, Result, ensure};
use axum::extract::Request;
use axum::response::IntoResponse;
use maud::{Markup, html};
use multer::{Constraints, Multipart, SizeLimit};

use super::page::SitePage;
use super::parts::{empty, panel, time, with_query};
use super::problem::Reply;
use crate::base::clock;
use crate::help::crawls::{self, Crawl};
use crate::help::written::{self, MAX_WRITTEN_BYTES};
use crate::help::{HelpPage, Source, crawling, pages};

pub async fn show(page: SitePage) -> Reply {
    let crawl = crawls::latest(&page.app.db, &page.site.id).await?;
    let is_running = crawl.as_ref().is_some_and(|crawl| crawl.is_running(clock::now()));
    let own = html! {
        form method="post" action=(page.url("/help")) enctype="multipart/form-data" {
            (page.csrf())
            div.field {
                label for="field-files" { "Markdown, text or HTML files" }
                input #field-files type="file" name="files" multiple required accept=".md,.markdown,.txt,.html,.htm";
            }
            div.buttons { button { "Upload" } a.button href=(page.url("/help/page")) { "Write a page" } }
        }
    };
    let body = html! {
        (panel("Your own text", "Give each question a heading: an answer is the passage under it.", own))
        div.stack data-poll=[is_running.then(|| page.url("/help/progress"))] { (crawl_and_list(&page, crawl).await?) }
    };
    let lead =
        "The assistant answers questions about shipping, returns and sizes from these, and links to them.";
    Ok(page.render("Help pages", lead, body))
}

pub async fn progress(page: SitePage) -> Reply {
    let crawl = crawls::latest(&page.app.db, &page.site.id).await?;
    Ok(crawl_and_list(&page, crawl).await?.into_response())
}

async fn crawl_and_list(page: &SitePage, crawl: Option<Crawl>) -> Result<Markup> {
    let pages = pages::list(&page.app.db, &page.site.id).await?;
    let lead =
        format!("Reads {} as a search engine would, and again once a day.", page.site.origins.join(", "));
    Ok(html! {
        (panel("Crawl your site", &lead, crawl_form(page, crawl.as_ref())))
        section.panel {
            @if pages.is_empty() {
                (empty("No help pages yet", "Until there are some, the assistant says that it does not know."))
            } @else {
                table.table {
                    thead { tr { th { "Page" } th { "Answers link to" } th { "Source" } th { span.unseen { "McpSettings" } } } }
                    tbody { @for help in &pages { (row(page, help)) } }
                }
            }
        }
    })
}

fn crawl_form(page: &SitePage, crawl: Option<&Crawl>) -> Markup {
    let is_running = crawl.is_some_and(|crawl| crawl.is_running(clock::now()));
    html! {
        @if let Some(crawl) = crawl {
            @let tone = if is_running { "info" }
                else if crawl.deadline > 0 || !crawl.error.is_empty() { "bad" }
                else if crawl.progress.failed > 0 { "warning" }
                else { "good" };
            p.notice.(tone) role="status" { (crawling::describe(crawl)) }
            @if !is_running { p.hint { "Last crawl " (time(crawl.started_at)) ". Next " (time(crawl.due_at)) "." } }
        }
        form method="post" action=(page.url("/help/crawl")) {
            (page.csrf())
            div.buttons {
                button.primary disabled[is_running] { @if crawl.is_some() { "Crawl again" } @else { "Start crawling" } }
                @if crawl.is_some() {
                    button.danger formaction=(page.url("/help/forget"))
                        data-confirm="Stop crawling and delete every crawled page? Pages that you wrote or edited stay."
                        { "Stop and delete crawled pages" }
                }
            }
        }
    }
}

fn row(page: &SitePage, help: &HelpPage) -> Markup {
    let url = help
        .url
        .strip_prefix(&page.site.origins[0])
        .filter(|path| path.starts_with('/'))
        .unwrap_or(&help.url);
    html! {
        tr {
            td.wide { a href=(with_query(&page.url("/help/page"), &[("id", &help.id)])) dir="auto" { (help.title) } }
            td.muted.grow { @if url.is_empty() { "No link" } @else { (url) } }
            td { @if help.source == Source::Crawled { span.badge { "Crawled" } } @else { span.badge.info { "Written" } } }
            td.number {
                form.buttons method="post" action=(page.url("/help/delete")) data-confirm={ "Delete “" (help.title) "”?" } {
                    (page.csrf())
                    button.quiet name="id" value=(help.id) aria-label={ "Delete " (help.title) } { "Delete" }
                }
            }
        }
    }
}

pub async fn upload(page: SitePage, request: Request) -> Reply {
    let added = async { written::add_files(&page.app.db, &page.site, read_files(request).await?).await };
    match added.await {
        Ok(outcomes) => Ok(page.done(&page.url("/help"), &outcomes.join(" "))),
        Err(cause) => show(page.refused(&cause.context("nothing was added"))).await,
    }
}

async fn read_files(request: Request) -> Result<Vec<HelpPage>> {
    let kind = request.headers().get("content-type").and_then(|kind| kind.to_str().ok());
    let boundary = multer::parse_boundary(kind.unwrap_or_default())?;
    let limit = Constraints::new().size_limit(SizeLimit::new().whole_stream(MAX_WRITTEN_BYTES as u64));
    let mut fields = Multipart::with_constraints(request.into_body().into_data_stream(), boundary, limit);
    let cut_off = || format!("the upload broke off, or is over {} MB", MAX_WRITTEN_BYTES >> 20);
    let mut pages = Vec::new();
    while let Some(field) = fields.next_field().await.with_context(cut_off)? {
        if let Some(name) = field.file_name().filter(|name| !name.is_empty()).map(str::to_owned) {
            let bytes = field.bytes().await.with_context(cut_off)?;
            pages.push(tokio::task::spawn_blocking(move || written::from_file(&name, &bytes, "")).await??);
        }
    }
    ensure!(!pages.is_empty(), "choose a file first");
    Ok(pages)
}

pub async fn crawl(page: SitePage) -> Reply {
    let Some(crawl) = page.app.crawler.claim(&page.site.id, false).await? else {
        return Ok(page.done(&page.url("/help"), "The site is being crawled already."));
    };
    let (app, site) = (page.app.clone(), page.site.clone());
    tokio::spawn(async move { app.crawler.run_logged(&site, crawl).await });
    Ok(page.done(&page.url("/help"), "The crawl has started. You can leave this page."))
}

pub async fn forget_crawl(page: SitePage) -> Reply {
    crawls::forget(&page.app.db, &page.site.id).await?;
    Ok(page.done(&page.url("/help"), "The crawled pages are deleted, and the site is no longer crawled."))
}
