//! `/v1/agent/tools` and `/v1/agent/call`: the tools that the page offers through WebMCP.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Response};
use http::HeaderMap;
use serde::Deserialize;
use serde_json::{Value, json};
use webnav_protocol::AgentTool;

use super::{handoff, seconds};
use crate::api::{Body, Refused, registered_site, user_token};
use crate::app::App;
use crate::base::{ClientAddress, Cost};
use crate::shop::call_log::Asker;
use crate::shop::gate::{self, Verdict};
use crate::shop::{Caller, Shop, Tool, code};
use crate::site::origin;

const HANDOFF_TOOL: &str = "contact_on_muretai";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PageRequest {
    site: String,
    tool: String,
    arguments: Value,
    token: Option<String>,
}

/// This is checked on every call, so a tool is withdrawn as soon as it needs confirmation.
pub fn may_offer(tool: &Tool) -> bool {
    !tool.ruling.needs_confirmation() && tool.name() != HANDOFF_TOOL
}

fn offered(shop: &Shop) -> impl Iterator<Item = &Arc<Tool>> {
    let chosen = &shop.site.settings.agents.page_tools;
    shop.tools.enabled().filter(|tool| may_offer(tool) && chosen.contains(tool.name()))
}

pub async fn tools(
    State(app): State<App>,
    address: ClientAddress,
    headers: HeaderMap,
    Query(query): Query<PageRequest>,
) -> Result<Json<Vec<AgentTool>>, Refused> {
    app.limits.admit_address(address, Cost::Look)?;
    let site = registered_site(&app, &query.site, &headers).await?;
    let handoff = handoff::is_offered(&site, seconds()).then(|| AgentTool {
        name: HANDOFF_TOOL.to_owned(),
        description: "How to reach this shop's agent on muretai (connect and send a signed message). \
                      Use it for orders, refunds and anything else that commits."
            .to_owned(),
        input_schema: json!({ "type": "object", "properties": {} }).to_string(),
    });
    let shop = app.shops.of(&site)?;
    let reads = offered(&shop).map(|tool| AgentTool {
        name: tool.name().to_owned(),
        // Browsers refuse a tool that has no description.
        description: match tool.spec.description.trim() {
            "" => tool.title(site.strings(Caller::server().lang)),
            description => description.to_owned(),
        },
        input_schema: tool.spec.input_schema.to_string(),
    });
    Ok(Json(handoff.into_iter().chain(reads).collect()))
}

/// The page passes any response straight to the agent, so a refusal is shaped as a tool result too.
pub async fn call(
    State(app): State<App>,
    address: ClientAddress,
    headers: HeaderMap,
    body: Result<Body<PageRequest>, Refused>,
) -> Response {
    match async { run(app, address, &headers, body?.0).await }.await {
        Ok(result) => Json(result).into_response(),
        Err(refused) => {
            let (status, refusal) = refused.into_parts();
            let error = json!({ "ok": false, "error_code": refusal.code, "message": refusal.detail });
            (status, Json(result(error))).into_response()
        }
    }
}

async fn run(
    app: App,
    address: ClientAddress,
    headers: &HeaderMap,
    request: PageRequest,
) -> Result<Value, Refused> {
    app.limits.admit_address(address, Cost::Choice)?;
    let site = registered_site(&app, &request.site, headers).await?;
    if request.tool == HANDOFF_TOOL
        && let Some(envelope) = handoff::envelope(&app, &site, &origin::origin(&request.site)?).await?
    {
        return Ok(envelope);
    }
    let token = user_token(&request.token.unwrap_or_default())?;
    let caller = Caller { asker: Asker::PageAgent, token, ..Caller::server() };
    if caller.token.is_some() {
        app.limits.admit_shopper(&caller.binding(&app.keys).credential, Cost::Choice)?;
    } else {
        app.limits.admit_guest_agent(&site.id)?;
    }
    let shop = app.shops.with_tools(&site).await?;
    let (name, arguments) =
        (request.tool, if request.arguments.is_null() { json!({}) } else { request.arguments });
    // The call runs in its own task, so that it is still logged if the page goes away.
    let answered = tokio::spawn(async move {
        if offered(&shop).any(|tool| tool.name() == name)
            && let Verdict::Answered(answer) = gate::request(&shop, &caller, &name, arguments).await
        {
            return *answer;
        }
        let cause = "no tool of that name is offered to agents in the page".to_owned();
        gate::refuse(&shop, &caller, &name, &json!({}), code::NO_SUCH_TOOL, cause).await
    });
    let answer = answered.await.map_err(anyhow::Error::from)?;
    let mut told = answer.to_json();
    if answer.result.display.is_some()
        && let Some(card) = &answer.card
    {
        told["card"] = webnav_cards::plain_text(card).into();
    }
    Ok(result(told))
}

/// The result is repeated as text, because bridges from WebMCP to MCP pass on only `content`.
fn result(told: Value) -> Value {
    json!({
        "content": [{ "type": "text", "text": told.to_string() }],
        "isError": told["ok"] != true,
        "structuredContent": told,
    })
}
