//! Requests to the server. Bodies go as plain text, which needs no preflight.

use std::cell::Cell;

use gloo_net::http::{Request, Response};
use js_sys::futures::JsFuture;
use js_sys::{Date, Promise, Reflect, Uint8Array};
use leptos::prelude::window;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::{AbortController, AbortSignal, ReadableStreamDefaultReader};
use webnav_protocol::{Event, Refusal};
use webnav_session::Msg;

use super::json;

/// The longest that reading events may keep the page waiting.
const SLICE_MILLISECONDS: f64 = 10.0;

/// Returns the answer's body. A refusal without a code means that no answer came from the server itself.
pub async fn post(url: &str, body: &str, signal: &AbortSignal) -> Result<String, Refusal> {
    Ok(send(url, body, signal).await?.text().await.unwrap_or_default())
}

async fn send(url: &str, body: &str, signal: &AbortSignal) -> Result<Response, Refusal> {
    let request = Request::post(url).abort_signal(Some(signal)).body(body).map_err(|_| Refusal::default())?;
    let response = request.send().await.map_err(|_| Refusal::default())?;
    if response.ok() {
        return Ok(response);
    }
    Err(json::parse(&response.text().await.unwrap_or_default()).unwrap_or_default())
}

/// One stream of events at a time, which is closed when this is dropped.
#[derive(Default)]
pub struct EventStream(Cell<Option<AbortController>>);

impl Drop for EventStream {
    fn drop(&mut self) {
        self.close();
    }
}

impl EventStream {
    /// Reports each line as `Heard` and the end as `Ended`, but nothing once it has been closed.
    pub fn open(&self, url: String, body: String, report: impl Fn(Msg) + 'static) {
        let Ok(controller) = AbortController::new() else { return };
        let signal = controller.signal();
        self.0.set(Some(controller));
        spawn_local(async move {
            let report = |msg| {
                if !signal.aborted() {
                    report(msg);
                }
            };
            match send(&url, &body, &signal).await {
                Ok(response) => {
                    read_lines(response, |line| report(Msg::Heard(event(line)))).await;
                    report(Msg::Ended(Refusal::default()));
                }
                Err(refusal) => report(Msg::Ended(refusal)),
            }
        });
    }

    pub fn close(&self) {
        if let Some(controller) = self.0.take() {
            controller.abort();
        }
    }
}

async fn read_lines(response: Response, hear: impl Fn(&[u8])) {
    let Some(body) = response.body() else { return };
    let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
    let mut lines = Lines::default();
    while let Some(chunk) = next_chunk(&reader).await {
        let mut began = Date::now();
        lines.feed(&chunk);
        while let Some(line) = lines.take() {
            hear(line);
            if Date::now() - began > SLICE_MILLISECONDS {
                yield_to_page().await;
                began = Date::now();
            }
        }
    }
}

async fn next_chunk(reader: &ReadableStreamDefaultReader) -> Option<Vec<u8>> {
    let bytes = Reflect::get(&JsFuture::from(reader.read()).await.ok()?, &"value".into()).ok()?;
    (!bytes.is_undefined()).then(|| bytes.unchecked_into::<Uint8Array>().to_vec())
}

async fn yield_to_page() {
    _ = JsFuture::from(Promise::new(&mut |resolve, _| _ = window().set_timeout_with_callback(&resolve)))
        .await;
}

/// The event in a line, or `None` for a comment and for a kind of event that only a newer server knows.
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
