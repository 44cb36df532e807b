//! One element type for every component, with Leptos effects for the parts that change.
//!
//! `view!` gives each shape of markup a type and code of its own, which the size budget cannot carry, and
//! builds static children through `innerHTML`, which Trusted Types forbid.

use std::ops::Deref;

use js_sys::Function;
use leptos::prelude::{RenderEffect, document, window};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, HtmlElement, ShadowRoot};

#[derive(Clone)]
pub struct El(HtmlElement);

impl From<Element> for El {
    fn from(element: Element) -> Self {
        Self(element.unchecked_into())
    }
}

impl Deref for El {
    type Target = HtmlElement;

    fn deref(&self) -> &HtmlElement {
        &self.0
    }
}

pub fn el(tag: &str, class: &str) -> El {
    El::from(document().create_element(tag).ok().unwrap_throw()).attr("class", class)
}

/// An element that the page may style with `::part(name)`.
pub fn part(tag: &str, name: &str) -> El {
    el(tag, name).attr("part", name)
}

/// Text that may come in either direction. Without any, there is no element.
pub fn words(tag: &str, class: &str, text: &str) -> Option<El> {
    (!text.is_empty()).then(|| el(tag, class).child(el("bdi", "").text(text)))
}

pub fn icon(outline: &str) -> El {
    let svg = |tag| {
        El::from(document().create_element_ns(Some("http://www.w3.org/2000/svg"), tag).ok().unwrap_throw())
    };
    svg("svg").attr("viewBox", "0 0 24 24").attr("aria-hidden", "true").child(svg("path").attr("d", outline))
}

pub fn icon_button(class: &str, label: &str, outline: &str) -> El {
    el("button", class).attr("type", "button").attr("aria-label", label).child(icon(outline))
}

impl El {
    /// An empty value sets nothing.
    pub fn attr(self, name: &str, value: &str) -> Self {
        if !value.is_empty() {
            _ = self.set_attribute(name, value);
        }
        self
    }

    pub fn text(self, text: &str) -> Self {
        self.set_text_content(Some(text));
        self
    }

    pub fn child(self, child: El) -> Self {
        self.add(child);
        self
    }

    pub fn maybe(self, child: Option<El>) -> Self {
        if let Some(child) = child {
            self.add(child);
        }
        self
    }

    pub fn on(self, name: &str, hear: impl Fn(Event) + 'static) -> Self {
        _ = self.add_event_listener_with_callback(name, &callback(Box::new(hear)));
        self
    }

    /// Runs `update` now, and again whenever a signal that it read changes.
    pub fn bind(self, update: impl Fn(&El) + 'static) -> Self {
        self.bind_boxed(Box::new(update))
    }

    fn bind_boxed(self, update: Box<dyn Fn(&El)>) -> Self {
        let element = self.clone();
        std::mem::forget(RenderEffect::new(move |_| update(&element)));
        self
    }

    pub fn add(&self, child: El) {
        _ = self.append_child(&child);
    }

    pub fn clear(&self) {
        self.set_text_content(None);
    }

    pub fn flag(&self, name: &str, on: bool) {
        _ = self.toggle_attribute_with_force(name, on);
    }

    pub fn css(&self, name: &str, value: &str) {
        _ = self.style().set_property(name, value);
    }

    pub fn read(&self, name: &str) -> String {
        self.get_attribute(name).unwrap_or_default()
    }

    pub fn find(&self, selector: &str) -> Option<El> {
        self.query_selector(selector).ok().flatten().map(El::from)
    }

    pub fn find_all(&self, selector: &str) -> Vec<El> {
        let mut found = Vec::new();
        if let Ok(nodes) = self.query_selector_all(selector) {
            while let Some(node) = nodes.item(found.len() as u32) {
                found.push(El(node.unchecked_into()));
            }
        }
        found
    }

    /// The focused element, if it is this one or inside it.
    pub fn focused(&self) -> Option<El> {
        let active = self.get_root_node().unchecked_into::<ShadowRoot>().active_element()?;
        self.contains(Some(&active)).then(|| active.into())
    }

    pub fn focus_in_place(&self) {
        let options = web_sys::FocusOptions::new();
        options.set_prevent_scroll(true);
        _ = self.focus_with_options(&options);
    }

    /// Of an input, a select or a text area.
    pub fn value(&self) -> String {
        self.unchecked_ref::<web_sys::HtmlInputElement>().value()
    }

    pub fn set_value(&self, value: &str) {
        self.unchecked_ref::<web_sys::HtmlInputElement>().set_value(value);
    }

    pub fn is(&self, selector: &str) -> bool {
        self.matches(selector).unwrap_or(false)
    }
}

/// The closure is freed when the browser collects the function.
pub fn callback(hear: Box<dyn Fn(Event)>) -> Function {
    Closure::wrap(hear).into_js_value().unchecked_into()
}

pub fn after(milliseconds: u32, run: impl Fn() + 'static) {
    set_timer(milliseconds, &callback(Box::new(move |_| run())));
}

pub fn set_timer(milliseconds: u32, run: &Function) {
    _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(run, milliseconds as i32);
}

pub fn pixels(length: i32) -> String {
    (length.max(0) as u32).to_string() + "px"
}

/// Seconds since 1970.
pub fn now() -> u32 {
    (js_sys::Date::now() / 1000.0) as u32
}
