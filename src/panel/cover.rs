//! The panel when it covers the page, as it does on a phone.

use leptos::prelude::{document, window};
use web_sys::{ScrollBehavior, ScrollToOptions};

use super::Panel;
use crate::dom::{El, pixels};

/// What the page had before it was held still.
pub struct PageLock {
    overflow: String,
    top: f64,
}

impl Panel {
    /// A phone's keyboard shrinks the visual viewport and leaves the layout as it was.
    pub(super) fn fit_viewport(&self) {
        let Some(viewport) = window().visual_viewport() else { return };
        let covered = self.root.is(":modal") && viewport.scale() < 1.01;
        let length = |length: f64| if covered { pixels(length as i32) } else { String::new() };
        self.root.css("height", &length(viewport.height()));
        self.root.css("top", &length(viewport.offset_top()));
    }

    pub fn lock_page(&self, lock: bool) {
        let Some(page) = document().document_element().map(El::from) else { return };
        let top = window().scroll_y().unwrap_or_default();
        match (self.page_lock.take(), lock) {
            (None, true) => {
                let overflow = page.style().get_property_value("overflow").unwrap_or_default();
                self.page_lock.set(Some(PageLock { overflow, top }));
                page.css("overflow", "hidden");
            }
            (Some(before), false) => {
                page.css("overflow", &before.overflow);
                // iOS scrolls the page to make room for its keyboard.
                let options = ScrollToOptions::new();
                options.set_top(before.top);
                options.set_behavior(ScrollBehavior::Instant);
                window().scroll_to_with_scroll_to_options(&options);
            }
            (unchanged, _) => self.page_lock.set(unchanged),
        }
    }
}
