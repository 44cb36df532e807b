//! The extractors that a handler starts from, and the answers that it ends with.

use std::sync::Arc;

use anyhow::Context;
use axum::extract::{FromRequestParts, RawPathParams};
use axum::response::{IntoResponse, Redirect, Response};
use http::StatusCode;
use http::request::Parts;
use maud::{Markup, html};
use serde_json::json;

use super::access::Session;
use super::problem::Problem;
use super::{cookies, layout, parts};
use crate::app::App;
use crate::inbox::threads;
use crate::shop::Shop;
use crate::site::Site;
use crate::staff::Account;

/// A cookie holds 4 KB.
const MAX_FLASH_CHARS: usize = 450;

/// A request from someone who is signed in.
pub struct Page {
    pub app: App,
    pub session: Session,
    pub path: String,
    pub is_secure: bool,
    /// The site's unread threads, for the navigation.
    pub unread: i64,
    /// A notice's class and its text.
    flash: Option<(String, String)>,
    refusal: Option<String>,
}

/// A request for the site that `{site}` in the path names.
pub struct SitePage {
    page: Page,
    pub site: Arc<Site>,
    pub shop: Arc<Shop>,
}

impl FromRequestParts<App> for Page {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let flash = cookies::FLASH.read(&parts.headers).and_then(|flash| app.keys.decrypt(&flash).ok());
        Ok(Self {
            app: app.clone(),
            session: parts
                .extensions
                .get()
                .cloned()
                .context("this route is missing from the guarded table")?,
            path: parts.uri.path().to_owned(),
            is_secure: cookies::is_secure(&parts.headers, &app.config),
            flash: flash.and_then(|flash| serde_json::from_slice(&flash).ok()),
            unread: 0,
            refusal: None,
        })
    }
}

impl FromRequestParts<App> for SitePage {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let page = Page::from_request_parts(parts, app).await?;
        let path =
            RawPathParams::from_request_parts(parts, app).await.map_err(|_| Problem::not_found("page"))?;
        let (_, id) = path.iter().find(|(name, _)| *name == "site").context("this route names no site")?;
        if !page.account().may_open(id) {
            return Err(Problem::not_found("site"));
        }
        let site = app.sites.get(id).await?.ok_or(Problem::not_found("site"))?;
        Ok(Self {
            page: Page { unread: threads::count_unread(&app.db, id).await?, ..page },
            shop: app.shops.of(&site)?,
            site,
        })
    }
}

impl std::ops::Deref for SitePage {
    type Target = Page;

    fn deref(&self) -> &Page {
        &self.page
    }
}

impl Page {
    pub fn account(&self) -> &Account {
        &self.session.account
    }

    /// The hidden input that must come first in every form that posts.
    pub fn csrf(&self) -> Markup {
        html! { input type="hidden" name="csrf" value=(self.session.csrf); }
    }

    /// Makes the page say why its form was refused.
    pub fn refused(self, cause: &anyhow::Error) -> Self {
        Self { refusal: Some(parts::sentence(&format!("{cause:#}"))), ..self }
    }

    /// Whether the page opens with the outcome of a form.
    pub fn has_message(&self) -> bool {
        self.flash.is_some() || self.refusal.is_some()
    }

    /// Ends a form's work: goes to `url`, which shows `message` once.
    pub fn done(&self, url: &str, message: &str) -> Response {
        self.go_with_flash(url, "good", message)
    }

    /// As [`Page::done`], where something still needs the merchant's attention.
    pub fn done_with_warning(&self, url: &str, message: &str) -> Response {
        self.go_with_flash(url, "warning", message)
    }

    fn go_with_flash(&self, url: &str, class: &str, message: &str) -> Response {
        let message: String = message.chars().take(MAX_FLASH_CHARS).collect();
        let flash = self.app.keys.encrypt(json!([class, message]).to_string().as_bytes());
        ([cookies::FLASH.set(&flash, self.is_secure)], Redirect::to(url)).into_response()
    }

    pub fn render(&self, title: &str, lead: &str, body: Markup) -> Response {
        self.render_in(None, title, lead, body)
    }

    fn render_in(&self, site: Option<&Site>, title: &str, lead: &str, body: Markup) -> Response {
        let main = html! {
            header.heading { h1 { (title) } @if !lead.is_empty() { p { (lead) } } }
            @if let Some((class, flash)) = &self.flash { p class={ "notice " (class) } role="status" { (flash) } }
            @if let Some(refusal) = &self.refusal { p.notice.bad role="alert" { (refusal) } }
            (body)
        };
        let status = if self.refusal.is_some() { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK };
        let shown = self.flash.as_ref().map(|_| [cookies::FLASH.set("", self.is_secure)]);
        (status, shown, layout::framed(self, site, title, main)).into_response()
    }
}

impl SitePage {
    /// The address of one of this site's pages: `url("/calls")`.
    pub fn url(&self, page: &str) -> String {
        site_url(&self.site, page)
    }

    pub fn refused(self, cause: &anyhow::Error) -> Self {
        Self { page: self.page.refused(cause), ..self }
    }

    /// The whole page, with `lead` as the sentence under its title.
    pub fn render(&self, title: &str, lead: &str, body: Markup) -> Response {
        self.page.render_in(Some(&self.site), title, lead, body)
    }
}

pub fn site_url(site: &Site, page: &str) -> String {
    format!("/admin/sites/{}{page}", site.id)
}
