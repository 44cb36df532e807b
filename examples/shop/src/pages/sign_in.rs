//! Signing in and out, and the token that the page hands to the widget.

use axum::{
    Form, Json,
    http::header,
    response::{IntoResponse, Redirect, Response},
};
use maud::html;
use serde::Deserialize;
use serde_json::{Value, json};
use url::{Position, Url};

use super::{COOKIE, Visit, form_page, layout::alert};
use crate::identity::{Purpose, SESSION_SECONDS};

const MAX_NAME_CHARS: usize = 60;

#[derive(Deserialize)]
pub struct SignIn {
    name: String,
}

pub async fn form(visit: Visit) -> Response {
    show(&visit, "", None)
}

fn show(visit: &Visit, name: &str, mistake: Option<&str>) -> Response {
    let main = html! {
        .narrow {
            p.eyebrow { "Demo account" }
            h1 { "Come in out of the rain." }
            p.lede {
                "This is a demo, so there is no password. "
                "Any name opens an account, with one delivered order in it to track or return."
            }
            form.sheet method="post" {
                (alert(mistake))
                label.field {
                    "Name"
                    input name="name" value=(name) maxlength=(MAX_NAME_CHARS)
                        autocomplete="off" dir="auto" required autofocus;
                }
                button.button { "Sign in" }
                p.muted { "Anyone who types the same name gets the same account, so enter nothing private." }
            }
        }
    };
    form_page(visit.page("Sign in", main), mistake)
}

pub async fn submit(visit: Visit, Form(SignIn { name }): Form<SignIn>) -> Response {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
        return show(&visit, &name, Some(&format!("Type a name of 1 to {MAX_NAME_CHARS} characters.")));
    }
    let signer = &visit.shop.signer;
    let session = signer.seal(Purpose::Session, &signer.sign_in(&name, visit.now));
    with_cookie(&visit, &session, SESSION_SECONDS, &next_page(&visit).unwrap_or("/".into()))
}

/// Where `?next=` leads, if that is within the shop.
fn next_page(visit: &Visit) -> Option<String> {
    let shop = Url::parse(&visit.shop.config.public_url).ok()?;
    let next = shop.join(&visit.query("next")?).ok()?;
    let within =
        next.origin() == shop.origin() && next.path().starts_with('/') && !next.path().starts_with("//");
    within.then(|| next[Position::BeforePath..].to_owned())
}

pub async fn sign_out(visit: Visit) -> Response {
    with_cookie(&visit, "", 0, "/")
}

fn with_cookie(visit: &Visit, value: &str, seconds: i64, next: &str) -> Response {
    let secure = if visit.shop.config.public_url.starts_with("https:") { "; Secure" } else { "" };
    let cookie = format!("{COOKIE}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{secure}");
    ([(header::SET_COOKIE, cookie)], Redirect::to(next)).into_response()
}

/// Tells shop.js who is signed in. A guest gets status 200 too, so that the browser logs no error.
pub async fn session(visit: Visit) -> Json<Value> {
    let user = visit.shopper.as_ref().map(|shopper| {
        let (claims, refresh_in) = shopper.current_token(visit.now);
        let token = visit.shop.signer.seal(Purpose::Token, &claims);
        json!({ "token": token, "userId": claims.customer, "refreshIn": refresh_in })
    });
    let panel = visit.orders_panel(&visit.query("page").unwrap_or("/".into()));
    Json(json!({ "user": user, "panel": panel.into_string() }))
}
