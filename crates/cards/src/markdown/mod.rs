//! Markdown as the flat marks that the widget draws.

mod cut;
mod render;
mod stream;

use webnav_protocol::{Mark, Tag};

pub use self::{render::render, stream::Stream};

/// The text without formatting. Lists keep their bullets and numbers, and links their addresses.
pub fn plain_text(marks: &[Mark]) -> String {
    let mut plain = Plain::default();
    for mark in marks {
        match mark {
            Mark::Text(text) => plain.write(text),
            Mark::Close => plain.close(),
            _ => plain.open(mark),
        }
    }
    while !plain.open.is_empty() {
        plain.close();
    }
    plain.text.trim_end().to_owned()
}

#[derive(Default)]
struct Plain<'m> {
    text: String,
    /// Line ends that are due before the next text.
    breaks: usize,
    /// Each open element, where its text starts, and how many children it has had.
    open: Vec<(&'m Mark, usize, u32)>,
}

impl<'m> Plain<'m> {
    fn write(&mut self, text: &str) {
        let breaks = std::mem::take(&mut self.breaks);
        if breaks > 0 && !self.text.is_empty() {
            self.text.truncate(self.text.trim_end_matches('\n').len());
            self.text.push_str(&"\n".repeat(breaks));
        }
        self.text.push_str(text);
    }

    fn open(&mut self, mark: &'m Mark) {
        let (parent, siblings) = self.open.last_mut().map_or((&Mark::Close, 0), |(parent, _, children)| {
            (*parent, std::mem::replace(children, *children + 1))
        });
        match mark {
            Mark::Open(Tag::Li) => {
                self.breaks = self.breaks.max(1);
                let depth = self.open.iter().filter(|(outer, ..)| **outer == Mark::Open(Tag::Li)).count();
                let bullet = match parent {
                    Mark::List(first) => format!("{}.", first.saturating_add(siblings)),
                    _ => "-".to_owned(),
                };
                self.write(&format!("{}{bullet} ", "  ".repeat(depth)));
            }
            Mark::Open(Tag::Th | Tag::Td) if siblings > 0 => self.write(" | "),
            Mark::Open(Tag::Br) => self.breaks += 1,
            Mark::Link(_) => self.write(""),
            _ => self.separate(mark),
        }
        self.open.push((mark, self.text.len(), 0));
    }

    fn close(&mut self) {
        match self.open.pop() {
            Some((Mark::Link(url), start, _)) => {
                let address = url.strip_prefix("mailto:").unwrap_or(url).trim_end_matches('/');
                if self.text.get(start..).is_none_or(|shown| shown.trim_end_matches('/') != address) {
                    self.write(&format!(" ({url})"));
                }
            }
            Some((mark, ..)) => self.separate(mark),
            None => {}
        }
    }

    fn separate(&mut self, mark: &Mark) {
        use Tag::*;
        if matches!(mark, Mark::List(_) | Mark::Open(P | H3 | Ul | Blockquote | Pre | Table | Tr | Hr)) {
            self.breaks = self.breaks.max(if self.open.is_empty() { 2 } else { 1 });
        }
    }
}
