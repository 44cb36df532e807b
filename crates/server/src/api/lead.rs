//! `/v1/lead`: contact details that the page itself has collected.

use axum::Json;
use axum::extract::State;
use http::HeaderMap;
use serde_json::{Value, json};
use webnav_protocol::{Lead, MAX_MESSAGE_CHARS};

use super::chat::{conversation_id, page_address};
use super::{Body, Refused, registered_site};
use crate::app::App;
use crate::base::{ClientAddress, Cost};
use crate::inbox::{self, Details, Filed};
use crate::site::contact::{self, MAX_NAME_CHARS};

pub async fn lead(
    State(app): State<App>,
    address: ClientAddress,
    headers: HeaderMap,
    Body(lead): Body<Lead>,
) -> Result<Json<Value>, Refused> {
    let site = registered_site(&app, &lead.site, &headers).await?;
    let details = read(&lead)?;
    app.limits.admit_address(address, Cost::Lead)?;
    // A conversation that has gone is no reason to lose the lead.
    let conversation = app.conversations.find(&site.id, &conversation_id(&app, &lead.conversation)).await?;
    match inbox::file_lead(
        &app.db,
        &app.conversations,
        &site,
        conversation,
        details,
        &page_address(&lead.page),
    )
    .await?
    {
        Filed::Yes => Ok(Json(json!({}))),
        Filed::TooMany(limit) => Err(Refused::rate_limited(&limit)),
    }
}

fn read(lead: &Lead) -> Result<Details, Refused> {
    let too_long = |member, limit| Refused::too_large(format!("`{member}` may have {limit} characters"));
    let details = Details {
        name: contact::line(&lead.name, MAX_NAME_CHARS).ok_or_else(|| too_long("name", MAX_NAME_CHARS))?,
        email: contact::email(&lead.email)
            .ok_or_else(|| Refused::bad_request("`email` is not an email address"))?,
        phone: contact::phone(&lead.phone)
            .ok_or_else(|| Refused::bad_request("`phone` is not a phone number"))?,
        message: contact::message(&lead.message).ok_or_else(|| too_long("message", MAX_MESSAGE_CHARS))?,
    };
    if details.email.is_empty() && details.phone.is_empty() && details.message.is_empty() {
        return Err(Refused::bad_request("a lead needs `email`, `phone` or `message`"));
    }
    Ok(details)
}
