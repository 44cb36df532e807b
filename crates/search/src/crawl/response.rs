//! Reads a response as a page.

use tokio::task::spawn_blocking;
use url::Url;

use super::address::{is_called_help, is_front_page};
use super::report::{Miss, Reason};
use super::{Fetched, MAX_RESPONSE_BYTES, ROBOTS_AGENT, placeholder};
use crate::help::html::{self, Kind, Sign};
use crate::help::{MAX_FILE_BYTES, Page, encoding};

pub(super) struct WebPage {
    pub page: Page,
    pub links: Vec<(Url, String)>,
    /// The robots rules of its header and of its tags.
    robots: [String; 2],
    sign: Option<Sign>,
    is_cut: bool,
}

impl WebPage {
    pub async fn read(url: &Url, response: Fetched) -> Result<Self, Miss> {
        if response.content_type.as_ref().is_some_and(|kind| !kind.to_ascii_lowercase().contains("html")) {
            return Err(Reason::Document.because("is not an HTML page"));
        }
        let (header, base) = (response.robots_tag.clone().unwrap_or_default(), url.clone());
        let is_cut = response.body.len() >= MAX_RESPONSE_BYTES;
        let read = spawn_blocking(move || {
            let declared = encoding::of_content_type(response.content_type.as_deref())
                .or_else(|| html::declared_encoding(&response.body));
            html::read(&encoding::decode(&response.body, declared).text, Some(&base))
        });
        let html = read.await.unwrap_or_else(|_| Err("could not be parsed".into()));
        let mut html = html.map_err(|cause| Reason::NoText.because(cause))?;
        let is_cut = is_cut || html.markdown.len() > MAX_FILE_BYTES;
        html.markdown.truncate(html.markdown.floor_char_boundary(MAX_FILE_BYTES));
        let title = if html.title.is_empty() { url.path().to_owned() } else { html.title };
        let page = Page { url: url.to_string(), title, markdown: html.markdown };
        Ok(Self { page, links: html.links, robots: [header, html.robots], sign: html.sign, is_cut })
    }

    /// Whether robots rules such as "noindex, follow" or "otherbot: none" put `rule` on us.
    pub fn forbids(&self, rule: &str) -> bool {
        self.robots.join(",").to_ascii_lowercase().split(',').any(|entry| {
            let (agent, entry) = entry.split_once(':').unwrap_or((ROBOTS_AGENT, entry));
            agent.trim().eq_ignore_ascii_case(ROBOTS_AGENT)
                && entry.split_whitespace().any(|word| word == rule || word == "none")
        })
    }

    pub fn check_text(&self) -> Result<(), Miss> {
        if placeholder::says_so(&self.page) {
            Err(shows_placeholder(&self.page))
        } else if self.page.markdown.is_empty() {
            Err(Reason::NoText.because("has no text without JavaScript"))
        } else {
            Ok(())
        }
    }

    pub fn check_whole(&self) -> Result<(), Miss> {
        if self.is_cut {
            let (html, text) = (MAX_RESPONSE_BYTES >> 20, MAX_FILE_BYTES >> 20);
            return Err(
                Reason::TooLong.because(format!("has more than {html} MB of HTML or {text} MB of text"))
            );
        }
        Ok(())
    }

    /// A front page is never ruled out, because a small shop has its help there among the products.
    pub fn check_kind(&self, url: &Url) -> Result<(), Miss> {
        let slug = url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let kind = match self.sign {
            _ if is_front_page(url) => return Ok(()),
            Some(Sign::Declared(kind)) => kind,
            Some(Sign::Apparent(kind)) if !is_called_help(&self.page.title) && !is_called_help(slug) => kind,
            _ => return Ok(()),
        };
        Err(not_help(match kind {
            Kind::Product => Reason::Product,
            Kind::Category => Reason::Category,
            Kind::Reviews => Reason::Reviews,
        }))
    }
}

pub(super) fn shows_placeholder(page: &Page) -> Miss {
    Reason::Placeholder.because(format!("shows a placeholder, “{}”", page.title))
}

pub(super) fn not_help(reason: Reason) -> Miss {
    reason.because(match reason {
        Reason::Product => "is a product page",
        Reason::Category => "is a category page",
        Reason::Reviews => "is a page of reviews",
        _ => "is not an HTML page",
    })
}
