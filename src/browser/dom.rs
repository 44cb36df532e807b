//! What components need of the DOM besides drawing it.

use std::sync::atomic::{AtomicU32, Ordering};

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, EventTarget, FocusOptions, HtmlElement, ShadowRoot};

/// Listens until the current component is cleaned up.
pub fn listen(target: &EventTarget, name: &str, hear: impl Fn(Event) + 'static) {
    listen_boxed(target, name, Box::new(hear));
}

fn listen_boxed(target: &EventTarget, name: &str, hear: Box<dyn Fn(Event)>) {
    let (target, name) = (target.clone(), name.to_owned());
    let listener = Closure::wrap(hear).into_js_value();
    _ = target.add_event_listener_with_callback(&name, listener.unchecked_ref());
    on_cleanup(move || _ = target.remove_event_listener_with_callback(&name, listener.unchecked_ref()));
}

/// The element that has the focus in the same shadow root as `neighbour`.
pub fn focused(neighbour: &Element) -> Option<HtmlElement> {
    Some(neighbour.get_root_node().unchecked_into::<ShadowRoot>().active_element()?.unchecked_into())
}

pub fn focus_without_scrolling(element: &HtmlElement) {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    _ = element.focus_with_options(&options);
}

pub fn find(root: &Element, selector: &str) -> Option<HtmlElement> {
    Some(root.query_selector(selector).ok()??.unchecked_into())
}

pub fn matches(element: &Element, selector: &str) -> bool {
    element.matches(selector).unwrap_or(false)
}

/// Sets a length in pixels, or takes it away.
pub fn set_length(element: &HtmlElement, property: &str, pixels: Option<i32>) {
    let length = pixels.map(|pixels| format!("{pixels}px")).unwrap_or_default();
    _ = element.style().set_property(property, &length);
}

pub fn unique_id() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    format!("id{}", NEXT.fetch_add(1, Ordering::Relaxed))
}
