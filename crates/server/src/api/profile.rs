//! `/v1/site` and `/v1/preview`: what a widget can ask without a conversation.

use std::time::Duration;

use axum::Json;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, header};
use serde::Deserialize;
use serde_json::Value;
use webnav_cards::ToolResult;
use webnav_cards::strings::Lang;
use webnav_protocol::{Button, ChatRequest, Preview, SiteProfile};

use super::encoding::Encoding;
use super::{Body, Refused, registered_site};
use crate::app::App;
use crate::base::{ClientAddress, Cost};
use crate::conversation::{Person, menu};
use crate::shop::Shop;

/// A shop that is slow to list its tools does not keep the panel from opening.
const WAIT_FOR_TOOLS: Duration = Duration::from_secs(2);

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SiteQuery {
    pub site: String,
    pub lang: String,
}

pub async fn profile(
    State(app): State<App>,
    address: ClientAddress,
    headers: HeaderMap,
    Query(query): Query<SiteQuery>,
) -> Result<Response, Refused> {
    app.limits.admit_address(address, Cost::Look)?;
    let site = registered_site(&app, &query.site, &headers).await?;
    let shop = match tokio::time::timeout(WAIT_FOR_TOOLS, app.shops.with_tools(&site)).await {
        Ok(shop) => shop?,
        Err(_) => app.shops.of(&site)?,
    };
    // The catalogue is fetched now, since the shopper is about to search it.
    tokio::spawn({
        let shop = shop.clone();
        async move { shop.catalogue().await }
    });
    let (profile, encoding) =
        (site_profile(&app, &shop, Lang::negotiate(&query.lang)), Encoding::accepted(&headers));
    let (_, body) = encoding.encode(serde_json::to_vec(&profile).expect("a profile is plain data")).await?;
    let headers = [(header::CONTENT_TYPE, "application/json"), (header::VARY, "accept-encoding")];
    Ok((headers, encoding.header(), body).into_response())
}

pub fn site_profile(app: &App, shop: &Shop, lang: Lang) -> SiteProfile {
    let (site, settings) = (&shop.site, &shop.site.settings);
    let strings = site.strings(lang);
    let default_greeting = if app.assistant.has_model() { "chat.greeting" } else { "chat.greeting_guided" };
    let starter =
        |question: &String| Button { label: question.clone(), prompt: question.clone(), ..Button::default() };
    SiteProfile {
        name: site.name().to_owned(),
        logo: settings.logo.clone(),
        greeting: if settings.greeting.is_empty() {
            strings.get(default_greeting)
        } else {
            &settings.greeting
        }
        .to_owned(),
        accent: settings.accent.clone(),
        theme: settings.theme.name().to_owned(),
        lang: lang.tag().to_owned(),
        rtl: lang.rtl(),
        ai: app.assistant.has_model(),
        contact_url: settings.contact_link(),
        menu: settings.starters.iter().map(starter).chain(menu(shop, Person::Away, strings)).collect(),
        strings: strings.widget(),
    }
}

pub async fn preview(
    State(app): State<App>,
    address: ClientAddress,
    headers: HeaderMap,
    Body(body): Body<ChatRequest>,
) -> Result<Json<Preview>, Refused> {
    app.limits.admit_address(address, Cost::Choice)?;
    let site = registered_site(&app, &body.site, &headers).await?;
    let mut pasted: Value = match serde_json::from_str(body.text.trim_start_matches('\u{feff}')) {
        Ok(pasted) => pasted,
        Err(error) => {
            return Ok(Json(Preview { card: None, notes: vec![format!("This is not JSON: {error}.")] }));
        }
    };
    let result =
        ToolResult::read(if pasted.get("jsonrpc").is_some() { pasted["result"].take() } else { pasted });
    let drawn = app
        .shops
        .of(&site)?
        .with_card_context(Lang::negotiate(&body.lang), |context| context.card("", &result));
    Ok(Json(Preview { card: drawn.card, notes: drawn.notes }))
}
