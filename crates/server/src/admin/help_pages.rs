//! The list of a site's help pages, with the forms that add to it.

use anyhow::{Context, Result, ensure};
use axum::extract::Request;
use axum::response::IntoResponse;
use maud::{Markup, html};
use multer::{Constraints, Multipart, SizeLimit};
use url::{Position, Url};

use super::form::FormValues;
use super::help_crawl::{crawl_panel, short_address};
use super::page::SitePage;
use super::parts::{empty, panel, with_query};
use super::problem::Reply;
use super::try_question::{encoder_notice, question_box};
use crate::base::clock;
use crate::help::crawls::{self, Crawl};
use crate::help::written::{self, MAX_WRITTEN_BYTES};
use crate::help::{HelpPage, Source, pages};

pub async fn show(page: SitePage, typed: FormValues) -> Reply {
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
    let by_address = html! {
        form method="post" action=(page.url("/help/address")) {
            (page.csrf())
            (typed.input("address", "Address").required().placeholder("/policies/refund-policy"))
            div.buttons { button { "Add page" } }
        }
    };
    let body = html! {
        (encoder_notice(&page))
        (question_box(&page, &typed))
        div.columns.ways-in {
            (panel("Your own text", "Give each question a heading: an answer is the passage under it.", own))
            (panel("A page of your site", "It is read now and once a day, even if robots.txt closes it.", by_address))
        }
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
    Ok(html! {
        (crawl_panel(page, crawl.as_ref(), &pages))
        section.panel {
            @if pages.is_empty() {
                (empty("No help pages yet", "Until there are some, the assistant says that it does not know."))
            } @else {
                table.table {
                    thead { tr { th { "Page" } th { "Answers link to" } th { "Source" } th { span.unseen { "Actions" } } } }
                    tbody { @for help in &pages { (row(page, help)) } }
                }
            }
        }
        (deleted_panel(page, &pages).await?)
    })
}

/// Restoring a page adds it by its address.
async fn deleted_panel(page: &SitePage, in_use: &[HelpPage]) -> Result<Markup> {
    let mut deleted = pages::deleted(&page.app.db, &page.site.id).await?;
    for (_, address) in &mut deleted {
        let url = Url::parse(address)?;
        if !page.site.origins.contains(&url.origin().ascii_serialization()) {
            *address = format!("{}{}", page.site.origins[0], &url[Position::BeforePath..]);
        }
    }
    deleted.retain(|(_, address)| in_use.iter().all(|help| help.url != *address));
    let list = html! {
        form method="post" action=(page.url("/help/address")) {
            (page.csrf())
            ul.questions {
                @for (title, address) in &deleted {
                    li.row {
                        span.grow { bdi { (title) } " " span.muted { (short_address(page, address)) } }
                        button name="address" value=(address) aria-label={ "Restore " (title) } { "Restore" }
                    }
                }
            }
        }
    };
    let lead = "Crawls leave these out. Restoring one reads it from your site again.";
    Ok(html! { @if !deleted.is_empty() { (panel("Deleted pages", lead, list)) } })
}

fn row(page: &SitePage, help: &HelpPage) -> Markup {
    let url = short_address(page, &help.url);
    html! {
        tr {
            td.wide {
                a href=(with_query(&page.url("/help/page"), &[("id", &help.id)])) dir="auto" { (help.title) }
                @if !help.problem.is_empty() { p.hint { span.badge.warning { "Not refreshed" } " " (short_address(page, &help.problem)) "." } }
            }
            td.muted.grow { @if url.is_empty() { "No link" } @else { (url) } }
            td {
                @match help.source {
                    Source::Written => span.badge.info { "Written" },
                    Source::Added => span.badge.info { "Added" },
                    Source::Crawled | Source::Excluded => span.badge { "Crawled" },
                }
            }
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
    let added = async { written::add(&page.app.db, &page.site, read_files(request).await?).await };
    match added.await {
        Ok(outcomes) => Ok(page.done(&page.url("/help"), &outcomes.join(" "))),
        Err(cause) => show(page.refused(&cause.context("nothing was added")), FormValues::default()).await,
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

pub async fn add_address(page: SitePage, typed: FormValues) -> Reply {
    let added = async {
        let help = page.app.crawler.read_typed(&page.site, typed.get("address")).await?;
        written::add(&page.app.db, &page.site, vec![help]).await
    };
    match added.await {
        Ok(outcomes) => Ok(page.done(&page.url("/help"), &outcomes.join(" "))),
        Err(cause) => show(page.refused(&cause.context("nothing was added")), typed).await,
    }
}
