//! The methods that `view!` calls for an element's children, attributes, listeners and directives.

use leptos::ev::EventDescriptor;
use leptos::html::{ElementType, HtmlElement};
use leptos::prelude::{Render, View};
use leptos::tachys::renderer::Rndr;
use wasm_bindgen::JsCast;
use web_sys::Element;

use super::{Html, effect};
use crate::browser::dom;

/// Declares a method for each attribute that `view!` writes as a method call.
macro_rules! attributes {
    ($($method:ident = $name:literal),* $(,)?) => {$(
        fn $method(self, value: impl AttributeValue) -> Html {
            self.attr($name, value)
        }
    )*};
}

pub trait Markup: Sized {
    fn into_element(self) -> Element;

    fn child(self, children: impl Render + 'static) -> Html {
        let element = self.into_element();
        Html::insert(children, &element, None);
        Html(element)
    }

    fn attr(self, name: &'static str, value: impl AttributeValue) -> Html {
        let element = self.into_element();
        value.apply(&element, name);
        Html(element)
    }

    /// `on:click=handler`.
    fn on<E: EventDescriptor<EventType: JsCast>>(
        self,
        event: E,
        handler: impl Fn(E::EventType) + 'static,
    ) -> Html {
        let element = self.into_element();
        dom::listen(&element, &event.name(), move |event| handler(event.unchecked_into()));
        Html(element)
    }

    /// `use:directive=parameter`.
    fn directive<P>(self, directive: impl FnOnce(Element, P), parameter: P) -> Html {
        let element = self.into_element();
        directive(element.clone(), parameter);
        Html(element)
    }

    // An attribute that is new to the widget needs its line here.
    attributes! {
        alt = "alt",
        aria_atomic = "aria-atomic",
        aria_describedby = "aria-describedby",
        aria_disabled = "aria-disabled",
        aria_expanded = "aria-expanded",
        aria_hidden = "aria-hidden",
        aria_invalid = "aria-invalid",
        aria_label = "aria-label",
        aria_live = "aria-live",
        aria_required = "aria-required",
        autocomplete = "autocomplete",
        class = "class",
        dir = "dir",
        disabled = "disabled",
        form = "form",
        hidden = "hidden",
        href = "href",
        id = "id",
        inputmode = "inputmode",
        loading = "loading",
        name = "name",
        novalidate = "novalidate",
        part = "part",
        rel = "rel",
        role = "role",
        rows = "rows",
        src = "src",
        tabindex = "tabindex",
        target = "target",
        r#type = "type",
        value = "value",
    }
}

/// An element without children must begin with an attribute that all elements have, such as `class`. For any
/// other, Leptos' own method is found first, and the next attribute fails to compile.
impl<E: ElementType> Markup for HtmlElement<E, (), ()> {
    fn into_element(self) -> Element {
        Rndr::create_element(E::TAG, E::NAMESPACE)
    }
}

impl Markup for Html {
    fn into_element(self) -> Element {
        self.0
    }
}

impl Markup for View<Html> {
    fn into_element(self) -> Element {
        self.into_inner().0
    }
}

/// As in Leptos, `false` and `None` leave the attribute out, and a closure keeps it up to date.
pub trait AttributeValue {
    fn apply(self, element: &Element, name: &'static str);
}

impl AttributeValue for &str {
    fn apply(self, element: &Element, name: &'static str) {
        Rndr::set_attribute(element, name, self);
    }
}

impl AttributeValue for String {
    fn apply(self, element: &Element, name: &'static str) {
        self.as_str().apply(element, name);
    }
}

impl AttributeValue for bool {
    fn apply(self, element: &Element, name: &'static str) {
        _ = element.toggle_attribute_with_force(name, self);
    }
}

impl<V: AttributeValue> AttributeValue for Option<V> {
    fn apply(self, element: &Element, name: &'static str) {
        match self {
            Some(value) => value.apply(element, name),
            None => false.apply(element, name),
        }
    }
}

impl<V: AttributeValue, F: Fn() -> V + 'static> AttributeValue for F {
    fn apply(self, element: &Element, name: &'static str) {
        let element = element.clone();
        effect(move || self().apply(&element, name));
    }
}
