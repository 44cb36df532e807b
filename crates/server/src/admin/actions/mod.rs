//! AI Actions: the site's MCP server and its tools.

mod draft;
mod view;

use std::time::Duration;

use anyhow::{Result, ensure};
use axum::response::Response;
use webnav_mcp::Discovery;

use self::draft::Draft;
pub use self::view::new_tools_notice;
use super::form::Typed;
use super::page::SitePage;
use super::parts::{counted, sentence};
use crate::actions::gate::{self, Failure};
use crate::site::Record;

type Tested = Result<Discovery, Failure>;

pub async fn show(page: SitePage) -> Response {
    let actions = &page.site.settings.actions;
    let stored = Typed::default()
        .with("mode", if actions.enabled { "mcp" } else { "off" })
        .with("endpoint", &actions.endpoint)
        .with("token_header", &actions.token_header);
    view::draw(&page, &Draft::new(&page, stored), &page.site, None)
}

/// Save, Test connection and Add header all post the whole form. Only Save stores anything.
pub async fn submit(page: SitePage, typed: Typed) -> Response {
    let draft = Draft::new(&page, typed);
    let mut record = Record::clone(&page.site);
    match act(&page, &draft, &mut record).await {
        Ok(response) => response,
        Err(cause) => view::draw(&page.refused(&cause), &draft, &record, None),
    }
}

async fn act(page: &SitePage, draft: &Draft, record: &mut Record) -> Result<Response> {
    draft.apply(record)?;
    record.tidy()?;
    let intent = draft.typed.get("intent");
    let must_connect = intent == "test" || intent == "save" && record.settings.actions.enabled;
    let tested = if must_connect { Some(test(page, record).await?) } else { None };
    let note_tools = |record: &mut Record| {
        if let Some(Ok(discovery)) = &tested {
            record.set_discovery(discovery.clone());
        }
    };
    if intent != "save" {
        note_tools(record);
        return Ok(view::draw(page, draft, record, tested.as_ref()));
    }
    let change = |record: &mut Record| draft.apply(record).map(|()| note_tools(record));
    let site = page.app.change_site(&page.site.id, change).await?;
    let state = match &tested {
        None => "AI Actions are off: set the mode to MCP to let shoppers use your tools.".to_owned(),
        Some(Ok(_)) => {
            format!("Shoppers can use {} now.", counted(site.tools.enabled().count() as i64, "tool"))
        }
        Some(Err(Failure { code, cause, .. })) => {
            format!("The tools could not be listed ({code}). {}", sentence(cause))
        }
    };
    let dropped = if draft.drops_headers(&page.site, &site) { view::HEADERS_DROPPED } else { "" };
    tokio::spawn({
        // Clears an error that the connection remembers from before.
        let app = page.app.clone();
        async move { app.with_tools(site).await }
    });
    let (url, message) = (page.url("/actions"), format!("Saved. {dropped} {state}"));
    let is_all_well = matches!(tested, Some(Ok(_))) && dropped.is_empty();
    Ok(if is_all_well { page.done(&url, &message) } else { page.done_with_warning(&url, &message) })
}

/// Lists the tools through a client of its own, which shoppers never use.
async fn test(page: &SitePage, record: &Record) -> Result<Tested> {
    ensure!(!record.settings.actions.endpoint.is_empty(), "enter the MCP endpoint first");
    let client = gate::ShopClient::new(record, &page.app.outbound)?;
    let tested = gate::discover(&client, record, page.app.config.read_timeout).await;
    tokio::spawn(async move { client.close_idle(Duration::ZERO).await });
    Ok(tested)
}
