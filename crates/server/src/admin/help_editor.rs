//! Writing, editing and deleting one help page.

use anyhow::{Result, ensure};
use axum::extract::DefaultBodyLimit;
use axum::response::Response;
use maud::html;
use webnav_search::{MAX_FILE_BYTES, Page};

use super::form::FormValues;
use super::page::SitePage;
use super::problem::{Problem, Reply};
use crate::base::random_id;
use crate::help::{HelpPage, Source, page_id, pages, written};

/// A form can take three bytes for each byte of text.
pub const FORM_LIMIT: DefaultBodyLimit = DefaultBodyLimit::max(4 * MAX_FILE_BYTES);

const EXAMPLE: &str = "## How long does shipping take?\n\nTwo to four working days.";

async fn stored(page: &SitePage, id: &str) -> Result<HelpPage, Problem> {
    let pages = pages::list(&page.app.db, &page.site.id).await?;
    pages.into_iter().find(|help| help.id == id).ok_or(Problem::not_found("help page"))
}

/// The id is chosen with the form, so that a form sent twice makes one page.
pub fn new_page() -> FormValues {
    FormValues::default().with("id", page_id(&[&random_id()]))
}

/// Without an id, this starts a new page.
pub async fn show(page: SitePage, query: FormValues) -> Reply {
    if query.get("id").is_empty() {
        return Ok(editor(&page, &new_page().with("title", query.get("title")), "Write a help page", ""));
    }
    let HelpPage { id, source, url, title, markdown, .. } = stored(&page, query.get("id")).await?;
    let typed =
        FormValues::default().with("id", id).with("title", title).with("url", url).with("text", markdown);
    let lead = match source {
        Source::Crawled => "This page was crawled. Once you save it, it is yours and crawls leave it alone.",
        Source::Added => {
            "This page is read from your site. Once you save it, it is yours and is no longer read."
        }
        _ => "",
    };
    Ok(editor(&page, &typed, "Edit a help page", lead))
}

fn editor(page: &SitePage, typed: &FormValues, title: &str, lead: &str) -> Response {
    let form = html! {
        form.panel method="post" action=(page.url("/help/page")) {
            (page.csrf())
            input type="hidden" name="id" value=(typed.get("id"));
            div.columns {
                (typed.input("title", "Title").required())
                (typed.input("url", "Address").placeholder("/help/shipping")
                    .hint("Optional. Answers link to it, and a crawled page at that address is no longer used."))
            }
            (typed.input("text", "Text").rows(20).required().placeholder(EXAMPLE)
                .hint("Plain text or Markdown. Use the words that shoppers would type."))
            div.buttons { button.primary { "Save page" } a.button href=(page.url("/help")) { "Cancel" } }
        }
    };
    page.render(title, lead, form)
}

/// Stores the page that a form sent, and names the pages that it displaced.
pub async fn store(page: &SitePage, typed: &FormValues) -> Result<Vec<String>> {
    let [id, url, title, markdown] = ["id", "url", "title", "text"].map(|name| typed.get(name).to_owned());
    let is_id = id.len() == page_id(&[]).len() && id.bytes().all(|letter| letter.is_ascii_hexdigit());
    ensure!(is_id, "this form names no help page: open it again");
    let help = HelpPage::new(id, Source::Written, written::checked(Page { url, title, markdown })?);
    written::save(&page.app.db, &page.site, &[help]).await
}

pub async fn save(page: SitePage, typed: FormValues) -> Reply {
    Ok(match store(&page, &typed).await {
        Ok(notes) => page.done(
            &page.url("/help"),
            format!("Saved “{}”. {}", typed.get("title"), notes.join(" ")).trim_end(),
        ),
        Err(cause) => editor(&page.refused(&cause), &typed, "Edit a help page", ""),
    })
}

pub async fn delete(page: SitePage, typed: FormValues) -> Reply {
    let help = stored(&page, typed.get("id")).await?;
    pages::remove(&page.app.db, &page.site.id, &help.id).await?;
    Ok(page.done(&page.url("/help"), &format!("Deleted “{}”.", help.title)))
}
