//! Choosing the password, signing in and signing out.

use anyhow::{Result, anyhow};
use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use axum::extract::{Path, State};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use http::{HeaderMap, StatusCode};
use maud::{Markup, html};
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use super::access::Session;
use super::form::FormValues;
use super::page::Page;
use super::problem::{Problem, Reply};
use super::{cookies, layout};
use crate::app::App;
use crate::base::clock::{self, DAY, MINUTE, Millis};
use crate::base::{ClientAddress, random_bytes, random_id};
use crate::staff;

const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 10..=1000;
const ATTEMPT_WINDOW: Millis = 5 * MINUTE;
const ATTEMPTS_PER_SOURCE: i64 = 5;
const ATTEMPTS_FOR_ALL_STRANGERS: i64 = 30;

/// A hash takes 19 MB and a core, which shoppers need more.
static HASHING: Semaphore = Semaphore::const_new(1);

/// A link that lets whoever opens it within a day choose the password, once.
pub async fn password_link(app: &App) -> Result<String> {
    let secret = random_id();
    staff::add_password_link(&app.db, &link_id(app, &secret), clock::now() + DAY).await?;
    Ok(format!("{}/admin/set-up/{secret}", app.config.public_url()))
}

fn link_id(app: &App, secret: &str) -> String {
    app.keys.hash("password link", &[secret])
}

pub async fn show_set_up(State(app): State<App>, Path(link): Path<String>) -> Reply {
    check_link(&app, &link).await?;
    Ok(set_up_page(StatusCode::OK, None))
}

pub async fn set_up(
    State(app): State<App>,
    Path(link): Path<String>,
    headers: HeaderMap,
    typed: FormValues,
) -> Reply {
    check_link(&app, &link).await?;
    let password = password(&typed);
    if !PASSWORD_CHARS.contains(&password.chars().count()) {
        let cause =
            format!("The password needs {} to {} characters.", PASSWORD_CHARS.start(), PASSWORD_CHARS.end());
        return Ok(set_up_page(StatusCode::UNPROCESSABLE_ENTITY, Some(&cause)));
    }
    let hash =
        with_argon2(move |argon2| argon2.hash_password_with_salt(password.as_bytes(), &random_bytes::<16>()));
    let hash = hash.await?.map_err(|error| anyhow!("cannot hash the password: {error}"))?.to_string();
    if !staff::set_password(&app.db, &link_id(&app, &link), &hash, clock::now()).await? {
        return Err(spent_link());
    }
    enter(&app, &headers, &hash, "/admin").await
}

async fn check_link(app: &App, link: &str) -> Result<(), Problem> {
    if staff::has_pass(&app.db, &link_id(app, link), clock::now()).await? {
        Ok(())
    } else {
        Err(spent_link())
    }
}

fn spent_link() -> Problem {
    let detail =
        "A link works once, within a day. For a new one, run “webnav admin reset-password” on the server.";
    Problem::new(StatusCode::GONE, "This link no longer works", detail)
}

fn set_up_page(status: StatusCode, refusal: Option<&str>) -> Response {
    let hint = format!("At least {} characters.", PASSWORD_CHARS.start());
    let body = html! {
        p.muted { "It opens the dashboard of every site here." }
        @if let Some(refusal) = refusal { p.notice.bad role="alert" { (refusal) } }
        form method="post" {
            (account())
            (FormValues::default().input("password", "Password").password("new-password").hint(&hint).required())
            button.primary { "Save and continue" }
        }
    };
    (status, layout::alone("Choose a password", body)).into_response()
}

pub async fn show(State(app): State<App>, typed: FormValues) -> Reply {
    stored_hash(&app).await?;
    Ok(sign_in_page(&typed, StatusCode::OK, None))
}

