//! Choosing a password, signing in and signing out.

use anyhow::Result;
use axum::extract::{Path, State};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use http::{HeaderMap, StatusCode};
use maud::{Markup, html};

use super::access::Session;
use super::form::FormValues;
use super::page::Page;
use super::problem::{Problem, Reply};
use super::{cookies, layout, passwords};
use crate::app::App;
use crate::base::clock::{self, MINUTE, Millis};
use crate::base::{ClientAddress, random_id};
use crate::site::contact;
use crate::staff::{Account, accounts, attempts, passes};

const ATTEMPT_WINDOW: Millis = 5 * MINUTE;
const ATTEMPTS_PER_SOURCE: i64 = 5;
const ATTEMPTS_FOR_ALL_STRANGERS: i64 = 30;

/// A link that lets whoever opens it choose the account's password, once.
pub async fn password_link(app: &App, account: &Account, lifetime: Millis) -> Result<String> {
    let secret = random_id();
    passes::add_link(&app.db, &link_id(app, &secret), account, lifetime).await?;
    Ok(format!("{}/admin/set-up/{secret}", app.config.public_url()))
}

fn link_id(app: &App, secret: &str) -> String {
    app.keys.hash("password link", &[secret])
}

pub async fn show_set_up(State(app): State<App>, Path(link): Path<String>) -> Reply {
    Ok(set_up_page(&link_holder(&app, &link).await?, StatusCode::OK, None))
}

pub async fn set_up(
    State(app): State<App>,
    Path(link): Path<String>,
    headers: HeaderMap,
    typed: FormValues,
) -> Reply {
    let (mut account, password) = (link_holder(&app, &link).await?, passwords::typed(&typed));
    if !passwords::CHARS.contains(&password.chars().count()) {
        let (least, most) = passwords::CHARS.into_inner();
        let cause = format!("The password needs {least} to {most} characters.");
        return Ok(set_up_page(&account, StatusCode::UNPROCESSABLE_ENTITY, Some(&cause)));
    }
    account.password_hash = passwords::hash(password).await?;
    if !passes::set_password(&app.db, &link_id(&app, &link), &account).await? {
        return Err(spent_link());
    }
    enter(&app, &headers, &account, "/admin").await
}

async fn link_holder(app: &App, link: &str) -> Result<Account, Problem> {
    accounts::holding(&app.db, &link_id(app, link)).await?.ok_or_else(spent_link)
}

fn spent_link() -> Problem {
    let detail = "It has been used, or it is too old. Ask an owner for a new one, or run \
                  “webnav admin reset-password” on the server.";
    Problem::new(StatusCode::GONE, "This link no longer works", detail)
}

fn set_up_page(account: &Account, status: StatusCode, refusal: Option<&str>) -> Response {
    let hint = format!("At least {} characters.", passwords::CHARS.start());
    let body = html! {
        p.muted {
            @if account.email.is_empty() { "It opens the dashboard of every site here." }
            @else { "You will sign in with it and " strong { (account.email) } "." }
        }
        @if let Some(refusal) = refusal { p.notice.bad role="alert" { (refusal) } }
        form method="post" {
            (hidden_user_name(&account.email))
            (FormValues::default().input("password", "Password").password("new-password").hint(&hint).required())
            button.primary { "Save and continue" }
        }
    };
    (status, layout::alone("Choose a password", body)).into_response()
}

pub async fn show(State(app): State<App>, typed: FormValues) -> Reply {
    Ok(sign_in_page(&usable_accounts(&app).await?, &typed, StatusCode::OK, None))
}

pub async fn sign_in(
    State(app): State<App>,
    address: ClientAddress,
    headers: HeaderMap,
    typed: FormValues,
) -> Reply {
    let usable = usable_accounts(&app).await?;
    let refuse = |status, cause: &str| Ok(sign_in_page(&usable, &typed, status, Some(cause)));
    // A password manager may fill in a name that is no address. That stands for the owner without one.
    let email = contact::email(typed.get("email")).unwrap_or_default();
    let account = usable.iter().find(|account| account.email == email);
    let limits = attempt_limits(&app, account, address, &headers);
    if !attempts::admit(&app.db, &limits, clock::now(), ATTEMPT_WINDOW).await? {
        let cause = format!("Too many wrong passwords. Try again in {} minutes.", ATTEMPT_WINDOW / MINUTE);
        return refuse(StatusCode::TOO_MANY_REQUESTS, &cause);
    }
    let (true, Some(account)) = (passwords::opens(account, passwords::typed(&typed)).await?, account) else {
        tracing::warn!(?address, "a wrong dashboard password");
        let cause = if asks_for_email(&usable) {
            "That email and password do not match."
        } else {
            "That is not the password."
        };
        return refuse(StatusCode::UNPROCESSABLE_ENTITY, cause);
    };
    attempts::forgive(&app.db, &limits).await?;
    let next = typed.get("next");
    let is_ours = next.starts_with("/admin/") && next.bytes().all(|byte| byte.is_ascii_graphic());
    enter(&app, &headers, account, if is_ours { next } else { "/admin" }).await
}

