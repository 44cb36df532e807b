//! `/v1/thread` and `/v1/leave`: what a browser that has an open thread asks and tells.

use axum::Json;
use axum::extract::State;
use http::HeaderMap;
use serde_json::{Value, json};
use webnav_cards::strings::Lang;
use webnav_protocol::ChatRequest;

use super::chat::find_conversation;
use super::{Body, Refused, registered_site};
use crate::app::App;
use crate::base::{ClientAddress, Cost};
use crate::inbox::takeover::{self, Step};
use crate::inbox::threads::{self, ThreadState};

/// Notes that the shopper has seen the conversation up to `after`, and says whether a reply waits or may come.
pub async fn status(
    State(app): State<App>,
    address: ClientAddress,
    headers: HeaderMap,
    Body(body): Body<ChatRequest>,
) -> Result<Json<Value>, Refused> {
    app.limits.admit_address(address, Cost::Look)?;
    let conversation = find_conversation(&app, &headers, &body).await?;
    if body.after > 0 {
        app.db.write(vec![threads::see(&conversation.id, body.after.min(conversation.revision))]).await?;
    }
    let thread = threads::find(&app.db, &conversation.id).await?;
    let unseen = thread.as_ref().is_some_and(|thread| thread.has_unseen_reply());
    let open = unseen || thread.is_some_and(|it| it.state != ThreadState::Closed && it.person.is_in_touch());
    let mut status = json!({ "open": open, "unseen": unseen });
    if unseen {
        let site = registered_site(&app, &body.site, &headers).await?;
        status["notice"] = site.strings(Lang::negotiate(&conversation.lang)).get("inbox.new_reply").into();
    }
    Ok(Json(status))
}

/// The shopper has started over, so the staff learn that no chat will show their reply.
pub async fn leave(
    State(app): State<App>,
    address: ClientAddress,
    headers: HeaderMap,
    Body(body): Body<ChatRequest>,
) -> Result<Json<Value>, Refused> {
    app.limits.admit_address(address, Cost::Choice)?;
    let site = registered_site(&app, &body.site, &headers).await?;
    let conversation = find_conversation(&app, &headers, &body).await?;
    if conversation.memory.staff.person.is_in_touch() {
        let patience = app.config.shop_timeouts.write() * 2;
        takeover::take(&app.conversations, &site, &conversation.id, &Step::Leave, patience).await?;
    }
    Ok(Json(json!({})))
}
