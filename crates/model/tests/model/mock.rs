//! A scripted HTTP/1.1 server that records what it is sent, and the fixtures that tests share.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use webnav_model::{Chunk, Error, Message, Model, Request, Settings, ToolCall, ToolSpec, Tools};
use webnav_outbound::machine_tls;

pub const KEY: &str = "sk-test-0123456789";
/// `responses` stands for `openai:` at the address of the Responses API.
pub const PROVIDERS: [&str; 5] = ["openai", "responses", "anthropic", "gemini", "ollama"];

#[derive(Clone, Copy, Default)]
pub enum Ending {
    #[default]
    Clean,
    /// The connection closes in the middle of the body.
    Cut,
    /// The body stays open until the client leaves.
    Open,
}

#[derive(Clone, Default)]
pub struct Script {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub pieces: Vec<Vec<u8>>,
    pub pause: Duration,
    pub ending: Ending,
}

impl Script {
    pub fn new(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let headers = vec![("content-type", content_type.to_owned())];
        Self { status, headers, pieces: vec![body.into()], ..Self::default() }
    }

    /// Frames as the provider sends them. A JSON string stands for a frame that is not JSON.
    pub fn frames(provider: &str, frames: &[Value]) -> Self {
        let write = |frame: &Value| {
            let data = frame.as_str().map_or_else(|| frame.to_string(), str::to_owned);
            match provider {
                "anthropic" | "responses" => {
                    format!("event: {}\ndata: {data}\n\n", frame["type"].as_str().unwrap_or(""))
                }
                "gemini" => format!("data: {data}\r\n\r\n"),
                "ollama" => format!("{data}\n"),
                _ => format!("data: {data}\n\n"),
            }
        };
        let content_type = if provider == "ollama" { "application/x-ndjson" } else { "text/event-stream" };
        Self {
            pieces: frames.iter().map(|frame| write(frame).into()).collect(),
            ..Self::new(200, content_type, "")
        }
    }

    pub fn says(provider: &str, words: &[&str]) -> Self {
        let frames = words.iter().map(|word| text_frame(provider, word)).chain(last_frames(provider));
        Self::frames(provider, &frames.collect::<Vec<_>>())
    }

    pub fn refusal(status: u16, body: Value) -> Self {
        Self::new(status, "application/json", body.to_string())
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::refusal(status, json!({"error": {"message": message}}))
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }
}

pub fn text_frame(provider: &str, text: &str) -> Value {
    match provider {
        "openai" => {
            json!({"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": null}], "usage": null})
        }
        "responses" => json!({"type": "response.output_text.delta", "output_index": 0, "delta": text}),
        "anthropic" => {
            json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}})
        }
        "gemini" => json!({"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}]}),
        _ => json!({"message": {"role": "assistant", "content": text}, "done": false}),
    }
}

pub fn thinking_frame(provider: &str, text: &str) -> Value {
    match provider {
        "openai" => json!({"choices": [{"delta": {"reasoning": text}}]}),
        "responses" => json!({"type": "response.reasoning_summary_text.delta", "delta": text}),
        "anthropic" => {
            json!({"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": text}})
        }
        "gemini" => json!({"candidates": [{"content": {"parts": [{"text": text, "thought": true}]}}]}),
        _ => json!({"message": {"role": "assistant", "content": "", "thinking": text}, "done": false}),
    }
}

pub fn last_frames(provider: &str) -> Vec<Value> {
    ending(provider, false)
}

/// The last frames of a reply, which may have met the token cap.
pub fn ending(provider: &str, is_cut: bool) -> Vec<Value> {
    let reason = |whole, cut| if is_cut { cut } else { whole };
    match provider {
        "openai" => {
            vec![
                json!({"choices": [{"delta": {}, "finish_reason": reason("stop", "length")}]}),
                json!("[DONE]"),
            ]
        }
        "responses" => {
            let details = is_cut.then(|| json!({"reason": "max_output_tokens"}));
            let response = json!({"error": null, "incomplete_details": details});
            vec![json!({"type": reason("response.completed", "response.incomplete"), "response": response})]
        }
        "anthropic" => vec![
            json!({"type": "message_delta", "delta": {"stop_reason": reason("end_turn", "max_tokens")}}),
            json!({"type": "message_stop"}),
        ],
        "gemini" => {
            vec![
                json!({"candidates": [{"content": {"role": "model"}, "finishReason": reason("STOP", "MAX_TOKENS")}]}),
            ]
        }
        _ => vec![json!({"message": {"content": ""}, "done": true, "done_reason": reason("stop", "length")})],
    }
}

