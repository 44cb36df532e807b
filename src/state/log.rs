//! The scrolling part of the panel: where it is scrolled to, and where the focus goes when it changes.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use webnav_session::Arrival;

use crate::browser::clock::after_render;
use crate::browser::dom;

/// This many pixels from the end still count as being there.
const SLACK: i32 = 24;

pub struct Log {
    element: OnceCell<HtmlElement>,
    /// The log keeps its end in view, until the shopper scrolls away from it.
    pub is_following: RwSignal<bool>,
    last_top: Cell<i32>,
}

impl Default for Log {
    fn default() -> Self {
        Self { element: OnceCell::new(), is_following: RwSignal::new(true), last_top: Cell::new(0) }
    }
}

/// The DOM id of an entry's message.
pub fn entry_id(entry: u32) -> String {
    format!("entry{entry}")
}

impl Log {
    pub fn attach(&self, element: HtmlElement) {
        _ = self.element.set(element);
    }

    pub fn follow(&self) {
        self.set_following(true);
        self.keep_up();
    }

    pub fn keep_up(&self) {
        if let Some(log) = self.element.get()
            && self.is_following.get_untracked()
        {
            log.set_scroll_top(log.scroll_height());
            self.last_top.set(log.scroll_top());
        }
    }

    pub fn scrolled(&self) {
        let Some(log) = self.element.get() else { return };
        let top = log.scroll_top();
        if log.scroll_height() - log.client_height() - top <= SLACK {
            self.set_following(true);
        } else if top < self.last_top.get() {
            self.set_following(false);
        }
        self.last_top.set(top);
    }

    /// Scrolls to a finished entry and leads the focus there, as far as the way it came calls for that.
    pub fn reveal(self: &Rc<Self>, entry: u32, arrival: Arrival) {
        if matches!(arrival, Arrival::History | Arrival::Streaming) {
            return;
        }
        let this = Rc::downgrade(self);
        after_render(Box::new(move || {
            let Some(this) = this.upgrade() else { return };
            // A card that shrank has moved the log, which must not pass for the shopper's scrolling.
            this.keep_up();
            let Some(log) = this.element.get() else { return };
            let Some(message) = dom::find(log, &format!("#{}", entry_id(entry))) else { return };
            match arrival {
                Arrival::New { asks, answers_press } => {
                    if asks {
                        this.start_at(log, &message);
                    }
                    if answers_press {
                        lead_focus_to(&message);
                    }
                }
                _ => focus_refused_input(&message),
            }
        }));
    }

    /// Call before a change that may remove or hide the focused control. The focus then goes to the
    /// control's message or to the log. It never goes to the text box, which would raise a keyboard.
    pub fn keep_focus(&self) {
        let Some(log) = self.element.get().cloned() else { return };
        let Some(control) = dom::focused(&log) else { return };
        let message = control.closest(".message").ok().flatten().map(JsCast::unchecked_into);
        after_render(Box::new(move || {
            if dom::focused(&log).is_some_and(|focused| is_on_screen(&focused)) {
                return;
            }
            if let Some(next) = [Some(control), message, Some(log)].into_iter().flatten().find(is_on_screen) {
                dom::focus_without_scrolling(&next);
            }
        }));
    }

    /// A form or a confirmation that is taller than the log is read from its top.
    fn start_at(&self, log: &HtmlElement, message: &HtmlElement) {
        if self.is_following.get_untracked() && message.offset_top() < log.scroll_top() {
            self.set_following(false);
            log.set_scroll_top(message.offset_top());
        }
    }

    fn set_following(&self, is_following: bool) {
        if is_following != self.is_following.get_untracked() {
            self.is_following.set(is_following);
            self.keep_focus();
        }
    }
}

fn is_on_screen(element: &HtmlElement) -> bool {
    element.is_connected() && !dom::matches(element, "[hidden], [hidden] *")
}

/// After a press, the next Tab should reach the card that answers it. A shopper who is typing is left alone.
fn lead_focus_to(message: &HtmlElement) {
    if dom::focused(message).is_some_and(|focused| !dom::matches(&focused, ".launcher, .input, .control")) {
        dom::focus_without_scrolling(message);
    }
}

fn focus_refused_input(message: &HtmlElement) {
    let has_focus = dom::focused(message).is_some_and(|focused| message.contains(Some(&focused)));
    if has_focus && let Some(refused) = dom::find(message, "[aria-invalid]") {
        _ = refused.focus();
    }
}
