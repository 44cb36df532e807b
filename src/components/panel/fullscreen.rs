//! The panel when it covers the page, as it does on a phone.

use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, ScrollBehavior, ScrollToOptions};

use crate::browser::dom;
use crate::browser::shell::Shell;
use crate::state::Panel;
use crate::view::*;

pub fn fit_to_screen(shell: &Shell, panel: Panel) {
    let dialog = shell.part(".panel");
    effect(move || {
        if panel.covers_page.get() {
            hold_page_still();
            follow_viewport(dialog.clone());
        }
    });
}

/// Lasts until the effect that called it runs again, or the widget is destroyed.
fn hold_page_still() {
    let Some(page) = document().document_element() else { return };
    let style = page.unchecked_ref::<HtmlElement>().style();
    let overflow = style.get_property_value("overflow").unwrap_or_default();
    let top = window().scroll_y().unwrap_or_default();
    _ = style.set_property("overflow", "hidden");
    on_cleanup(move || {
        _ = style.set_property("overflow", &overflow);
        // iOS scrolls the page to make room for its keyboard.
        let options = ScrollToOptions::new();
        options.set_top(top);
        options.set_behavior(ScrollBehavior::Instant);
        window().scroll_to_with_scroll_to_options(&options);
    });
}

/// A phone's keyboard shrinks the visual viewport and leaves the layout as it was.
fn follow_viewport(dialog: HtmlElement) {
    let Some(viewport) = window().visual_viewport() else { return };
    for event in ["resize", "scroll"] {
        let dialog = dialog.clone();
        dom::listen(&viewport, event, move |_| fit(&dialog, true));
    }
    fit(&dialog, true);
    on_cleanup(move || fit(&dialog, false));
}

fn fit(dialog: &HtmlElement, covers_page: bool) {
    let Some(viewport) = window().visual_viewport() else { return };
    // A shopper who has zoomed in wants to move around the panel.
    let follows = covers_page && viewport.scale() < 1.01;
    dom::set_length(dialog, "height", follows.then(|| viewport.height() as i32));
    dom::set_length(dialog, "top", follows.then(|| viewport.offset_top() as i32));
}
