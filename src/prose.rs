//! Formatted text. A change touches only the nodes after it, so the rest keeps its layout and selection.

use wasm_bindgen::JsCast;
use web_sys::Text;
use webnav_protocol::{Mark, Tag};

use crate::dom::{El, el, part};
use crate::link::Links;

pub struct Prose {
    pub root: El,
    /// One for each mark on screen.
    drawn: Vec<Drawn>,
}

struct Drawn {
    shape: Shape,
    /// How many marks lead up to and include the one that is open after this; zero at the root.
    open: usize,
}

enum Shape {
    /// With the length in bytes of what it shows.
    Text(Text, usize),
    /// What to remove, and what to put children in.
    Element(El, El),
    Close,
}

impl Default for Prose {
    fn default() -> Self {
        Self { root: part("div", "bubble").attr("dir", "auto"), drawn: Vec::new() }
    }
}

impl Prose {
    /// The first `same` marks are as last drawn, except that the last of them may have grown.
    pub fn draw(&mut self, marks: &[Mark], same: usize, links: &Links) {
        while self.drawn.len() > same.min(marks.len()) {
            match self.drawn.pop().map(|drawn| drawn.shape) {
                Some(Shape::Text(node, _)) => node.remove(),
                Some(Shape::Element(outer, _)) => outer.remove(),
                _ => {}
            }
        }
        let kept = self.drawn.len();
        if let Some(Drawn { shape: Shape::Text(node, shown), .. }) = self.drawn.last_mut()
            && let Some(Mark::Text(text)) = marks.get(kept - 1)
            && let Some(more) = text.get(*shown..).filter(|more| !more.is_empty())
        {
            _ = node.append_data(more);
            *shown = text.len();
        }
        for (index, mark) in marks.iter().enumerate().skip(kept) {
            self.push(mark, marks.get(index + 1), links);
        }
        self.root.flag("hidden", marks.is_empty());
    }

    /// Roughly what it costs to lay out, counted in bytes of text.
    pub fn weight(&self) -> usize {
        self.drawn.iter().map(|drawn| if let Shape::Text(_, shown) = drawn.shape { shown } else { 8 }).sum()
    }

    fn push(&mut self, mark: &Mark, next: Option<&Mark>, links: &Links) {
        let open = self.open_after(self.drawn.len());
        let parent = match self.drawn.get(open.wrapping_sub(1)) {
            Some(Drawn { shape: Shape::Element(_, inner), .. }) => inner,
            _ => &self.root,
        };
        let both = |element: El| (element.clone(), element);
        let (outer, inner) = match mark {
            Mark::Text(text) => {
                let node = leptos::prelude::document().create_text_node(text);
                _ = parent.append_child(node.unchecked_ref());
                return self.drawn.push(Drawn { shape: Shape::Text(node, text.len()), open });
            }
            Mark::Close => {
                return self
                    .drawn
                    .push(Drawn { shape: Shape::Close, open: self.open_after(open.saturating_sub(1)) });
            }
            // A wide table scrolls, which a keyboard can only do to what takes focus.
            Mark::Open(Tag::Table) => both(el("table", "").attr("tabindex", "0")),
            Mark::Open(tag @ (Tag::Code | Tag::Pre)) => both(element(*tag).attr("dir", "auto")),
            Mark::Open(tag) => both(element(*tag)),
            Mark::List(start) => both(el("ol", "").attr("start", &start.to_string())),
            Mark::Link(address) => match links.anchor("", address) {
                Some((anchor, host)) => {
                    let host = host.filter(|_| !spells_out(next, address));
                    (el("span", "").child(anchor.clone()).maybe(host), anchor)
                }
                None => both(el("span", "")),
            },
        };
        parent.add(outer.clone());
        self.drawn.push(Drawn { shape: Shape::Element(outer, inner), open: self.drawn.len() + 1 });
    }

    fn open_after(&self, marks: usize) -> usize {
        self.drawn.get(marks.wrapping_sub(1)).map_or(0, |drawn| drawn.open)
    }
}

/// A link's text shows its host already, unless a user name or look-alike letters could disguise that.
fn spells_out(text: Option<&Mark>, address: &str) -> bool {
    matches!(text, Some(Mark::Text(text)) if text == address)
        && address.bytes().all(|byte| byte < 128 && byte != b'@')
}

fn element(tag: Tag) -> El {
    let name = serde_wasm_bindgen::to_value(&tag).ok().and_then(|name| name.as_string());
    el(name.as_deref().unwrap_or("span"), "")
}

/// How many marks of `old` stay in `new`, in the sense of [`Prose::draw`].
pub fn shared(old: &[Mark], new: &[Mark]) -> usize {
    let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    match (old.get(same), new.get(same)) {
        (Some(Mark::Text(old)), Some(Mark::Text(new))) if new.starts_with(old.as_str()) => same + 1,
        _ => same,
    }
}

/// The words alone, with a line for each block.
pub fn plain(marks: &[Mark]) -> String {
    let mut words = String::new();
    for mark in marks {
        match mark {
            Mark::Text(text) => words.push_str(text),
            Mark::Open(Tag::Code | Tag::Em | Tag::Strong | Tag::Del) | Mark::Link(_) | Mark::Close => {}
            _ if words.is_empty() || words.ends_with('\n') => {}
            _ => words.push('\n'),
        }
    }
    words
}
