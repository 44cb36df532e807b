//! Everything in the panel around the transcript.

mod composer;
mod cover;
mod dock;
mod header;
mod scroll;

use std::cell::Cell;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Element;
use webnav_protocol::Speaker;

use crate::card::Stage;
use crate::dom::{El, after, el, part};
use crate::shell::Shell;
use crate::transcript::message;
use crate::widget::Widget;

/// How long a passing message stays, in milliseconds.
const LINGER: u32 = 3000;

pub struct Panel {
    root: El,
    launcher: El,
    pub text_box: El,
    log: El,
    /// Screen readers hear a reply from here once it is complete, and nothing from the log.
    announcer: El,
    toasts: El,
    /// The log keeps its end in view.
    following: ArcRwSignal<bool>,
    last_scroll: Cell<i32>,
    shown: Cell<bool>,
    page_lock: Cell<Option<cover::PageLock>>,
}

impl Panel {
    pub fn new(shell: &Shell) -> Self {
        Self {
            root: shell.part(".panel"),
            launcher: shell.part(".launcher"),
            text_box: shell.part(".input"),
            log: part("div", "log").attr("role", "log").attr("aria-live", "off").attr("tabindex", "0"),
            announcer: el("div", "unseen").attr("role", "status").attr("aria-atomic", "false"),
            toasts: el("div", "toasts").attr("aria-hidden", "true"),
            following: ArcRwSignal::new(true),
            last_scroll: Cell::new(0),
            shown: Cell::new(false),
            page_lock: Cell::new(None),
        }
    }

    pub fn is_shown(&self) -> bool {
        self.shown.get()
    }

    pub fn set_shown(&self, shown: bool) {
        self.shown.set(shown);
        if shown {
            self.launcher.flag("data-unread", false);
            self.fit_box();
            self.keep_up();
        }
        self.lock_page(self.root.is(":modal"));
        self.fit_viewport();
    }

    pub fn reset(&self) {
        self.announcer.clear();
        self.toasts.clear();
        self.launcher.flag("data-unread", false);
        self.follow();
    }

    pub fn announce(&self, text: &str) {
        if !text.is_empty() {
            self.launcher.flag("data-unread", !self.is_shown());
            linger(&self.announcer, text);
        }
    }

    pub fn toast(&self, text: &str) {
        self.toasts.clear();
        linger(&self.toasts, text);
        linger(&self.announcer, text);
    }

    /// After a press, the next Tab should reach the card that answers it.
    pub fn lead_focus_to(&self, entry: &El) {
        if self.root.focused().is_some_and(|focused| !focused.is(".input,[aria-invalid]")) {
            entry.focus_in_place();
        }
    }

    /// Keeps the focus in the panel when `leaving` is about to go. The text box would raise a keyboard.
    fn rescue_focus(&self, leaving: &El) {
        if leaving.focused().is_some() {
            self.log.focus_in_place();
        }
    }
}

fn linger(home: &El, text: &str) {
    let line = el("p", "").attr("dir", "auto").text(text);
    home.add(line.clone());
    after(LINGER, move || line.remove());
}

impl Widget {
    pub fn fill_panel(&'static self) {
        let panel = &self.panel;
        let greeting = &self.profile.greeting;
        let flow = el("div", "flow")
            .maybe((!greeting.is_empty()).then(|| self.bubble(Speaker::Assistant, greeting)))
            .child(self.transcript.root.clone())
            .child(self.unsent_messages())
            .child(self.status_line());
        panel.watch_scrolling(&flow);
        let log = panel.log.clone().attr("aria-label", self.string("transcript")).child(flow);
        self.shell.part(".body").child(log).child(self.dock()).child(panel.announcer.clone());
        self.fill_header();
        self.fill_composer();

        panel.root.clone().on("click", |event| {
            if event.target().is_some_and(|target| El::from(target.unchecked_into::<Element>()).is("a,a *")) {
                self.leave();
            }
        });
        if let Some(viewport) = window().visual_viewport() {
            for name in ["resize", "scroll"] {
                self.shell.listen(&viewport, name, |_| panel.fit_viewport());
            }
        }
    }

    fn bubble(&self, speaker: Speaker, text: &str) -> El {
        message(speaker, self).child(part("div", "bubble").attr("dir", "auto").text(text))
    }

    fn unsent_messages(&'static self) -> El {
        el("div", "unsent").bind(|list| {
            list.clear();
            for (request, _) in self.outbox.read().iter().filter(|(request, _)| request.action.is_empty()) {
                list.add(self.bubble(Speaker::Shopper, &request.text));
            }
        })
    }

    /// It keeps its height while idle, so that nothing moves when a turn starts.
    fn status_line(&'static self) -> El {
        let text = el("span", "").bind(|text| {
            let status = self.status.read();
            let status = status.as_deref().filter(|status| !status.is_empty());
            text.set_text_content(Some(status.unwrap_or(self.string("working"))));
        });
        let dots = el("span", "dots").child(el("i", "")).child(el("i", "")).child(el("i", ""));
        part("div", "status").child(dots).child(text).bind(|line| {
            let waiting = self.status.read().is_some() | !self.outbox.read().is_empty();
            line.flag("data-busy", waiting & self.problem.read().is_none());
        })
    }
}
