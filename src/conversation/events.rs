//! What each event from the server changes, and what the shopper and the page hear of it.

use std::mem::take;

use leptos::prelude::*;
use wasm_bindgen::JsValue;
use webnav_protocol::{Button, Card, ChatRequest, Entry, Event, Speaker, State, Tone};

use crate::card::{Press, Stage};
use crate::dom::now;
use crate::json::object;
use crate::prose;
use crate::transcript::Change;
use crate::widget::Widget;

impl Widget {
    pub(super) fn hear(&'static self, event: Option<Event>) {
        self.session.borrow_mut().progress.heard = now();
        match event {
            None => {}
            Some(Event::Patch(patch)) => self.transcript.patch(patch, self),
            Some(Event::Entry(entry)) => self.hear_entry(*entry),
            Some(Event::State(state)) => self.hear_state(*state),
            Some(Event::Conversation(secret)) => {
                self.session.borrow_mut().record.conversation = secret;
                self.save();
            }
        }
    }

    fn hear_entry(&'static self, entry: Entry) {
        self.acknowledge(&entry.request);
        let mut session = self.session.borrow_mut();
        let progress = &mut session.progress;
        progress.highest = progress.highest.max(entry.revision);
        let (restoring, pressed) = (progress.restoring, progress.press.is_some());
        drop(session);
        if restoring {
            self.transcript.put(entry, None);
            return;
        }

        let (id, speaker, completed) = (entry.id, entry.speaker, entry.completed.clone());
        let tone = entry.card.as_ref().map(|card| card.tone);
        let asks =
            entry.card.as_ref().is_some_and(|card| card.tone == Tone::Confirm || !card.inputs.is_empty());
        let text = summary(prose::plain(&entry.text), entry.card.as_ref());
        let before = match self.transcript.put(entry, Some(self)) {
            Change::None => return,
            Change::Finished => None,
            Change::Replaced(before) => Some(before),
        };
        // A card that was replaced may have moved the log, which must not pass for the shopper's scrolling.
        self.panel.keep_up();
        self.touch();
        if speaker != Speaker::Shopper {
            self.panel.announce(&text);
        }
        if before.is_none() {
            if let Some(card) = self.transcript.element(id).filter(|_| tone.is_some()) {
                if asks {
                    self.panel.start_at(&card);
                }
                if pressed {
                    self.panel.lead_focus_to(&card);
                }
            }
            let speaker = match speaker {
                Speaker::Shopper => "shopper",
                Speaker::Assistant => "assistant",
                Speaker::Person => "person",
                Speaker::Notice => "",
            };
            if !speaker.is_empty() {
                self.shell.emit("message", &object(&[("speaker", speaker), ("text", &text)]));
            }
        }
        let before = before.unwrap_or_default();
        if tone == Some(Tone::Login) && before.card.map(|card| card.tone) != tone {
            self.shell.emit("auth-required", &JsValue::UNDEFINED);
        }
        if let Some(done) = completed.filter(|_| before.completed.is_none()) {
            self.shell.emit("action", &object(&[("tool", &done.tool), ("orderId", &done.order_id)]));
        }
    }

    fn hear_state(&'static self, state: State) {
        // A state in the middle of a turn may leave out the buttons, which would make the panel jump.
        let basket_changed = !state.busy && {
            replace_buttons(&self.menu, state.menu);
            replace_buttons(&self.basket, Vec::from_iter(state.basket))
        };
        let mut session = self.session.borrow_mut();
        (session.record.live, session.record.login) = (state.live, !state.on_token.is_empty());
        let progress = &mut session.progress;
        progress.after = progress.highest;
        progress.failures = 0;
        progress.settled = !state.busy && !state.live;
        progress.on_token = state.on_token;
        let (sent, restored) = (take(&mut progress.sending), take(&mut progress.restoring));
        let press = if state.busy { None } else { progress.press.take() };
        drop(session);

        if restored {
            self.transcript.backfill(self);
        }
        if !state.status.is_empty() && self.status.read_untracked().as_ref() != Some(&state.status) {
            self.panel.announce(&state.status);
        }
        *self.status.write() = state.busy.then_some(state.status);
        *self.problem.write() = None;
        self.acknowledge(&sent);
        self.save();
        if !sent.is_empty() {
            self.tell_change();
        }
        if let Some(Press::Add(name)) = press.filter(|_| basket_changed) {
            self.panel.toast(&fill_name(self.string("added"), &name));
        }
        if !state.busy {
            self.transcript.drop_unfinished();
            self.resume_after_login();
            self.advance();
        }
    }

    /// Offers each token once. The server runs the interrupted step, unless this token already failed it.
    pub(super) fn resume_after_login(&'static self) {
        let mut session = self.session.borrow_mut();
        let action = session.progress.on_token.clone();
        let attempt = action.clone() + &session.token;
        if action.is_empty() || session.token.is_empty() || session.progress.tried == attempt {
            return;
        }
        session.progress.tried = attempt;
        drop(session);
        self.enqueue(ChatRequest { action, ..ChatRequest::default() }, Press::Step);
    }
}

/// Leaves equal buttons alone, so that they keep the focus. Returns whether they differed.
fn replace_buttons(signal: &ArcRwSignal<Vec<Button>>, buttons: Vec<Button>) -> bool {
    let differs = *signal.read_untracked() != buttons;
    if differs {
        *signal.write() = buttons;
    }
    differs
}

/// An entry in a few lines: its text, and what heads and sums up its card.
fn summary(mut text: String, card: Option<&Card>) -> String {
    let Some(card) = card else { return text };
    let total =
        card.total.as_ref().map(|total| [&total.label, " ", &total.value].concat()).unwrap_or_default();
    for line in [&card.title, &card.badge, &card.subtitle, &total].into_iter().chain(&card.cautions) {
        if !line.is_empty() {
            text.push_str(if text.is_empty() { "" } else { "\n" });
            text.push_str(line);
        }
    }
    text
}

/// `str::replace` would bring a substring searcher for this one use.
fn fill_name(template: &str, name: &str) -> String {
    let around =
        template.split_once('{').and_then(|(before, rest)| Some((before, rest.strip_prefix("name}")?)));
    around.map_or_else(|| template.into(), |(before, after)| [before, name, after].concat())
}
