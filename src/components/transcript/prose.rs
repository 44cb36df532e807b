//! Formatted text. It is drawn by hand because it streams: a change touches only the nodes after it, so
//! the rest keeps its layout and its selection.

use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{Element, Text};
use webnav_protocol::{Entry, Mark, Tag};

use crate::browser::json;
use crate::browser::links::{Link, Links};
use crate::chat::use_runtime;
use crate::view::*;

/// Keeps `bubble` filled with the entry's text.
pub fn prose(bubble: Element, entry: RwSignal<Entry>) {
    let mut prose = Prose { root: bubble, drawn: Vec::new() };
    effect(move || prose.draw(&entry.read().text, &use_runtime().site.links));
}

struct Prose {
    root: Element,
    /// One for each mark on screen.
    drawn: Vec<Drawn>,
}

struct Drawn {
    mark: Mark,
    shape: Shape,
    /// The index of the mark whose element is open after this one, unless that is the root.
    open: Option<usize>,
}

enum Shape {
    Text(Text),
    /// A link's `inner` anchor has a wrapper around it. For other elements the two are the same.
    Element {
        outer: Element,
        inner: Element,
    },
    Close,
}

impl Prose {
    fn draw(&mut self, marks: &[Mark], links: &Links) {
        let mut kept = self.drawn.iter().zip(marks).take_while(|(drawn, mark)| drawn.mark == **mark).count();
        if let (Some(drawn), Some(mark)) = (self.drawn.get_mut(kept), marks.get(kept))
            && drawn.grow_to(mark)
        {
            kept += 1;
        }
        for drawn in self.drawn.drain(kept..) {
            match drawn.shape {
                Shape::Text(node) => node.remove(),
                Shape::Element { outer, .. } => outer.remove(),
                Shape::Close => {}
            }
        }
        for (index, mark) in marks.iter().enumerate().skip(kept) {
            self.push(mark, marks.get(index + 1), links);
        }
        _ = self.root.toggle_attribute_with_force("hidden", marks.is_empty());
    }

    fn push(&mut self, mark: &Mark, next: Option<&Mark>, links: &Links) {
        let open = self.open_before(self.drawn.len());
        let parent = match open.map(|index| &self.drawn[index].shape) {
            Some(Shape::Element { inner, .. }) => inner,
            _ => &self.root,
        };
        let (shape, open) = match mark {
            Mark::Text(text) => (Shape::Text(append_text(parent, text)), open),
            Mark::Close => (Shape::Close, open.and_then(|index| self.open_before(index))),
            _ => (open_element(parent, mark, next, links), Some(self.drawn.len())),
        };
        self.drawn.push(Drawn { mark: mark.clone(), shape, open });
    }

    fn open_before(&self, index: usize) -> Option<usize> {
        self.drawn[..index].last()?.open
    }
}

impl Drawn {
    /// Appends to this text if `mark` is the same text grown longer, and returns whether it was.
    fn grow_to(&mut self, mark: &Mark) -> bool {
        let (Mark::Text(shown), Shape::Text(node), Mark::Text(text)) = (&mut self.mark, &self.shape, mark)
        else {
            return false;
        };
        let Some(more) = text.strip_prefix(shown.as_str()) else { return false };
        _ = node.append_data(more);
        shown.push_str(more);
        true
    }
}

fn open_element(parent: &Element, mark: &Mark, next: Option<&Mark>, links: &Links) -> Shape {
    let outer = match mark {
        // A wide table scrolls, which a keyboard can only do to what takes focus.
        Mark::Open(Tag::Table) => append(parent, "table", &[("tabindex", "0")]),
        Mark::Open(tag @ (Tag::Code | Tag::Pre)) => append(parent, &json::name_of(tag), &[("dir", "auto")]),
        Mark::Open(tag) => append(parent, &json::name_of(tag), &[]),
        Mark::List(start) => append(parent, "ol", &[("start", &start.to_string())]),
        _ => append(parent, "span", &[]),
    };
    let mut inner = outer.clone();
    if let Mark::Link(address) = mark
        && let Some(Link { href, other_host }) = links.in_shop(address)
    {
        inner = append(&outer, "a", &[("href", &href), ("target", "_blank"), ("rel", "noopener")]);
        if let Some(host) = other_host
            && !spells_out(next, address)
        {
            append_text(&append(&outer, "bdi", &[("class", "host")]), &host);
        }
    }
    Shape::Element { outer, inner }
}

/// A link's text shows its host already, unless a user name or look-alike letters could disguise that.
fn spells_out(text: Option<&Mark>, address: &str) -> bool {
    matches!(text, Some(Mark::Text(text)) if text == address) && address.is_ascii() && !address.contains('@')
}

fn append(parent: &Element, tag: &str, attributes: &[(&str, &str)]) -> Element {
    let element = document().create_element(tag).unwrap_throw();
    for (name, value) in attributes {
        _ = element.set_attribute(name, value);
    }
    _ = parent.append_child(&element);
    element
}

fn append_text(parent: &Element, text: &str) -> Text {
    let node = document().create_text_node(text);
    _ = parent.append_child(node.unchecked_ref());
    node
}
