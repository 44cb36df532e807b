//! The log follows its end until the shopper scrolls away from it.

use leptos::prelude::*;
use web_sys::ResizeObserver;

use super::Panel;
use crate::dom::{El, callback};

/// This many pixels from the end still count as being there.
const SLACK: i32 = 24;

impl Panel {
    pub fn follow(&self) {
        self.set_following(true);
        self.keep_up();
    }

    pub(super) fn watch_scrolling(&'static self, flow: &El) {
        // An observer runs after layout, so following forces none of its own.
        if let Ok(observer) = ResizeObserver::new(&callback(Box::new(|_| self.keep_up()))) {
            observer.observe(flow);
            observer.observe(&self.log);
        }
        self.log.clone().on("scroll", |_| {
            let top = self.log.scroll_top();
            let went_up = top < self.last_scroll.replace(top);
            if self.log.scroll_height() - self.log.client_height() - top <= SLACK {
                self.set_following(true);
            } else if went_up {
                self.set_following(false);
            }
        });
    }

    pub fn keep_up(&self) {
        if *self.following.read_untracked() {
            self.log.set_scroll_top(self.log.scroll_height());
            self.last_scroll.set(self.log.scroll_top());
        }
    }

    /// A form or a confirmation that is taller than the log is read from its top.
    pub fn start_at(&self, entry: &El) {
        if *self.following.read_untracked() && entry.offset_top() < self.log.scroll_top() {
            self.set_following(false);
            self.log.set_scroll_top(entry.offset_top());
        }
    }

    fn set_following(&self, following: bool) {
        if *self.following.read_untracked() != following {
            *self.following.write() = following;
        }
    }
}