/// The accounts that have a password. There is at least one.
async fn usable_accounts(app: &App) -> Result<Vec<Account>, Problem> {
    let usable: Vec<_> = accounts::all(&app.db).await?.into_iter().filter(Account::has_password).collect();
    if usable.is_empty() {
        let detail = "Open the set-up link that the server printed when it started. For a new one, run \
                      “webnav admin reset-password” on the server.";
        return Err(Problem::new(StatusCode::FORBIDDEN, "Not set up yet", detail));
    }
    Ok(usable)
}

fn asks_for_email(usable: &[Account]) -> bool {
    usable.iter().any(|account| !account.email.is_empty())
}

/// A browser that has signed in to this account before counts alone, so no stranger's guesses can keep it out.
fn attempt_limits(
    app: &App,
    account: Option<&Account>,
    address: ClientAddress,
    headers: &HeaderMap,
) -> Vec<(String, i64)> {
    if let (Some(account), Some(mark)) = (account, cookies::BROWSER.read(headers))
        && mark.split_once('.').is_some_and(|(id, _)| mark == browser_mark(app, account, id))
    {
        return vec![(app.keys.hash("attempts", &[&mark]), ATTEMPTS_PER_SOURCE)];
    }
    vec![
        ("strangers".to_owned(), ATTEMPTS_FOR_ALL_STRANGERS),
        (app.keys.hash("attempts", &[&format!("{address:?}")]), ATTEMPTS_PER_SOURCE),
    ]
}

/// Good until the password changes.
fn browser_mark(app: &App, account: &Account, id: &str) -> String {
    format!("{id}.{}", app.keys.hash("browser", &[&account.password_hash, id]))
}

fn sign_in_page(
    usable: &[Account],
    typed: &FormValues,
    status: StatusCode,
    refusal: Option<&str>,
) -> Response {
    let email = typed.input("email", "Email").autocomplete("username");
    let body = html! {
        @if let Some(refusal) = refusal { p.notice.bad role="alert" { (refusal) } }
        form method="post" action="/admin/sign-in" {
            input type="hidden" name="next" value=(typed.get("next"));
            @if !asks_for_email(usable) { (hidden_user_name("")) }
            @else if usable.iter().any(|account| account.email.is_empty()) {
                (email.hint("If you set this server up and have given no email, leave it empty."))
            } @else { (email.required()) }
            (typed.input("password", "Password").password("current-password").required())
            button.primary { "Sign in" }
        }
        p.hint {
            "Forgotten it? Ask an owner for a new link, or run " code { "webnav admin reset-password" } " on the server."
        }
    };
    (status, layout::alone("Sign in", body)).into_response()
}

/// Password managers file a password under a name.
fn hidden_user_name(email: &str) -> Markup {
    html! { input hidden name="account" autocomplete="username" value=(if email.is_empty() { "merchant" } else { email }); }
}

async fn enter(app: &App, headers: &HeaderMap, account: &Account, next: &str) -> Reply {
    let (secret, secure) = (random_id(), cookies::is_secure(headers, &app.config));
    if !passes::add_session(&app.db, &Session::id(app, &secret), account, cookies::SESSION.lifetime).await? {
        return Ok(Redirect::to("/admin/sign-in").into_response());
    }
    let mark = browser_mark(app, account, &random_id());
    let cookies = [cookies::SESSION.set(&secret, secure), cookies::BROWSER.set(&mark, secure)];
    Ok((AppendHeaders(cookies), Redirect::to(next)).into_response())
}

/// The session's CSRF token. A page asks for it before it sends a form, and so learns whether it still can.
pub async fn token(page: Page) -> String {
    page.session.csrf
}

pub async fn sign_out(page: Page) -> Reply {
    passes::end_session(&page.app.db, &page.session.id).await?;
    Ok(([cookies::SESSION.set("", page.is_secure)], Redirect::to("/admin/sign-in")).into_response())
}
