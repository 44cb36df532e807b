//! Whether the panel is open, and the notices that pass through it.

use leptos::prelude::*;

use crate::browser::dom::unique_id;

#[derive(Clone, Copy, Default)]
pub struct Panel {
    pub is_shown: RwSignal<bool>,
    /// The panel fills the screen, as it does on a phone.
    pub covers_page: RwSignal<bool>,
    /// Something arrived while the panel was closed.
    pub has_unread: RwSignal<bool>,
    /// Screen readers hear a reply from here once it is complete, and nothing from the log.
    pub announcements: RwSignal<Vec<Notice>>,
    pub toasts: RwSignal<Vec<Notice>>,
}

#[derive(Clone, PartialEq)]
pub struct Notice {
    pub id: String,
    pub text: String,
}

impl Panel {
    pub fn set_shown(self, is_shown: bool, covers_page: bool) {
        if is_shown != self.is_shown.get_untracked() {
            self.is_shown.set(is_shown);
            self.has_unread.set(false);
        }
        if covers_page != self.covers_page.get_untracked() {
            self.covers_page.set(covers_page);
        }
    }

    pub fn announce(self, text: String) {
        self.has_unread.set(!self.is_shown.get_untracked());
        self.announcements.write().push(Notice { id: unique_id(), text });
    }

    pub fn toast(self, text: String) {
        let notice = Notice { id: unique_id(), text };
        self.announcements.write().push(notice.clone());
        self.toasts.set(vec![notice]);
    }

    pub fn clear(self) {
        self.has_unread.set(false);
        self.announcements.write().clear();
        self.toasts.write().clear();
    }
}
