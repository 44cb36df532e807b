//! Control flow: `<Each>` stands for Leptos' `<For>`, `<When>` for `<Show>`, and `<With>` for a closure that
//! reads a memo. Nearly all of their code is shared between the places that use them.

use leptos::prelude::{IntoView, Owner, ToChildren, component, document, untrack};
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{Element, Node};

use super::{Html, effect};

/// A closure that reads signals.
pub trait Derived<T>: Fn() -> T + Copy + 'static {}
impl<T, F: Fn() -> T + Copy + 'static> Derived<T> for F {}

/// A keyed list whose key is the item itself. A row keeps its nodes, and so its focus, while an equal item
/// stays in its place in the order.
#[component(transparent)]
pub fn Each<T: Clone + PartialEq + 'static, V: IntoView + 'static>(
    of: impl Fn() -> Vec<T> + 'static,
    children: impl Fn(T) -> V + 'static,
) -> Html {
    let mut shown = Vec::new();
    Rows::follow(Box::new(move |rows| {
        let items = of();
        let mut old = shown.as_slice();
        for (index, item) in items.iter().enumerate() {
            match old.iter().position(|old| old == item) {
                Some(gone) => {
                    rows.remove(index, gone);
                    old = &old[gone + 1..];
                }
                None => rows.insert(index, &|parent| Html::insert(children(item.clone()), parent, None)),
            }
        }
        rows.remove(items.len(), old.len());
        shown = items;
    }))
}

/// Draws its children from the value, and anew when that changes. An empty value, which is the default of
/// its type, draws nothing.
#[component(transparent)]
pub fn With<T: Clone + Default + PartialEq + 'static, V: IntoView + 'static>(
    value: impl Fn() -> T + 'static,
    children: impl Fn(T) -> V + 'static,
) -> Html {
    let mut shown = T::default();
    Rows::follow(Box::new(move |rows| {
        let value = value();
        if value != shown {
            shown = value;
            rows.clear();
            if shown != T::default() {
                rows.insert(0, &|parent| Html::insert(children(shown.clone()), parent, None));
            }
        }
    }))
}

/// Draws its children while the condition holds.
#[component(transparent)]
pub fn When(is: impl Fn() -> bool + 'static, children: Redrawn) -> Html {
    Rows::follow(Box::new(move |rows| rows.show(is(), &children.0)))
}

/// Children that may be drawn more than once.
pub struct Redrawn(Box<dyn Fn(&Element)>);

impl Redrawn {
    /// Returns a fragment that holds the children.
    pub fn draw(&self) -> Node {
        let Html(fragment) = Html::fragment();
        self.0(&fragment);
        fragment.into()
    }
}

impl<V: IntoView + 'static, F: Fn() -> V + 'static> ToChildren<F> for Redrawn {
    fn to_children(children: F) -> Self {
        Self(Box::new(move |parent| Html::insert(children(), parent, None)))
    }
}

/// A run of rows in the DOM. A row reaches from its first node to the next row's.
struct Rows {
    rows: Vec<Row>,
    end: Node,
    /// Rows belong to this owner and not to the effect, which cleans up its own before every run.
    owner: Owner,
}

struct Row {
    first: Node,
    owner: Owner,
}

impl Rows {
    /// Calls `update` now, and again whenever a signal that it read changes.
    fn follow(mut update: Box<dyn FnMut(&mut Self)>) -> Html {
        let fragment = Html::fragment();
        // These rows may be all of an outer row, whose first node must never change.
        append_marker(&fragment.0);
        let mut rows = Self { rows: Vec::new(), end: append_marker(&fragment.0), owner: Owner::new() };
        effect(move || update(&mut rows));
        fragment
    }

    fn insert(&mut self, index: usize, draw: &dyn Fn(&Element)) {
        let Html(fragment) = Html::fragment();
        let owner = self.owner.with(Owner::new);
        owner.with(|| untrack(|| draw(&fragment)));
        // Leptos draws even an empty view as a comment.
        let row = Row { first: fragment.first_child().unwrap_throw(), owner };
        _ = self.parent().insert_before(&fragment, Some(self.start_of(index)));
        self.rows.insert(index, row);
    }

    fn remove(&mut self, index: usize, count: usize) {
        for _ in 0..count {
            let Row { first, owner } = self.rows.remove(index);
            owner.cleanup();
            while let Some(node) = first.next_sibling().filter(|node| node != self.start_of(index)) {
                _ = self.parent().remove_child(&node);
            }
            _ = self.parent().remove_child(&first);
        }
    }

    fn clear(&mut self) {
        self.remove(0, self.rows.len());
    }

    fn show(&mut self, is_shown: bool, draw: &dyn Fn(&Element)) {
        if !is_shown {
            self.clear();
        } else if self.rows.is_empty() {
            self.insert(0, draw);
        }
    }

    fn start_of(&self, index: usize) -> &Node {
        self.rows.get(index).map_or(&self.end, |row| &row.first)
    }

    fn parent(&self) -> Node {
        self.end.parent_node().unwrap_throw()
    }
}

fn append_marker(fragment: &Element) -> Node {
    fragment.append_child(document().create_comment("").unchecked_ref()).unwrap_throw()
}
