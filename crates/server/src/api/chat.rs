//! `/v1/chat`, `/v1/stop` and `/v1/forget`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, HeaderValue, header};
use secrecy::SecretString;
use serde_json::{Value, json};
use webnav_cards::strings::Lang;
use webnav_protocol::{ChatRequest, MAX_MESSAGE_CHARS};

use super::{Body, Refused, registered_site};
use crate::app::App;
use crate::base::{ClientAddress, Cost, random_id};
use crate::button::ButtonCommand;
use crate::conversation::{Channel, Conversation, Follower, Visit};
use crate::dispatch::{self, Request, RequestId, Started};
use crate::shop::call_log::Asker;
use crate::shop::{Caller, redacted};
use crate::site::Site;

const MAX_TOKEN_BYTES: usize = 8 * 1024;
const MAX_CONTEXT_BYTES: usize = 4 * 1024;
const MAX_PAGE_CHARS: usize = 500;
const REQUEST_ID_BYTES: std::ops::RangeInclusive<usize> = 22..=128;
pub(super) const MAX_TURNS: i64 = 5000;

const STREAM_HEADERS: [(&str, &str); 3] = [
    ("content-type", "text/event-stream"),
    ("cache-control", "no-store, no-transform"),
    // nginx holds a reply back without this.
    ("x-accel-buffering", "no"),
];

pub async fn chat(
    State(app): State<App>,
    address: ClientAddress,
    headers: HeaderMap,
    Body(body): Body<ChatRequest>,
) -> Result<Response, Refused> {
    let site = registered_site(&app, &body.site, &headers).await?;
    let lang = Lang::negotiate(&body.lang);
    // The only page of another origin that gets this far is the dashboard's preview.
    let is_preview =
        headers.get(header::ORIGIN).is_some_and(|page| site.origins.iter().all(|own| page != own));
    let channel = if is_preview { Channel::Preview } else { Channel::Widget };
    let follower = follow(&app, &site, channel, address, lang, without_own_token(body)).await;
    let follower = follower.map_err(|refused| refused.in_words(site.strings(lang)))?;
    Ok((STREAM_HEADERS, axum::body::Body::from_stream(follower.into_stream())).into_response())
}

async fn follow(
    app: &App,
    site: &Arc<Site>,
    channel: Channel,
    address: ClientAddress,
    lang: Lang,
    body: ChatRequest,
) -> Result<Follower, Refused> {
    let request = read_request(&body)?;
    let cost = match request {
        None => Cost::Look,
        Some(Request::Message(_) | Request::Choice { command: ButtonCommand::Retry, .. }) => Cost::Message,
        Some(Request::Choice { .. }) => Cost::Choice,
    };
    app.limits.admit_address(address, cost)?;
    // A resent first message must find the conversation that it started.
    let new_secret = body.conversation.is_empty().then(|| match body.id.as_str() {
        "" => random_id(),
        id => app.keys.hash("first message", &[&site.id, id]),
    });
    let id = conversation_id(app, new_secret.as_ref().unwrap_or(&body.conversation));
    let conversation = match app.conversations.find(&site.id, &id).await? {
        Some(conversation) => conversation,
        None if new_secret.is_none() => return Err(Refused::no_conversation()),
        None if request.is_none() => {
            return Err(Refused::bad_request("send `text`, `action` or `conversation`"));
        }
        None => Conversation::new(id.clone(), &site.id, channel),
    };
    let shop = app.shops.with_tools(site).await?;
    let mut follower = app.conversations.follow(shop.clone(), id.clone(), lang, body.after);
    if let Some(secret) = new_secret {
        follower.announce(secret);
    }
    let Some(request) = request else { return Ok(follower) };
    if conversation.turn >= MAX_TURNS {
        return Err(Refused::too_large(format!(
            "a conversation may have {MAX_TURNS} turns: start a new one"
        )));
    }
    if !conversation.is_busy() {
        app.limits.admit_shopper(&id, cost)?;
    }
    let visit = read_visit(&body, id.clone(), lang)?;
    let request_id = RequestId::new(&body.id, &conversation, &app.keys);
    let (assistant, draft) = (app.assistant.clone(), app.conversations.draft(&shop.site, conversation));
    let is_taken =
        match dispatch::start(assistant, draft, shop, visit, request_id.clone(), request, &mut follower)
            .await?
        {
            Started::Yes => true,
            Started::Busy => false,
            Started::Overtaken => {
                let winner = app.conversations.find(&site.id, &id).await?;
                winner.is_some_and(|winner| winner.memory.has_seen(&request_id.hashed))
            }
        };
    if is_taken { Ok(follower) } else { Err(Refused::busy()) }
}