pub async fn sign_in(
    State(app): State<App>,
    address: ClientAddress,
    headers: HeaderMap,
    typed: FormValues,
) -> Reply {
    let hash = stored_hash(&app).await?;
    let limits = attempt_limits(&app, &hash, address, &headers);
    if !staff::admit_sign_in(&app.db, &limits, clock::now(), ATTEMPT_WINDOW).await? {
        let cause = format!("Too many wrong passwords. Try again in {} minutes.", ATTEMPT_WINDOW / MINUTE);
        return Ok(sign_in_page(&typed, StatusCode::TOO_MANY_REQUESTS, Some(&cause)));
    }
    let password = password(&typed);
    let stored =
        PasswordHash::new(&hash).map_err(|error| anyhow!("the stored password is damaged: {error}"))?;
    if with_argon2(move |argon2| argon2.verify_password(password.as_bytes(), &stored)).await?.is_err() {
        tracing::warn!(?address, "a wrong dashboard password");
        return Ok(sign_in_page(&typed, StatusCode::UNPROCESSABLE_ENTITY, Some("That is not the password.")));
    }
    staff::forgive_sign_in(&app.db, &limits).await?;
    let next = typed.get("next");
    let is_ours = next.starts_with("/admin/") && next.bytes().all(|byte| byte.is_ascii_graphic());
    enter(&app, &headers, &hash, if is_ours { next } else { "/admin" }).await
}

async fn stored_hash(app: &App) -> Result<String, Problem> {
    let detail = "Open the set-up link that the server printed when it started. For a new one, run \
                  “webnav admin reset-password” on the server.";
    staff::password_hash(&app.db).await?.ok_or(Problem::new(StatusCode::FORBIDDEN, "Not set up yet", detail))
}

/// A browser that has signed in before counts alone, so no stranger's guesses can keep it out.
fn attempt_limits(app: &App, hash: &str, address: ClientAddress, headers: &HeaderMap) -> Vec<(String, i64)> {
    let is_ours =
        |mark: &String| mark.split_once('.').is_some_and(|(id, _)| *mark == browser_mark(app, hash, id));
    if let Some(mark) = cookies::BROWSER.read(headers).filter(is_ours) {
        return vec![(app.keys.hash("attempts", &[&mark]), ATTEMPTS_PER_SOURCE)];
    }
    vec![
        ("strangers".to_owned(), ATTEMPTS_FOR_ALL_STRANGERS),
        (app.keys.hash("attempts", &[&format!("{address:?}")]), ATTEMPTS_PER_SOURCE),
    ]
}

/// Good until the password changes.
fn browser_mark(app: &App, hash: &str, id: &str) -> String {
    format!("{id}.{}", app.keys.hash("browser", &[hash, id]))
}

fn sign_in_page(typed: &FormValues, status: StatusCode, refusal: Option<&str>) -> Response {
    let body = html! {
        @if let Some(refusal) = refusal { p.notice.bad role="alert" { (refusal) } }
        form method="post" action="/admin/sign-in" {
            input type="hidden" name="next" value=(typed.get("next"));
            (account())
            (typed.input("password", "Password").password("current-password").required())
            button.primary { "Sign in" }
        }
        p.hint { "Forgotten it? Run " code { "webnav admin reset-password" } " on the server." }
    };
    (status, layout::alone("Sign in", body)).into_response()
}

/// Password managers file a password under a name.
fn account() -> Markup {
    html! { input hidden name="account" autocomplete="username" value="merchant"; }
}

async fn enter(app: &App, headers: &HeaderMap, hash: &str, next: &str) -> Reply {
    let (secret, now, secure) = (random_id(), clock::now(), cookies::is_secure(headers, &app.config));
    if !staff::add_session(
        &app.db,
        &Session::new(app, &secret).id,
        hash,
        now,
        now + cookies::SESSION.lifetime,
    )
    .await?
    {
        return Ok(Redirect::to("/admin/sign-in").into_response());
    }
    let mark = browser_mark(app, hash, &random_id());
    let cookies = [cookies::SESSION.set(&secret, secure), cookies::BROWSER.set(&mark, secure)];
    Ok((AppendHeaders(cookies), Redirect::to(next)).into_response())
}

pub async fn sign_out(page: Page) -> Reply {
    staff::end_session(&page.app.db, &page.session.id).await?;
    Ok(([cookies::SESSION.set("", page.is_secure)], Redirect::to("/admin/sign-in")).into_response())
}

/// Keyboards spell the same characters in different ways.
fn password(typed: &FormValues) -> String {
    typed.get("password").chars().take(4 * PASSWORD_CHARS.end()).nfkc().collect()
}

async fn with_argon2<T: Send + 'static>(work: impl FnOnce(Argon2) -> T + Send + 'static) -> Result<T> {
    let turn = HASHING.acquire().await?;
    let work = move || {
        let _turn = turn;
        work(Argon2::default())
    };
    Ok(tokio::task::spawn_blocking(work).await?)
}
