//! Finding where a growing text can be cut, so that what comes before is never parsed again.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::render::parser;

/// This text takes the place of a paragraph's finished start when the rest is parsed.
pub(super) const PARAGRAPH_LEAD: &str = "x";

/// Text before `at` renders the same whatever is appended, and text after it renders the same behind `lead`.
pub(super) struct Cut {
    pub at: usize,
    /// Puts the parser back inside the block: a table's head, a code fence, a word.
    pub lead: String,
    /// How many elements stay open across the cut.
    pub open: usize,
}

#[derive(Default)]
pub(super) struct Cuts {
    /// Before the last block that has certainly begun.
    pub between: Option<usize>,
    /// Inside that block.
    pub inside: Option<Cut>,
}

pub(super) fn last_cuts(text: &str) -> Cuts {
    // The parser takes a lone carriage return for a line end in some blocks and not in others.
    if text.split('\r').skip(1).any(|after| !after.starts_with('\n')) {
        return Cuts::default();
    }
    let mut finder =
        Finder { text, complete: line_start(text, text.len()), block: Block::Other, cuts: Cuts::default() };
    let mut depth = 0_usize;
    for (event, range) in parser(text).into_offset_iter() {
        match &event {
            Event::End(_) => depth -= 1,
            event if depth == 0 => finder.begin(event, range),
            event => finder.inside(event, range, depth),
        }
        depth += usize::from(matches!(event, Event::Start(_)));
    }
    finder.cuts
}

enum Block {
    Paragraph,
    List {
        start: usize,
    },
    /// The range includes the lines that open the block.
    Table(Range<usize>),
    Code(Range<usize>),
    Other,
}

struct Finder<'t> {
    text: &'t str,
    /// Where the unfinished last line starts. It may yet turn out to continue the block before it.
    complete: usize,
    block: Block,
    cuts: Cuts,
}

impl Finder<'_> {
    fn begin(&mut self, event: &Event, range: Range<usize>) {
        let start = line_start(self.text, range.start);
        let first_line = start..line_end(self.text, range.start);
        let (block, certain_at) = match event {
            Event::Start(Tag::Table(_)) => {
                let head = start..line_end(self.text, first_line.end);
                (Block::Table(head.clone()), head.end)
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                (Block::Code(first_line.clone()), first_line.end)
            }
            Event::Start(Tag::List(_)) => (Block::List { start }, first_line.end),
            // After a blank line, a letter can only start a paragraph.
            Event::Start(Tag::Paragraph) if starts_afresh(self.text, start) => (Block::Paragraph, 0),
            Event::Start(Tag::Paragraph) => (Block::Paragraph, first_line.end),
            _ => (Block::Other, first_line.end),
        };
        self.block = Block::Other;
        if certain_at <= self.complete || start == 0 && matches!(block, Block::Paragraph) {
            self.block = block;
            self.cuts = Cuts { between: Some(start).filter(|start| *start > 0), inside: None };
        }
    }

    fn inside(&mut self, event: &Event, range: Range<usize>, depth: usize) {
        let text = self.text;
        let line = || Some(line_start(text, range.start)).filter(|at| *at < self.complete);
        let (at, lead, open) = match (&self.block, event) {
            (Block::List { start }, Event::Start(Tag::Item)) if depth == 1 => {
                (line().filter(|at| at > start), "", 1)
            }
            (Block::Table(head), Event::Start(Tag::TableRow)) => (line(), &text[head.clone()], 1),
            (Block::Code(fence), Event::Text(_)) => {
                (Some(line_start(text, range.end)), &text[fence.clone()], 2)
            }
            (Block::Paragraph, Event::Text(_) | Event::InlineHtml(_)) if may_pair(text, range.clone()) => {
                self.block = Block::Other;
                return;
            }
            (Block::Paragraph, Event::Text(_)) if depth == 1 => (word_end(text, range), PARAGRAPH_LEAD, 1),
            _ => return,
        };
        if let Some(at) = at {
            self.cuts.inside = Some(Cut { at, lead: lead.to_owned(), open });
        }
    }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// The position is past the end of the text when the line is unfinished.
fn line_end(text: &str, at: usize) -> usize {
    text.get(at..).and_then(|rest| rest.find('\n')).map_or(text.len() + 1, |end| at + end + 1)
}

fn starts_afresh(text: &str, start: usize) -> bool {
    text[..start].ends_with("\n\n") && text[start..].starts_with(char::is_alphabetic)
}

/// Whether this text holds a mark that later text could pair with.
fn may_pair(text: &str, range: Range<usize>) -> bool {
    text[range.clone()].match_indices(['*', '_', '~', '`', '[', ']', '<', '|']).any(|(at, mark)| {
        let at = range.start + at;
        let (before, after) = (text[..at].chars().next_back(), text[at + 1..].chars().next());
        let in_word =
            before.zip(after).is_some_and(|(it, next)| it.is_alphanumeric() && next.is_alphanumeric());
        let is_inert =
            "*_~<".contains(mark) && after == Some(' ') && before == Some(' ') || mark == "_" && in_word;
        !is_inert
    })
}

/// The last place in this text that follows a letter and is not inside an address.
fn word_end(text: &str, range: Range<usize>) -> Option<usize> {
    let mut next = None;
    text[range.clone()].char_indices().rev().find_map(|(at, letter)| {
        let follows = next.replace(letter)?;
        let is_end = follows == ' ' || !letter.is_ascii() && !follows.is_ascii();
        (letter.is_alphabetic() && is_end).then(|| range.start + at + letter.len_utf8())
    })
}