/// A shopper can paste their token, and a page can put it in its address or its context.
fn without_own_token(mut body: ChatRequest) -> ChatRequest {
    let inputs = body.values.iter_mut().map(|input| &mut input.value);
    for text in
        [&mut body.text, &mut body.action, &mut body.page, &mut body.context].into_iter().chain(inputs)
    {
        *text = redacted(std::mem::take(text), &[&body.token]);
    }
    body
}

fn read_request(body: &ChatRequest) -> Result<Option<Request>, Refused> {
    let text = body.text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    if !body.id.is_empty() && !REQUEST_ID_BYTES.contains(&body.id.len()) {
        Err(Refused::bad_request("`id` must be from 22 to 128 random characters"))
    } else if !body.action.is_empty() {
        let command = serde_json::from_str(&body.action)
            .map_err(|_| Refused::bad_request("`action` is not a button's action"))?;
        Ok(Some(Request::Choice { command, entry: body.entry, values: body.values.clone() }))
    } else if text.chars().count() > MAX_MESSAGE_CHARS {
        Err(Refused::too_large(format!("a message may have {MAX_MESSAGE_CHARS} characters")))
    } else {
        Ok((!text.is_empty()).then(|| Request::Message(text.to_owned())))
    }
}

fn read_visit(body: &ChatRequest, conversation_id: String, lang: Lang) -> Result<Visit, Refused> {
    if body.context.len() > MAX_CONTEXT_BYTES {
        return Err(Refused::bad_request(format!(
            "what setContext is given may take {MAX_CONTEXT_BYTES} bytes as JSON"
        )));
    }
    // A short id could be guessed, and would then tell of another shopper's writes.
    if !body.browser.is_empty() && !REQUEST_ID_BYTES.contains(&body.browser.len()) {
        return Err(Refused::bad_request("`browser` must be from 22 to 128 random characters"));
    }
    let (token, user, browser) = (user_token(&body.token)?, body.user.clone(), body.browser.clone());
    Ok(Visit {
        caller: Caller { asker: Asker::Button, conversation_id, lang, token, user, browser, agent: None },
        page: page_address(&body.page),
        context: body.context.replace('\n', " "),
    })
}

pub(super) fn page_address(page: &str) -> String {
    page.chars().take_while(|letter| !"?#\n".contains(*letter)).take(MAX_PAGE_CHARS).collect()
}

pub fn user_token(token: &str) -> Result<Option<SecretString>, Refused> {
    if token.len() > MAX_TOKEN_BYTES || HeaderValue::from_str(token).is_err() {
        let detail =
            format!("the user token must fit in a header: one line of at most {MAX_TOKEN_BYTES} bytes");
        return Err(Refused::bad_request(detail));
    }
    Ok((!token.is_empty()).then(|| token.into()))
}

/// Only a hash of the secret is stored, so the database and the dashboard open no conversation.
pub fn conversation_id(app: &App, secret: &str) -> String {
    app.keys.hash("conversation", &[secret])
}

pub(super) async fn find_conversation(
    app: &App,
    headers: &HeaderMap,
    body: &ChatRequest,
) -> Result<Conversation, Refused> {
    let site = registered_site(app, &body.site, headers).await?;
    app.conversations
        .find(&site.id, &conversation_id(app, &body.conversation))
        .await?
        .ok_or_else(Refused::no_conversation)
}

/// No rate limit applies: Stop only saves work, and a shopper who has used up theirs may need it most.
pub async fn stop(
    State(app): State<App>,
    headers: HeaderMap,
    Body(body): Body<ChatRequest>,
) -> Result<Json<Value>, Refused> {
    app.conversations.stop_turn(&find_conversation(&app, &headers, &body).await?).await?;
    Ok(Json(json!({})))
}

pub async fn forget(
    State(app): State<App>,
    address: ClientAddress,
    headers: HeaderMap,
    Body(body): Body<ChatRequest>,
) -> Result<Json<Value>, Refused> {
    app.limits.admit_address(address, Cost::Look)?;
    let Conversation { id, site_id, .. } = find_conversation(&app, &headers, &body).await?;
    let patience = app.config.shop_timeouts.write() * 2;
    // The deletion has its own task, so that it goes on when the browser leaves.
    let forgetting =
        tokio::spawn(async move { app.conversations.stop_and_forget(&site_id, &id, patience).await });
    if forgetting.await.map_err(anyhow::Error::from)?? { Ok(Json(json!({}))) } else { Err(Refused::busy()) }
}
