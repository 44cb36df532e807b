//! Adding a site, putting the widget on it, and removing it.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;

use super::form::FormValues;
use super::page::{Page, SitePage, site_url};
use super::parts::{empty, panel, snippet};
use super::problem::Reply;
use super::trouble;
use crate::site::{Site, origin};

const IDENTITY_SNIPPET: &str = r#"// On every page, and whenever the token changes:
const identify = () => WebnavWidget.setUserToken(token, { userId: user.id });
window.WebnavWidget ? identify() : addEventListener("webnav:ready", identify);

// When the shopper signs out:
WebnavWidget.setUserToken(null);"#;

/// The sites that this account may open.
async fn own_sites(page: &Page) -> Result<Vec<Arc<Site>>> {
    Ok(page.app.sites.all().await?.into_iter().filter(|site| page.account().may_open(&site.id)).collect())
}

fn first_page(page: &Page, site: &Site) -> String {
    site_url(site, if page.account().is_owner() { "/overview" } else { "/inbox" })
}

pub async fn home(page: Page) -> Reply {
    let url = match own_sites(&page).await?.as_slice() {
        [only] => first_page(&page, only),
        _ => "/admin/sites".to_owned(),
    };
    Ok(Redirect::to(&url).into_response())
}

pub async fn list(page: Page) -> Reply {
    list_page(page, &FormValues::default()).await
}

async fn list_page(page: Page, typed: &FormValues) -> Reply {
    let (sites, is_owner) = (own_sites(&page).await?, page.account().is_owner());
    let form = html! {
        form method="post" action="/admin/sites" {
            (page.csrf())
            div.columns {
                (typed.input("address", "Shop address").placeholder("shop.example").required()
                    .hint("Where shoppers see the widget. You can add more addresses later."))
                (typed.input("name", "Shop name").hint("Optional. It heads the chat."))
            }
            div.buttons { button.primary { "Add site" } }
        }
    };
    if sites.is_empty() && is_owner {
        let lead = "Add your shop, paste one script tag into its pages, and the assistant is live.";
        return Ok(page.render("Welcome to Webnav", lead, panel("Add your first site", "", form)));
    }
    let mut failing = Vec::new();
    for site in &sites {
        failing.push(trouble::error_code(&page.app, &*page.app.shops.of(site)?).await?.is_some());
    }
    let body = html! {
        ul.sites {
            @for (site, is_failing) in sites.iter().zip(failing) {
                li { a.panel href=(first_page(&page, site)) {
                    strong { (site.name()) }
                    span.muted { (site.origins.join(", ")) }
                    @if is_failing { span.badge.bad { "Connection failing" } }
                    @else if site.settings.actions.enabled { span.badge.good { "AI Actions on" } }
                    @else { span.badge { "AI Actions off" } }
                } }
            }
        }
        @if is_owner { (panel("Add a site", "", form)) }
        @else if sites.is_empty() { div.panel { (empty("You have no site yet", "Ask an owner to give you one.")) } }
    };
    Ok(page.render("Sites", "Each has its own look, tools, help pages and conversations.", body))
}

pub async fn add(page: Page, typed: FormValues) -> Reply {
    let set_up = |site: &mut Site| {
        site.origins = vec![typed.get("address").to_owned()];
        site.settings.name = typed.get("name").to_owned();
        Ok(())
    };
    match page.app.sites.add(set_up).await {
        Ok(site) => Ok(page.done(&site_url(&site, "/install"), &format!("Added {}.", site.origins[0]))),
        Err(cause) => list_page(page.refused(&cause), &typed).await,
    }
}

pub async fn install(page: SitePage) -> Response {
    install_page(&page, &stored(&page))
}

fn stored(page: &SitePage) -> FormValues {
    FormValues::default().with("origins", page.site.origins.join("\n"))
}

fn install_page(page: &SitePage, typed: &FormValues) -> Response {
    let (site, config) = (&page.site, &page.app.config);
    let tag = html! {
        (snippet("the script tag", &site.script_tag(config)))
        @if config.public_url.is_none() {
            p.notice.warning {
                "This tag names " code { (config.public_url()) } ", which works only on the server's own machine. "
                "For shoppers, start the server with " code { "WEBNAV_PUBLIC_URL" } " set to its public address."
            }
        }
        div.buttons {
            a.button href=(site.origins[0]) target="_blank" rel="noreferrer" { "Open the shop" }
            a.button href=(page.url("/overview")) { "See the next step" }
        }
    };
    let origins = html! {
        form method="post" action=(page.url("/install")) {
            (page.csrf())
            (typed.input("origins", "Addresses").rows(3).required()
                .hint("One on each line, your main address first. With and without www are two addresses."))
            div.buttons { button.primary { "Save addresses" } }
        }
    };
    let removal = html! {
        form method="post" action=(page.url("/remove")) {
            (page.csrf())
            (typed.input("confirmation", &format!("Type {} to confirm", origin::host(&site.origins[0]))).required())
            div.buttons { button.danger { "Remove site" } }
        }
    };
    let body = html! {
        (panel("Script tag", "Paste it into every page of your shop, just before </body>.", tag))
        (panel(
            "Signed-in shoppers",
            "Optional. Your MCP server gets this token with every tool call, so it knows whose orders to show. \
             userId tells a refreshed token from another shopper.",
            snippet("the sign-in code", IDENTITY_SNIPPET),
        ))
        (panel("Where the widget may run", "It refuses to open anywhere else.", origins))
        (panel("Remove this site", "Its settings, conversations and call log are deleted for good.", removal))
    };
    page.render("Install", "One script tag puts the assistant on your shop.", body)
}

pub async fn save_origins(page: SitePage, typed: FormValues) -> Response {
    let change = |site: &mut Site| {
        let addresses = typed.get("origins").split(|c: char| c == ',' || c.is_whitespace());
        site.origins = addresses.filter(|address| !address.is_empty()).map(str::to_owned).collect();
        Ok(())
    };
    match page.app.sites.change(&page.site.id, change).await {
        Ok(site) if site.origins[0] == page.site.origins[0] => {
            page.done(&page.url("/install"), "Addresses saved.")
        }
        Ok(_) => {
            page.done(&page.url("/install"), "Addresses saved. The script tag has changed: paste it again.")
        }
        Err(cause) => install_page(&page.refused(&cause), &typed),
    }
}

pub async fn remove(page: SitePage, typed: FormValues) -> Reply {
    let (own, confirmation) = (&page.site.origins[0], typed.get("confirmation"));
    if !origin::origin(confirmation).is_ok_and(|typed| origin::host(&typed) == origin::host(own)) {
        let cause = anyhow!("the site was not removed: type {} to confirm", origin::host(own));
        let typed = stored(&page).with("confirmation", confirmation);
        return Ok(install_page(&page.refused(&cause), &typed));
    }
    page.app.sites.remove(&page.site.id).await?;
    page.app.scrubber.note_deletion();
    Ok(page.done("/admin/sites", &format!("Removed {own}.")))
}
