//! An OpenAI-compatible server that says what it is told to, and records what it was asked.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use http::StatusCode;
use serde_json::{Value, json};
use tokio::sync::mpsc;

pub enum Says {
    Text(&'static str),
    Calls(Vec<(&'static str, Value)>),
    /// Streams each token as the test sends it, and ends when the sender is dropped.
    Slowly(mpsc::UnboundedReceiver<String>),
    Status(u16),
    /// Refuses with this status and this error message.
    Refusal(u16, &'static str),
    /// Says this much and meets the token cap.
    Cut(&'static str),
}

#[derive(Clone)]
pub struct ScriptedModel {
    pub url: String,
    script: Arc<Mutex<Script>>,
}

#[derive(Default)]
struct Script {
    replies: VecDeque<Says>,
    requests: Vec<Value>,
}

impl ScriptedModel {
    pub async fn start() -> Self {
        let script = Arc::<Mutex<Script>>::default();
        let origin =
            super::serve(Router::new().route("/v1/chat/completions", post(reply)).with_state(script.clone()))
                .await;
        Self { url: format!("{origin}/v1/"), script }
    }

    /// Queues replies. With none left it says "Done."
    pub fn will(&self, replies: impl IntoIterator<Item = Says>) {
        self.script.lock().unwrap().replies.extend(replies);
    }

    pub fn requests(&self) -> Vec<Value> {
        self.script.lock().unwrap().requests.clone()
    }
}

async fn reply(State(script): State<Arc<Mutex<Script>>>, Json(request): Json<Value>) -> Response {
    let mut script = script.lock().unwrap();
    script.requests.push(request);
    let step = script.requests.len();
    let says = script.replies.pop_front().unwrap_or(Says::Text("Done."));
    let finish_reason = if matches!(says, Says::Cut(_)) { "length" } else { "stop" };
    let deltas = match says {
        Says::Refusal(status, message) => {
            let error = Json(json!({ "error": { "message": message } }));
            return (StatusCode::from_u16(status).unwrap(), error).into_response();
        }
        Says::Status(status) => return StatusCode::from_u16(status).unwrap().into_response(),
        Says::Text(text) | Says::Cut(text) => stream::iter(text.split_inclusive(' ').map(|word| json!({ "content": word }))).boxed(),
        Says::Slowly(mut tokens) => {
            stream::poll_fn(move |context| tokens.poll_recv(context)).map(|token| json!({ "content": token })).boxed()
        }
        Says::Calls(calls) => stream::iter(calls.into_iter().enumerate().map(move |(index, (name, arguments))| {
            let function = json!({ "name": name, "arguments": arguments.to_string() });
            json!({ "tool_calls": [{ "index": index, "id": format!("call_{step}_{index}"), "function": function }] })
        }))
        .boxed(),
    };
    let end = json!({
        "choices": [{ "index": 0, "delta": {}, "finish_reason": finish_reason }],
        "usage": { "prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100 },
    });
    let events = deltas
        .map(|delta| json!({ "choices": [{ "index": 0, "delta": delta }] }).to_string())
        .chain(stream::iter([end.to_string(), "[DONE]".to_owned()]))
        .map(|data| Ok::<_, Infallible>(format!("data: {data}\n\n")));
    ([("content-type", "text/event-stream")], Body::from_stream(events)).into_response()
}
