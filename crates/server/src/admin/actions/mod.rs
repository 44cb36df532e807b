//! AI Actions: the site's MCP server and its tools.

mod form;
mod view;

use std::time::Duration;

use anyhow::{Result, ensure};
use axum::response::Response;
use webnav_connectors::{Discovery, Error};

use self::form::ActionsForm;
pub use self::view::tool_notices;
use super::form::FormValues;
use super::page::SitePage;
use super::parts::{counted, sentence};
use crate::shop::gate;
use crate::site::Site;

const STALE: &str = "nothing was saved, because these settings have been changed since you opened this page. \
    The switches below are now the current ones: check the page and save again";

/// Leaves room for the fix in the message after saving.
const CAUSE_CHARS: usize = 140;

type Tested = Result<Discovery, Error>;

pub async fn show(page: SitePage) -> Response {
    let actions = &page.site.settings.actions;
    let stored = FormValues::default()
        .with("mode", if actions.enabled || actions.endpoint.is_empty() { "mcp" } else { "off" })
        .with("endpoint", &actions.endpoint)
        .with("token_header", &actions.token_header);
    view::draw(&page, &ActionsForm::new(&page, stored), &page.site, None)
}

/// Save, Test connection and Add header all post the whole form. Only Save stores anything.
pub async fn submit(page: SitePage, typed: FormValues) -> Response {
    let form = ActionsForm::new(&page, typed);
    let mut site = Site::clone(&page.site);
    match act(&page, &form, &mut site).await {
        Ok(response) => response,
        Err(cause) => view::draw(&page.refused(&cause), &form, &site, None),
    }
}

async fn act(page: &SitePage, form: &ActionsForm, site: &mut Site) -> Result<Response> {
    ensure!(!form.is_stale(page, site), STALE);
    form.apply(site)?;
    site.validate()?;
    let intent = form.typed.get("intent");
    let must_connect = intent == "test" || intent == "save" && site.settings.actions.enabled;
    let tested = if must_connect { Some(test(page, site).await?) } else { None };
    let note_tools = |site: &mut Site| {
        if let Some(Ok(discovery)) = &tested {
            site.set_discovery(discovery.clone(), &page.app.outbound);
        }
    };
    if intent != "save" {
        note_tools(site);
        return Ok(view::draw(page, form, site, tested.as_ref()));
    }
    let change = |site: &mut Site| {
        ensure!(!form.is_stale(page, site), STALE);
        form.apply(site)?;
        note_tools(site);
        // Only a form that showed the switches counts as a look at them.
        if site.discovery.is_some() && !form.typed.get("tool").is_empty() {
            site.settings.actions.tools_reviewed = site.has_privileged_endpoint(&page.app.outbound);
        }
        Ok(())
    };
    let saved = page.app.sites.change(&page.site.id, change).await?;
    let state = match &tested {
        None => "AI Actions are off: set the mode to MCP to let shoppers use your tools.".to_owned(),
        Some(Ok(_)) => {
            format!(
                "Shoppers can use {} now.",
                counted(page.app.shops.of(&saved)?.tools.enabled().count() as i64, "tool")
            )
        }
        Some(Err(Error { code, cause, fix, .. })) => {
            let cause = sentence(&format!("{cause:.CAUSE_CHARS$}"));
            format!("The tools could not be listed ({code}). {cause} {}", fix.as_deref().unwrap_or_default())
        }
    };
    let dropped = if form.drops_headers(&page.site, &saved) { view::HEADERS_DROPPED } else { "" };
    tokio::spawn({
        // Clears an error that the connection remembers from before.
        let app = page.app.clone();
        async move { app.shops.with_tools(&saved).await }
    });
    let (url, message) = (page.url("/actions"), format!("Saved. {dropped} {state}"));
    let is_all_well = matches!(tested, Some(Ok(_))) && dropped.is_empty();
    Ok(if is_all_well { page.done(&url, &message) } else { page.done_with_warning(&url, &message) })
}

/// Lists the tools through a client of its own, which shoppers never use.
async fn test(page: &SitePage, site: &Site) -> Result<Tested> {
    ensure!(!site.settings.actions.endpoint.is_empty(), "enter the MCP endpoint first");
    let client = gate::ShopClient::new(site, &page.app.outbound)?;
    let tested = gate::discover(&client, site, page.app.config.shop_timeouts.read).await;
    tokio::spawn(async move { client.close_idle(Duration::ZERO).await });
    Ok(tested)
}
