//! The shopper's side of a conversation: what is sent, what comes back and whose it is.

mod events;
mod shopper;
mod stream;

use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::AbortController;
use webnav_protocol::{ChatRequest, Refusal, code};

use crate::card::{Press, Stage};
use crate::dom::now;
use crate::identity::{Record, hex};
use crate::widget::Widget;
use crate::{json, memory};

/// Nothing here is drawn; what is drawn lives in the widget's signals.
#[derive(Default)]
pub struct Session {
    pub context: String,
    token: String,
    user: String,
    /// The page has said who the shopper is, if only that it is a guest.
    identified: bool,
    warned_of_no_user_id: bool,
    record: Record,
    /// The record is in storage too.
    stored: bool,
    progress: Progress,
}

/// How far this tab has followed the conversation in the record.
#[derive(Default)]
struct Progress {
    /// Every revision up to this one is held.
    after: u32,
    /// Becomes `after` with the next state, which ends a replay.
    highest: u32,
    /// History is still arriving, which is neither announced nor passed to the page.
    restoring: bool,
    stream: Option<AbortController>,
    /// The id of the request on the stream, until the server has answered with a state.
    sending: String,
    /// The last event was a state after which the server closes the stream.
    settled: bool,
    /// When the stream last carried anything.
    heard: u32,
    failures: u32,
    /// What the running turn came from, if that was a press in this tab.
    press: Option<Press>,
    on_token: String,
    /// The action and token that were last sent together.
    tried: String,
}

impl Widget {
    pub fn enqueue(&'static self, mut request: ChatRequest, press: Press) {
        if request.action.is_empty() {
            self.expire();
        }
        let same = |(other, _): &(ChatRequest, Press)| {
            other.action == request.action && other.entry == request.entry
        };
        let repeated = press == Press::Once
            && !request.action.is_empty()
            && self.outbox.read_untracked().iter().any(same);
        if !repeated {
            if press == Press::Once && request.entry > 0 {
                // Of two choices on one card the later counts, so Cancel takes back a Confirm that has not left.
                self.outbox
                    .write()
                    .retain(|(other, press)| other.entry != request.entry || *press != Press::Once);
            }
            let mut random = [0; 16];
            _ = window().crypto().and_then(|crypto| crypto.get_random_values_with_u8_array(&mut random));
            request.id = hex(&random);
            self.outbox.write().push((request, press));
        }
        self.touch();
        if self.problem.read_untracked().is_some() { self.retry() } else { self.advance() }
    }

    /// Adds what every request says about the shopper and the page.
    pub fn complete(&self, mut request: ChatRequest) -> ChatRequest {
        let session = self.session.borrow();
        request.site = self.links.origin.clone();
        request.page = self.links.origin.clone() + &window().location().pathname().unwrap_or_default();
        request.lang = self.lang.clone();
        request.conversation = session.record.conversation.clone();
        request.after = session.progress.after;
        request.token = session.token.clone();
        request.user = session.user.clone();
        request.context = session.context.clone();
        request
    }

    /// The stream tells how the turn ended, or that the server is out of reach.
    pub fn stop(&'static self) {
        self.post("stop", self.bare_request(), Box::new(|_| Ok(JsValue::UNDEFINED)));
    }

    pub fn start_over(&'static self) {
        self.outbox.write().clear();
        self.switch_to(String::new());
        self.touch();
        self.tell_change();
    }

    pub fn delete(&'static self) {
        let conversation = self.session.borrow().record.conversation.clone();
        let done = move |answer: Result<String, Refusal>| {
            let gone = answer.err().is_none_or(|refusal| refusal.code == code::NO_CONVERSATION);
            if gone && self.session.borrow().record.conversation == conversation {
                self.start_over();
            }
            self.panel.toast(self.string(if gone { "deleted" } else { "not_deleted" }));
            Ok(JsValue::UNDEFINED)
        };
        if self.session.borrow().record.conversation.is_empty() {
            _ = done(Ok(String::new()));
        } else {
            self.post("forget", self.bare_request(), Box::new(done));
        }
    }

    /// The text box changed.
    pub fn typed(&self) {
        self.panel.fit_box();
        self.touch();
        self.shell.tell("draft", &self.session.borrow().record.owner, &self.panel.text_box.value());
    }

    fn bare_request(&self) -> String {
        json::stringify(&self.complete(ChatRequest::default()))
    }

    /// Empties the panel and follows another conversation, or none yet.
    fn switch_to(&'static self, conversation: String) {
        self.hang_up();
        {
            let mut session = self.session.borrow_mut();
            session.progress = Progress { restoring: !conversation.is_empty(), ..Progress::default() };
            let record = &mut session.record;
            (record.conversation, record.live, record.login) = (conversation, false, false);
        }
        self.transcript.remove(&|_| true);
        // A message still makes sense in another conversation, but a press does not.
        self.outbox.write().retain(|(request, _)| request.action.is_empty());
        *self.status.write() = None;
        *self.menu.write() = self.profile.menu.clone();
        self.basket.write().clear();
        self.panel.reset();
        self.retry();
    }

    fn touch(&self) {
        self.session.borrow_mut().record.touched = now();
        self.save();
    }

    fn save(&self) {
        let mut session = self.session.borrow_mut();
        let record = &mut session.record;
        let outbox = self.outbox.read_untracked();
        let unsent = outbox.iter().map(|(request, _)| request).find(|request| request.action.is_empty());
        (record.unsent, record.unsent_id) =
            unsent.map(|request| (request.text.clone(), request.id.clone())).unwrap_or_default();
        record.draft = self.panel.text_box.value();
        session.stored = memory::save(session.record.clone());
    }

    fn tell_change(&self) {
        let record = &self.session.borrow().record;
        self.shell.tell("changed", &record.owner, &record.conversation);
    }
}
