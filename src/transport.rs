//! Requests to the server. Bodies go as plain text, which needs no preflight.

use gloo_net::http::{Request, Response};
use js_sys::futures::JsFuture;
use js_sys::{Date, Promise, Uint8Array};
use wasm_bindgen::JsCast;
use web_sys::{AbortSignal, ReadableStreamDefaultReader};
use webnav_protocol::{Event, Json, Refusal};

use crate::dom::set_timer;
use crate::json::{self, Parsed};

/// The longest that reading events may keep the page waiting.
const SLICE_MILLISECONDS: f64 = 10.0;

/// A refusal without a code means that no answer came from the server itself.
pub async fn post(url: &str, body: &str, signal: &AbortSignal) -> Result<Response, Refusal> {
    let request = Request::post(url).abort_signal(Some(signal)).body(body).ok();
    let response = request.ok_or_else(Refusal::default)?.send().await.ok().ok_or_else(Refusal::default)?;
    if response.ok() {
        return Ok(response);
    }
    Err(json::parse(&text(response).await).unwrap_or_default())
}

pub async fn text(response: Response) -> String {
    let Ok(promise) = web_sys::Response::from(response).text() else { return String::new() };
    JsFuture::from(promise).await.ok().and_then(|text| text.as_string()).unwrap_or_default()
}

/// Passes on each event until the stream ends or is aborted. `None` stands for any other sign of life.
pub async fn listen(response: Response, signal: &AbortSignal, hear: &dyn Fn(Option<Event>)) {
    let Some(body) = response.body() else { return };
    let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
    let mut lines = Lines::default();
    while let Ok(chunk) = JsFuture::from(reader.read()).await
        && let Some(Parsed(bytes)) = Parsed(chunk).member("value")
    {
        let mut began = Date::now();
        lines.feed(&bytes.unchecked_into::<Uint8Array>().to_vec());
        while let Some(line) = lines.take() {
            if signal.aborted() {
                return;
            }
            hear(event(line));
            if Date::now() - began > SLICE_MILLISECONDS {
                _ = JsFuture::from(Promise::new(&mut |resolve, _| set_timer(0, &resolve))).await;
                began = Date::now();
            }
        }
    }
}

pub fn event(line: &[u8]) -> Option<Event> {
    json::parse(std::str::from_utf8(line.strip_prefix(b"data:")?).ok()?)
}

/// Cuts bytes into lines, wherever the chunks happen to end.
#[derive(Default)]
pub struct Lines {
    bytes: Vec<u8>,
    start: usize,
    searched: usize,
}

impl Lines {
    pub fn feed(&mut self, chunk: &[u8]) {
        self.bytes.drain(..self.start);
        self.searched -= self.start;
        self.start = 0;
        self.bytes.extend_from_slice(chunk);
    }

    pub fn take(&mut self) -> Option<&[u8]> {
        let Some(offset) = self.bytes[self.searched..].iter().position(|&byte| byte == b'\n') else {
            self.searched = self.bytes.len();
            return None;
        };
        let line = self.start..self.searched + offset;
        self.start = line.end + 1;
        self.searched = self.start;
        Some(&self.bytes[line])
    }
}
