//! Tells the merchant that the connection to their shop is broken.

use anyhow::Result;
use maud::{Markup, html};

use super::page::SitePage;
use super::problem::Problem;
use crate::app::App;
use crate::base::clock::{self, MINUTE, Millis};
use crate::shop::{Shop, call_log};

/// A failed call says nothing about the shop after this long.
const STILL_TELLING: Millis = 15 * MINUTE;

/// The error code of a shop that cannot be used: what this server met when it last listed the tools or the
/// products, or else what the latest call from any server met.
pub async fn error_code(app: &App, shop: &Shop) -> Result<Option<String>> {
    if !shop.site.settings.actions.enabled {
        return Ok(None);
    }
    let latest = call_log::latest_error_code(&app.db, &shop.site.id, clock::now() - STILL_TELLING).await?;
    Ok(shop
        .discovery_error()
        .or(shop.outage())
        .or(latest.filter(|code| webnav_connectors::is_transient(code))))
}

/// It also has the tools listed again if that is due, so the notice comes without a shopper having to meet it.
pub async fn live(page: SitePage) -> Result<Markup, Problem> {
    page.app.shops.with_tools(&page.site).await?;
    Ok(notice(&page).await?)
}

pub async fn region(page: &SitePage) -> Result<Markup> {
    Ok(
        html! { div.trouble data-poll=(page.url("/overview/trouble")) aria-live="polite" { (notice(page).await?) } },
    )
}

async fn notice(page: &SitePage) -> Result<Markup> {
    Ok(html! {
        @if let Some(code) = error_code(&page.app, &page.shop).await? {
            p.notice.bad {
                "The connection to your shop is failing (" code { (code) } "), so shoppers may be unable to browse or order. "
                a href=(page.url("/actions")) { "Test the connection" } " to learn the cause."
            }
        }
    })
}
