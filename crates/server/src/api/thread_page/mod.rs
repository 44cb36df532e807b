//! The page that a mail to a shopper links to. It shows the thread's messages and takes an answer. The link
//! opens nothing else of the conversation, and reaches neither the assistant nor a tool.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Form, Router, middleware};
use http::{HeaderMap, HeaderValue, StatusCode, header};
use maud::{DOCTYPE, Markup, html};
use serde::Deserialize;
use webnav_cards::link;
use webnav_cards::strings::{Lang, Replacements, Strings};
use webnav_protocol::{MAX_MESSAGE_CHARS, Mark};

use super::Refused;
use super::chat::MAX_TURNS;
use crate::app::App;
use crate::base::{ClientAddress, Cost, random_id};
use crate::conversation::Conversation;
use crate::inbox::takeover::{self, Step, Taken};
use crate::inbox::{messages, threads};
use crate::site::{Site, contact};

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; form-action 'self'; \
         base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    // The address is the key to the thread.
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-robots-tag", "noindex"),
];

pub fn routes() -> Router<App> {
    let file = |kind, text| get(move || async move { ([(header::CONTENT_TYPE, kind)], text) });
    Router::new()
        .route("/thread/page.css", file("text/css; charset=utf-8", include_str!("page.css")))
        .route("/thread/page.js", file("text/javascript; charset=utf-8", include_str!("page.js")))
        .route("/thread/{token}", get(show).post(answer))
        .route("/thread/{token}/seen", post(see))
        .layer(middleware::map_response(async |mut response: Response| {
            for (name, value) in HEADERS {
                response.headers_mut().insert(name, HeaderValue::from_static(value));
            }
            response
        }))
}

struct Linked {
    app: App,
    site: Arc<Site>,
    conversation: Conversation,
}

impl Linked {
    async fn open(app: App, token: &str) -> anyhow::Result<Option<Self>> {
        let Some(thread) = app.notifier.linked_thread(token).await? else { return Ok(None) };
        let site = app.sites.get(&thread.site_id).await?;
        let conversation = app.conversations.find(&thread.site_id, &thread.conversation_id).await?;
        Ok(site.zip(conversation).map(|(site, conversation)| Self { app, site, conversation }))
    }

    fn strings(&self) -> Strings<'_> {
        self.site.strings(Lang::negotiate(&self.conversation.lang))
    }

    async fn messages(&self) -> anyhow::Result<Markup> {
        let strings = self.strings();
        Ok(html! {
            @for message in messages::all(&self.app.db, &self.conversation.id).await? {
                article.staff[message.is_from_staff] {
                    h2 dir="auto" {
                        @if !message.is_from_staff { (strings.get("widget.you")) }
                        @else if message.author.is_empty() { (strings.get("widget.person")) }
                        @else { (message.author) }
                    }
                    // Whoever left the address chose the request's words, so only the staff's become links.
                    p dir="auto" { @if message.is_from_staff { (with_links(&message.text)) } @else { (message.text) } }
                }
            }
        })
    }

    /// `unsent` is an answer that was refused, and why.
    async fn page(&self, unsent: Option<(&str, &str)>) -> anyhow::Result<Markup> {
        let (strings, (typed, refusal)) = (self.strings(), unsent.unzip());
        let title = strings.fill("inbox.thread_title", &[("shop", self.site.name())]);
        let body = html! {
            div #messages role="log" aria-label=(title) { (self.messages().await?) }
            form method="post" {
                @if let Some(refusal) = refusal { p role="alert" { (refusal) } }
                input type="hidden" name="id" value=(random_id());
                label for="answer" { (strings.get("inbox.thread_answer")) }
                textarea #answer name="text" rows="3" required dir="auto" maxlength=(MAX_MESSAGE_CHARS) { (typed.unwrap_or_default()) }
                button { (strings.get("widget.send")) }
            }
            a href=(self.site.origins[0]) { (self.site.name()) }
        };
        Ok(document(strings.lang(), &title, body))
    }

    async fn take_answer(&self, address: ClientAddress, answer: &Answer) -> Result<(), Refused> {
        let Self { app, site, conversation } = self;
        app.limits.admit_address(address, Cost::Message)?;
        app.limits.admit_shopper(&conversation.id, Cost::Message)?;
        let (Some(text), true) = (contact::message(&answer.text), conversation.turn < MAX_TURNS) else {
            return Err(Refused::too_large("the message or the thread is too long".to_owned()));
        };
        if text.is_empty() {
            return Ok(());
        }
        let step = Step::Answer { id: &app.keys.hash("request", &[&answer.id]), text };
        let patience = app.config.shop_timeouts.write();
        match takeover::take(&app.conversations, site, &conversation.id, &step, patience).await? {
            Taken::Yes => Ok(self.note_seen().await?),
            Taken::Gone => Err(Refused::no_conversation()),
            Taken::Busy => Err(Refused::busy()),
        }
    }

    async fn note_seen(&self) -> anyhow::Result<()> {
        self.app
            .db
            .write(vec![threads::see(&self.conversation.id, self.conversation.revision)])
            .await
            .map(drop)
    }
}

fn with_links(text: &str) -> Markup {
    let marks = link::linked(text);
    html! {
        @for (index, mark) in marks.iter().enumerate() {
            @if let Mark::Text(text) = mark {
                @if let Some(Mark::Link(url)) = marks[..index].last() { a href=(url) { (text) } } @else { (text) }
            }
        }
    }
}

fn document(lang: Lang, title: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang=(lang.tag()) dir=(if lang.rtl() { "rtl" } else { "ltr" }) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="icon" href="data:,";
                link rel="stylesheet" href="/thread/page.css";
                script type="module" src="/thread/page.js" {}
            }
            body { main { h1 { (title) } (body) } }
        }
    }
}

fn gone(headers: &HeaderMap) -> Response {
    let wanted = headers.get(header::ACCEPT_LANGUAGE).and_then(|tags| tags.to_str().ok());
    let (lang, usual) = (Lang::negotiate(wanted.unwrap_or_default()), Replacements::new());
    let page = document(lang, Strings::new(lang, &usual).get("inbox.thread_gone"), html! {});
    (StatusCode::NOT_FOUND, page).into_response()
}

/// Mail filters open links too, so opening the page does not yet count as seeing it.
async fn show(
    State(app): State<App>,
    Path(token): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Refused> {
    let Some(linked) = Linked::open(app, &token).await? else { return Ok(gone(&headers)) };
    Ok(linked.page(None).await?.into_response())
}

/// The page's script asks for the messages while they are on screen.
async fn see(
    State(app): State<App>,
    Path(token): Path<String>,
    address: ClientAddress,
) -> Result<Markup, Refused> {
    app.limits.admit_address(address, Cost::Look)?;
    let linked = Linked::open(app, &token).await?.ok_or_else(Refused::no_conversation)?;
    linked.note_seen().await?;
    Ok(linked.messages().await?)
}

#[derive(Deserialize)]
struct Answer {
    id: String,
    text: String,
}

async fn answer(
    State(app): State<App>,
    Path(token): Path<String>,
    address: ClientAddress,
    headers: HeaderMap,
    Form(answer): Form<Answer>,
) -> Result<Response, Refused> {
    let Some(linked) = Linked::open(app, &token).await? else { return Ok(gone(&headers)) };
    let Err(refused) = linked.take_answer(address, &answer).await else {
        return Ok(Redirect::to(&format!("/thread/{token}#answer")).into_response());
    };
    let (status, refusal) = refused.in_words(linked.strings()).into_parts();
    Ok((status, linked.page(Some((&answer.text, &refusal.message))).await?).into_response())
}