#[derive(Clone)]
pub struct Received {
    pub target: String,
    pub headers: HashMap<String, String>,
    pub text: String,
    pub body: Value,
    pub connection: usize,
}

#[derive(Default)]
struct State {
    scripts: Mutex<VecDeque<Script>>,
    received: Mutex<Vec<Received>>,
    client_left: Notify,
}

pub struct Mock {
    pub url: String,
    pub model: Model,
    state: Arc<State>,
}

#[derive(Debug, Default)]
pub struct Heard {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub tokens: u64,
    pub is_cut: bool,
    /// Text that was handed over and then taken back.
    pub retracted: String,
    pub error: Option<Error>,
}

impl Heard {
    pub fn called(&self) -> Value {
        self.calls.iter().map(|call| json!([call.name, call.arguments])).collect()
    }
}

impl Mock {
    /// The last script answers every later request too.
    pub async fn start(provider: &str, scripts: impl IntoIterator<Item = Script>) -> Self {
        Self::start_with(provider, scripts, |_| {}).await
    }

    pub async fn start_with(
        provider: &str,
        scripts: impl IntoIterator<Item = Script>,
        change: impl FnOnce(&mut Settings),
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state =
            Arc::new(State { scripts: Mutex::new(scripts.into_iter().collect()), ..State::default() });
        let shared = state.clone();
        tokio::spawn(async move {
            for connection in 0.. {
                let (stream, _) = listener.accept().await.unwrap();
                stream.set_nodelay(true).unwrap();
                tokio::spawn(serve(BufReader::new(stream), connection, shared.clone()));
            }
        });
        let mut settings = match provider {
            "responses" => settings("openai:m-1", Some(&format!("{url}/v1/responses")), KEY),
            _ => settings(&format!("{provider}:m-1"), Some(&url), KEY),
        };
        change(&mut settings);
        Self { url, model: Model::new(&settings, machine_tls()).unwrap(), state }
    }

    /// The model has given one plain reply already, so its text is no longer held back as possible thinking.
    pub async fn trusted(provider: &str, script: Script) -> Self {
        let mock = Self::start(provider, [Script::says(provider, &["ok"]), script]).await;
        mock.greet().await;
        mock.state.received.lock().unwrap().clear();
        mock
    }

    pub async fn agreeable(provider: &str) -> Self {
        Self::start(provider, [Script::says(provider, &["ok"])]).await
    }

    pub fn received(&self) -> Vec<Received> {
        self.state.received.lock().unwrap().clone()
    }

    pub fn last(&self) -> Received {
        self.state.received.lock().unwrap().last().unwrap().clone()
    }

    pub async fn client_left(&self) {
        tokio::time::timeout(Duration::from_secs(20), self.state.client_left.notified()).await.unwrap();
    }

    pub async fn greet(&self) -> Heard {
        self.ask(&[user("Hi")], &shop_tools()).await
    }

    pub async fn ask(&self, messages: &[Message], tools: &Tools) -> Heard {
        hear(&self.model, messages, tools).await
    }
}

pub fn settings(spec: &str, url: Option<&str>, key: &str) -> Settings {
    Settings { url: url.map(Into::into), key: Some(key.into()), ..Settings::new(spec) }
}

pub fn model(spec: &str, url: Option<&str>, key: &str) -> Result<Model, Error> {
    Model::new(&settings(spec, url, key), machine_tls())
}

pub fn refused(status: u16, message: &str) -> Option<Error> {
    Some(Error::Provider { status, message: message.into(), wait: None })
}

