//! `/mcp`: JSON-RPC over plain HTTP, and who a call is for.

mod results;
mod tools;

use std::sync::Arc;

use axum::{
    Json,
    body::Bytes,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{Shop, identity::Purpose};

const MAX_DID_BYTES: usize = 200;

pub async fn endpoint(State(shop): State<Arc<Shop>>, headers: HeaderMap, body: Bytes) -> Response {
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    let expected = shop.config.mcp_auth_token.as_ref().or(shop.config.vouching_token.as_ref());
    let is_webnav = expected.is_some_and(|expected| presents(&shop, header("authorization"), expected));
    if shop.config.mcp_auth_token.is_some() && !is_webnav {
        let message = "Send MCP_AUTH_TOKEN in the header `Authorization: Bearer TOKEN`.";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], message).into_response();
    }
    let request: Value = match serde_json::from_slice(&body) {
        Ok(request) => request,
        Err(error) => return reply(&Value::Null, Err((-32700, format!("The body is not JSON: {error}")))),
    };
    let Some(method) = request["method"].as_str() else {
        return reply(&request["id"], Err((-32600, "A request is one object with a method.".into())));
    };
    let Some(id) = request.get("id") else {
        return StatusCode::ACCEPTED.into_response();
    };
    let outcome = match method {
        "initialize" => Ok(json!({
            "protocolVersion": "2024-11-05",
            "serverInfo": { "name": "fellwick", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": { "tools": {} },
        })),
        "ping" => Ok(json!({})),
        "tools/list" => Ok(tools::list()),
        "tools/call" => {
            let now = Timestamp::now();
            // Anyone can type a DID into a header. It counts only when the token shows that Webnav sent it.
            let did = if is_webnav { header("x-webnav-agent-did") } else { None };
            let call = tools::Call {
                shop: &shop,
                name: request["params"]["name"].as_str().unwrap_or_default(),
                arguments: &request["params"]["arguments"],
                customer: customer(&shop, header("x-webnav-user-token"), did, now),
                idempotency_key: header("idempotency-key").filter(|key| !key.is_empty()),
                now,
            };
            call.run().ok_or_else(|| (-32602, format!("There is no tool named \"{:.80}\".", call.name)))
        }
        _ => Err((-32601, format!("There is no method named \"{method:.80}\"."))),
    };
    reply(id, outcome)
}

fn presents(shop: &Shop, authorization: Option<&str>, expected: &str) -> bool {
    authorization.and_then(|value| value.split_once(' ')).is_some_and(|(scheme, token)| {
        let signature = shop.signer.sign(Purpose::McpAuth, expected);
        scheme.eq_ignore_ascii_case("bearer")
            && shop.signer.verify(Purpose::McpAuth, token.trim(), &signature)
    })
}

fn customer(shop: &Shop, token: Option<&str>, did: Option<&str>, now: Timestamp) -> Option<String> {
    if let Some(token) = token {
        return shop.signer.open(Purpose::Token, token, now).map(|claims| claims.customer);
    }
    did.filter(|did| did.starts_with("did:") && did.len() <= MAX_DID_BYTES).map(str::to_owned)
}

fn reply(id: &Value, outcome: Result<Value, (i32, String)>) -> Response {
    Json(match outcome {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err((code, message)) => {
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
        }
    })
    .into_response()
}
