//! An MCP server that issues sessions and can lose them.

use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};

use super::TestApp;
use super::writes::{REFUND, allow_origin, refunded};

#[derive(Default)]
pub struct SessionShop {
    pub sessions: Vec<String>,
    /// Each `ping` and tool call, with `404` after those that were turned away.
    pub heard: Vec<String>,
    pub loses_session_after_ping: bool,
    pub never_answers_ping: bool,
}

impl SessionShop {
    /// With a server whose site uses it.
    pub async fn start() -> (Arc<Mutex<Self>>, TestApp) {
        let shop = Arc::<Mutex<Self>>::default();
        let origin = super::serve(Router::new().route("/mcp", post(endpoint)).with_state(shop.clone())).await;
        let app = TestApp::with(|app| {
            app.use_model();
            allow_origin(app, &origin);
        })
        .await;
        app.change_settings(json!({ "actions": { "endpoint": format!("{origin}/mcp") } })).await;
        (shop, app)
    }

    /// None for no answer at all.
    fn answer(&mut self, headers: &HeaderMap, request: &Value) -> Option<Response> {
        let reply = |result| Json(json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }));
        let method = request["method"].as_str().unwrap();
        if method == "initialize" {
            let id = format!("session-{}", fastrand::u64(..));
            self.sessions.push(id.clone());
            let result = json!({ "protocolVersion": "2025-11-25", "capabilities": { "tools": {} } });
            return Some(([("mcp-session-id", id)], reply(result)).into_response());
        }
        let is_known = self.sessions.iter().any(|id| headers["mcp-session-id"] == id);
        if matches!(method, "ping" | "tools/call") {
            let name = request["params"]["name"].as_str().unwrap_or(method);
            self.heard.push(if is_known { name.to_owned() } else { format!("{name} 404") });
        }
        let result = match method {
            _ if !is_known => return Some(StatusCode::NOT_FOUND.into_response()),
            "ping" if self.never_answers_ping => return None,
            "ping" if self.loses_session_after_ping => {
                self.sessions.clear();
                json!({})
            }
            "tools/list" => {
                json!({ "tools": [{ "name": REFUND }, { "name": "query_order", "annotations": { "readOnlyHint": true } }] })
            }
            "tools/call" => refunded(),
            _ => json!({}),
        };
        Some(reply(result).into_response())
    }
}

async fn endpoint(
    State(shop): State<Arc<Mutex<SessionShop>>>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Response {
    let answer = shop.lock().unwrap().answer(&headers, &request);
    match answer {
        Some(answer) => answer,
        None => std::future::pending().await,
    }
}