pub async fn hear(model: &Model, messages: &[Message], tools: &Tools) -> Heard {
    let mut reply = match model.reply(Request { system: "Be brief.", messages, tools }).await {
        Ok(reply) => reply,
        Err(error) => return Heard { error: Some(error), ..Heard::default() },
    };
    let mut heard = Heard::default();
    loop {
        match reply.next().await {
            Ok(Chunk::Text(more)) => heard.text += &more,
            Ok(Chunk::Retract) => heard.retracted += &std::mem::take(&mut heard.text),
            Ok(Chunk::End { calls, tokens, is_cut }) => return Heard { calls, tokens, is_cut, ..heard },
            Err(error) => return Heard { error: Some(error), ..heard },
        }
    }
}

/// What the client makes of these frames.
pub async fn read(provider: &str, frames: &[Value]) -> Heard {
    Mock::start(provider, [Script::frames(provider, frames)]).await.greet().await
}

async fn serve(
    mut stream: BufReader<TcpStream>,
    connection: usize,
    state: Arc<State>,
) -> std::io::Result<()> {
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if stream.read_line(&mut head).await? == 0 {
                return Ok(());
            }
        }
        let headers = head.lines().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> =
            headers.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let mut body = vec![0; headers["content-length"].parse().unwrap()];
        stream.read_exact(&mut body).await?;
        let target = head.strip_prefix("POST ").unwrap().split(' ').next().unwrap().to_owned();
        let text = String::from_utf8(body).unwrap();
        let body = serde_json::from_str(&text).unwrap();
        state.received.lock().unwrap().push(Received { target, headers, text, body, connection });

        let script = {
            let mut scripts = state.scripts.lock().unwrap();
            if scripts.len() > 1 { scripts.pop_front().unwrap() } else { scripts[0].clone() }
        };
        let headers: String =
            script.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!("HTTP/1.1 {} X\r\ntransfer-encoding: chunked\r\n{headers}\r\n", script.status);
        stream.write_all(head.as_bytes()).await?;
        for piece in script.pieces.iter().filter(|piece| !piece.is_empty()) {
            stream.write_all(&[format!("{:x}\r\n", piece.len()).as_bytes(), piece, b"\r\n"].concat()).await?;
            if !script.pause.is_zero() {
                tokio::time::sleep(script.pause).await;
            }
        }
        match script.ending {
            Ending::Clean => stream.write_all(b"0\r\n\r\n").await?,
            Ending::Cut => return Ok(()),
            Ending::Open => {
                let _ = stream.read_u8().await;
                state.client_left.notify_one();
                return Ok(());
            }
        }
    }
}

pub fn order_schema() -> Value {
    json!({"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]})
}

pub fn tool(name: &str, schema: Value) -> ToolSpec {
    ToolSpec { name: name.into(), description: "Finds an order".into(), schema }
}

pub fn shop_tools() -> Tools {
    Tools::new(vec![tool("orders.get", order_schema())])
}

pub fn user(text: &str) -> Message {
    Message::User(text.into())
}

pub fn assistant(text: &str, call_ids: &[&str]) -> Message {
    let call = |id: &&str| ToolCall {
        id: id.to_string(),
        name: "orders.get".into(),
        arguments: json!({"id": id}),
        signature: None,
    };
    Message::Assistant { text: text.into(), calls: call_ids.iter().map(call).collect() }
}

pub fn result(call_id: &str, content: &str) -> Message {
    Message::Result { call_id: call_id.into(), name: "orders.get".into(), content: content.into() }
}

/// Two calls at once, answered out of order.
pub fn parallel_history() -> Vec<Message> {
    vec![user("Where?"), assistant("Looking.", &["a", "b"]), result("b", "lost"), result("a", "sent")]
}

/// The history after a reply, as it comes back from storage, with each call answered.
pub fn answered(heard: Heard) -> Vec<Message> {
    let results: Vec<_> = heard.calls.iter().map(|call| result(&call.id, "sent")).collect();
    let history = [vec![user("Hi"), Message::Assistant { text: heard.text, calls: heard.calls }], results];
    serde_json::from_value(json!(history.concat())).unwrap()
}
