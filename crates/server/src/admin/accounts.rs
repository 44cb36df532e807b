//! The Staff page: inviting people, choosing what they may open, and removing them.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use axum::extract::Path;
use maud::{Markup, html};

use super::form::FormValues;
use super::page::Page;
use super::parts::{panel, snippet};
use super::problem::{Problem, Reply};
use super::sign_in::password_link;
use crate::base::clock::{DAY, Millis};
use crate::site::{Site, contact};
use crate::staff::{Account, Role, accounts};

const LIST: &str = "/admin/staff";
const LINK_LIFETIME: Millis = 7 * DAY;
const MAX_NAME_CHARS: usize = 60;

pub async fn list(page: Page) -> Reply {
    let mut typed = FormValues::default().with("role", Role::Staff.name());
    if let [only] = page.app.sites.all().await?.as_slice() {
        typed = typed.with("site", &only.id);
    }
    list_page(&page, &typed).await
}

async fn list_page(page: &Page, typed: &FormValues) -> Reply {
    let (accounts, sites) = (accounts::all(&page.app.db).await?, page.app.sites.all().await?);
    let invitation = html! {
        form.account method="post" action=(LIST) {
            (page.csrf())
            (fields(typed, &sites))
            div.buttons { button.primary { "Make invitation link" } }
        }
    };
    let body = html! {
        section.panel aria-label="Accounts" {
            table.table {
                thead { tr { th { "Name" } th { "Email" } th { "Role" } th { "Sites" } } }
                tbody { @for account in &accounts { (row(page, account, &sites)) } }
            }
        }
        (panel("Invite someone", "You get a link to pass on. With it, they choose their own password.", invitation))
    };
    Ok(page.render("Staff", "The people who can sign in here.", body))
}

fn row(page: &Page, account: &Account, sites: &[Arc<Site>]) -> Markup {
    let open: Vec<_> =
        sites.iter().filter(|site| account.may_open(&site.id)).map(|site| site.name()).collect();
    html! {
        tr {
            td.wide {
                a href=(url(account)) { bdi { (account.label()) } }
                @if account.id == page.account().id { " " span.badge.info { "You" } }
                @if !account.has_password() { " " span.badge.warning { "Invited" } }
            }
            td.wide { (account.email) }
            td { @if account.is_owner() { "Owner" } @else { "Staff" } }
            td.muted data-label="Sites" {
                @if account.is_owner() { "All" } @else if open.is_empty() { "None" } @else { (open.join(", ")) }
            }
        }
    }
}

fn url(account: &Account) -> String {
    format!("{LIST}/{}", account.id)
}

fn fields(typed: &FormValues, sites: &[Arc<Site>]) -> Markup {
    html! {
        div.columns {
            (typed.input("name", "Name").hint("Shoppers see it beside each reply."))
            (typed.input("email", "Email").hint("They sign in with it."))
        }
        (typed.segments("role", "Role", &[(Role::Staff.name(), "Staff"), (Role::Owner.name(), "Owner")]))
        p.hint.for-owner { "An owner has every site, secret and setting, and can invite and remove anyone." }
        fieldset.field.for-staff {
            legend { "Sites" }
            p.hint { "Staff have the inbox and the conversations of these sites, and nothing else." }
            @for site in sites { (typed.switch("site", &site.id, site.name())) }
        }
    }
}

/// Stores the account as the form describes it.
async fn store(page: &Page, account: &mut Account, typed: &FormValues) -> Result<()> {
    let name = contact::line(typed.get("name"), MAX_NAME_CHARS)
        .with_context(|| format!("the name may have {MAX_NAME_CHARS} characters"))?;
    let email = contact::email(typed.get("email"))
        .context("the email must be an address such as robin@shop.example")?;
    let role = typed.get("role").parse()?;
    ensure!(!name.is_empty(), "enter a name");
    let may_go_without = account.has_password() && account.email.is_empty();
    ensure!(!email.is_empty() || may_go_without, "enter the email to sign in with");
    account.site_ids = match role {
        Role::Owner => Vec::new(),
        Role::Staff => typed.all("site").map(str::to_owned).collect(),
    };
    (account.name, account.email, account.role) = (name, email, role);
    accounts::save(&page.app.db, page.account(), account).await
}

pub async fn invite(page: Page, typed: FormValues) -> Reply {
    let mut account = Account::new();
    match store(&page, &mut account, &typed).await {
        Ok(()) => link_page(&page, &account).await,
        Err(cause) => list_page(&page.refused(&cause), &typed).await,
    }
}

/// Only a hash of the link is stored, so this is the one time that it is shown.
async fn link_page(page: &Page, account: &Account) -> Reply {
    let link = password_link(&page.app, account, LINK_LIFETIME).await?;
    let lead = format!(
        "Send it to {} yourself. Whoever opens it chooses the password. It works once, within {} days, and is not shown again.",
        account.label(),
        LINK_LIFETIME / DAY
    );
    let link = html! { (snippet("the link", &link)) div.buttons { a.button href=(LIST) { "Done" } } };
    Ok(page.render("Staff", "", panel("The link is ready", &lead, link)))
}

async fn find(page: &Page, id: &str) -> Result<Account, Problem> {
    accounts::find(&page.app.db, id).await?.ok_or(Problem::not_found("account"))
}

pub async fn show(page: Page, Path(id): Path<String>) -> Reply {
    account_page(&page, &find(&page, &id).await?, None).await
}

async fn account_page(page: &Page, account: &Account, typed: Option<FormValues>) -> Reply {
    let typed = typed.unwrap_or_else(|| {
        let stored = FormValues::default().with("name", &account.name).with("email", &account.email);
        account.site_ids.iter().fold(stored.with("role", account.role.name()), |it, id| it.with("site", id))
    });
    let sites = page.app.sites.all().await?;
    let step =
        |body: Markup| html! { form.account method="post" action=(url(account)) { (page.csrf()) (body) } };
    let details =
        html! { (fields(&typed, &sites)) div.buttons { button.primary name="step" value="save" { "Save" } } };
    let link = html! { div.buttons { button name="step" value="link" { "Make a new link" } } };
    let removal = html! {
        div.buttons { button.danger name="step" value="remove" data-confirm="Remove this account?" { "Remove account" } }
    };
    let body = html! {
        (panel("Account", "", step(details)))
        (panel("Password", "A link sets a new password, and then signs this account out everywhere else.", step(link)))
        @if account.id != page.account().id {
            (panel("Remove", "They are signed out at once. Their replies stay, with their name.", step(removal)))
        }
    };
    Ok(page.render(account.label(), "", body))
}

pub async fn act(page: Page, Path(id): Path<String>, typed: FormValues) -> Reply {
    let account = find(&page, &id).await?;
    let (outcome, done, typed) = match typed.get("step") {
        "link" => return link_page(&page, &account).await,
        "remove" => (accounts::remove(&page.app.db, page.account(), &id).await, "Removed.", None),
        _ => (store(&page, &mut account.clone(), &typed).await, "Saved.", Some(typed)),
    };
    match outcome {
        Ok(()) => Ok(page.done(LIST, done)),
        Err(cause) => account_page(&page.refused(&cause), &account, typed).await,
    }
}
