//! The one connection: opened to send or to resume, and opened again when it breaks.

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{AbortController, AbortSignal};
use webnav_protocol::{ChatRequest, Refusal, code};

use crate::card::Stage;
use crate::dom::{after, now};
use crate::widget::Widget;
use crate::{json, transport};

/// Tries before the shopper is told. The waits between them double.
const TRIES: u32 = 5;
const FIRST_WAIT: u32 = 250;
/// Milliseconds between tries after that, while a reply is expected.
const SLOW_WAIT: u32 = 15_000;
/// The server sends a comment more often than this, so a longer silence is a dead connection.
const SILENT_SECONDS: u32 = 45;

impl Widget {
    /// Sends the next request, if there is one and its turn has come.
    pub(super) fn advance(&'static self) {
        let free =
            self.session.borrow().progress.sending.is_empty() && self.problem.read_untracked().is_none();
        if free && self.next_request().is_some() {
            self.connect();
        }
    }

    pub fn retry(&'static self) {
        *self.problem.write() = None;
        self.session.borrow_mut().progress.failures = 0;
        self.connect();
    }

    pub fn hang_up(&self) {
        let progress = &mut self.session.borrow_mut().progress;
        progress.sending.clear();
        if let Some(stream) = progress.stream.take() {
            stream.abort();
        }
    }

    fn next_request(&self) -> Option<ChatRequest> {
        let mut session = self.session.borrow_mut();
        if session.progress.restoring || self.status.read_untracked().is_some() {
            return None;
        }
        let (request, press) = self.outbox.read_untracked().first()?.clone();
        session.progress.press = request.text.is_empty().then_some(press);
        Some(request)
    }

    /// Sending again is safe, because the server knows a request by its id.
    pub(super) fn connect(&'static self) {
        self.hang_up();
        let request = self.complete(self.next_request().unwrap_or_default());
        if request.id.is_empty() && request.conversation.is_empty() {
            return;
        }
        let Ok(stream) = AbortController::new() else { return };
        let signal = stream.signal();
        let body = json::stringify(&request);
        {
            let progress = &mut self.session.borrow_mut().progress;
            (progress.stream, progress.sending) = (Some(stream), request.id);
            (progress.settled, progress.heard) = (false, now());
        }
        self.watch(signal.clone());
        spawn_local(async move {
            let refusal = match transport::post(&self.url("chat"), &body, &signal).await {
                Ok(response) => {
                    transport::listen(response, &signal, &|event| self.hear(event)).await;
                    Refusal::default()
                }
                Err(refusal) => refusal,
            };
            if !signal.aborted() {
                self.ended(refusal);
            }
        });
    }

    fn watch(&'static self, signal: AbortSignal) {
        after(SLOW_WAIT, move || {
            let silence = now().saturating_sub(self.session.borrow().progress.heard);
            match signal.aborted() {
                true => {}
                false if silence >= SILENT_SECONDS => self.ended(Refusal::default()),
                false => self.watch(signal.clone()),
            }
        });
    }

    fn ended(&'static self, refusal: Refusal) {
        let sending = self.session.borrow().progress.sending.clone();
        if self.session.borrow().progress.settled {
            return self.hang_up();
        }
        match refusal.code.as_str() {
            "" => return self.reconnect_later(),
            code::BUSY => {
                *self.status.write() = Some(String::new());
                return self.connect();
            }
            code::NO_CONVERSATION => {
                self.switch_to(String::new());
                return self.save();
            }
            // The same request would be refused again, so its words go back to be edited.
            code::BAD_REQUEST if let Some(request) = self.acknowledge(&sending) => {
                self.panel.text_box.set_value(&(request.text + &self.panel.text_box.value()));
                self.typed();
            }
            _ => {}
        }
        self.hang_up();
        self.report(&refusal);
        let message =
            if refusal.message.is_empty() { self.string("unavailable").into() } else { refusal.message };
        *self.problem.write() = Some(message);
    }

    fn reconnect_later(&'static self) {
        self.hang_up();
        let mut session = self.session.borrow_mut();
        let failures = session.progress.failures + 1;
        session.progress.failures = failures;
        let expecting = session.record.live || self.status.read_untracked().is_some();
        // The wait holds the stream's place, so that any new connection cancels it.
        session.progress.stream = AbortController::new().ok();
        let wait = session.progress.stream.as_ref().map(AbortController::signal);
        drop(session);
        if failures == TRIES {
            self.report(&Refusal::default());
        }
        if failures >= TRIES {
            *self.problem.write() = Some(self.string("offline").into());
        }
        if let Some(wait) = wait.filter(|_| failures < TRIES || expecting) {
            after(if failures < TRIES { FIRST_WAIT << (failures - 1) } else { SLOW_WAIT }, move || {
                if !wait.aborted() {
                    self.connect();
                }
            });
        }
    }

    /// Takes a request out of the outbox.
    pub(super) fn acknowledge(&self, id: &str) -> Option<ChatRequest> {
        let index = self.outbox.read_untracked().iter().position(|(request, _)| request.id == id)?;
        Some(self.outbox.write().remove(index).0)
    }
}
