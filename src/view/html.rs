//! A view that has been built already.

use std::any::Any;

use leptos::attr::Attribute;
use leptos::attr::any_attribute::AnyAttribute;
use leptos::prelude::{Mountable, Render, RenderEffect, RenderHtml, StoredValue};
use leptos::tachys::hydration::Cursor;
use leptos::tachys::view::add_attr::AddAnyAttr;
use leptos::tachys::view::{Position, PositionState};
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

/// An element, or a fragment that holds the rows of a list.
pub struct Html(pub(super) Element);

impl Html {
    /// Builds `view` into `parent`, where it stays alive for as long as the current owner does.
    pub fn insert(view: impl Render + 'static, parent: &Element, before: Option<&Node>) {
        let mut nodes = view.build();
        nodes.mount(parent, before);
        keep(Box::new(nodes));
    }

    pub(super) fn fragment() -> Self {
        Self(leptos::prelude::document().create_document_fragment().unchecked_into())
    }
}

/// Runs now, and again whenever a signal that it read changes, until the current owner is cleaned up.
pub fn effect(run: impl FnMut() + 'static) {
    boxed_effect(Box::new(run));
}

fn boxed_effect(mut run: Box<dyn FnMut()>) {
    keep(Box::new(RenderEffect::new(move |_| run())));
}

/// Drops the value when the current owner is cleaned up.
pub fn keep(value: Box<dyn Any>) {
    StoredValue::new_local(value);
}

impl Render for Html {
    type State = Self;

    fn build(self) -> Self {
        self
    }

    fn rebuild(mut self, old: &mut Self) {
        old.insert_before_this(&mut self);
        old.unmount();
        *old = self;
    }
}

impl Mountable for Html {
    fn mount(&mut self, parent: &Element, before: Option<&Node>) {
        self.0.mount(parent, before);
    }

    fn unmount(&mut self) {
        self.0.unmount();
    }

    fn insert_before_this(&self, child: &mut dyn Mountable) -> bool {
        self.0.insert_before_this(child)
    }

    fn elements(&self) -> Vec<Element> {
        self.0.elements()
    }
}

// Leptos asks the next two traits of every view. Nothing calls them, because the widget spreads no attributes
// onto components and is never rendered on a server.

impl AddAnyAttr for Html {
    type Output<A: Attribute> = Self;

    fn add_any_attr<A: Attribute>(self, _: A) -> Self {
        unreachable!("attributes go on elements, not on components")
    }
}

impl RenderHtml for Html {
    type AsyncOutput = Self;
    type Owned = Self;
    const MIN_LENGTH: usize = 0;

    fn dry_resolve(&mut self) {}

    async fn resolve(self) -> Self {
        self
    }

    fn into_owned(self) -> Self {
        self
    }

    fn to_html_with_buf(self, _: &mut String, _: &mut Position, _: bool, _: bool, _: Vec<AnyAttribute>) {
        unreachable!("the widget is only rendered in the browser")
    }

    fn hydrate<const FROM_SERVER: bool>(self, _: &Cursor, _: &PositionState) -> Self {
        unreachable!("the widget is only rendered in the browser")
    }
}
