//! The context that every component shares. Components read the session, and change it only by a message.

use std::ops::Deref;
use std::rc::Rc;

use leptos::prelude::*;
use webnav_protocol::ChatRequest;
use webnav_session::{Command, Msg, Outgoing, Press, Session};

use crate::browser::shell::Shell;
use crate::browser::{clock, random_id};
use crate::runtime::Runtime;

#[derive(Clone, Copy)]
pub struct Chat {
    session: RwSignal<Session>,
    runtime: StoredValue<Rc<Runtime>, LocalStorage>,
}

pub fn use_chat() -> Chat {
    expect_context()
}

pub fn use_runtime() -> Rc<Runtime> {
    use_chat().runtime()
}

/// A string of `www/locales/widget.json` in the shopper's language.
pub fn t(key: &str) -> String {
    use_runtime().site.string(key)
}

impl Chat {
    pub(crate) fn new(shell: Shell) -> Self {
        let runtime = Runtime::new(shell);
        let session = Session::new(runtime.site.profile.menu.clone(), runtime.shell.text_box().value());
        Self { session: RwSignal::new(session), runtime: StoredValue::new_local(Rc::new(runtime)) }
    }

    /// Reads the session, and subscribes to its changes.
    pub fn session(self) -> impl Deref<Target = Session> {
        self.session.read()
    }

    /// Does nothing once the widget is destroyed.
    pub fn dispatch(self, msg: Msg) {
        let update = |session: &mut Session| session.update(msg, clock::now());
        let Some(commands) = self.session.try_update_untracked(update) else { return };
        let runtime = self.runtime();
        // Heartbeats and patches come many times a second, and change nothing that is read from the session.
        if !matches!(commands[..], [] | [Command::Patch(_)]) {
            self.session.notify();
            runtime.log.keep_focus();
        }
        for command in commands {
            runtime.perform(command, self);
        }
    }

    pub(crate) fn ask(self, request: ChatRequest, press: Press) {
        self.dispatch(Msg::Asked(Outgoing { request: ChatRequest { id: random_id(), ..request }, press }));
    }

    /// Sends the text as the shopper's message.
    pub(crate) fn say(self, text: String) {
        self.ask(ChatRequest { text, ..ChatRequest::default() }, Press::Once);
    }

    pub(crate) fn runtime(self) -> Rc<Runtime> {
        self.runtime.get_value()
    }
}
