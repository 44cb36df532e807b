//! A reply that is still being written.

use webnav_protocol::{Mark, Patch, Tag};

use super::{
    cut::{Cut, PARAGRAPH_LEAD, last_cuts},
    render,
};

/// An open block of this size is cut. No text mark is longer either, which bounds what one change resends.
const OPEN_BYTES: usize = 1024;
/// Each patch and each new byte allow this many more bytes to be parsed, which keeps the cost linear.
const CREDIT_PER_PATCH: usize = 2 * OPEN_BYTES;
const CREDIT_PER_BYTE: usize = 16;

/// Turns growing Markdown into patches, at a cost in proportion to its length.
///
/// The patched marks equal [`render`] of the source, except that closes at the end are left out, long text
/// comes in several marks, and a reference link does not see a definition in another block.
///
/// Only the text after the last [`Cut`] is parsed. A long block that cannot be cut, such as an endless
/// quotation, is parsed as often as its credit allows; in between, new text is shown unformatted.
#[derive(Default)]
pub struct Stream {
    source: String,
    /// The marks that the client has been sent.
    sent: Vec<Mark>,
    /// How much of the source has been shown, and how much of that was parsed.
    shown: usize,
    parsed: usize,
    /// The start of the open block, and the last cut, which may be inside it.
    block: Resume,
    resume: Resume,
    credit: usize,
}

#[derive(Clone, Default)]
struct Resume {
    at: usize,
    /// How many marks come before this point.
    marks: usize,
    lead: String,
    /// How many elements are open here.
    open: usize,
}

impl Resume {
    /// The marks of the source from here on, unless the open block has become another kind.
    fn render(&self, rest: &str) -> Option<Vec<Mark>> {
        let mut marks = render(&format!("{}{rest}", self.lead));
        if self.lead == PARAGRAPH_LEAD {
            let [Mark::Open(Tag::P), Mark::Text(first), ..] = marks.as_mut_slice() else { return None };
            first.drain(..PARAGRAPH_LEAD.len());
        }
        let repeated = match self.lead.as_str() {
            "" => self.open,
            PARAGRAPH_LEAD => 1,
            lead => render(lead).len().checked_sub(self.open)?,
        };
        Some(marks.into_iter().skip(repeated).flat_map(in_pieces).collect())
    }
}

impl Stream {
    pub fn push(&mut self, text: &str) {
        self.source.push_str(text);
        self.credit += text.len() * CREDIT_PER_BYTE;
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// What has changed since the last patch. Its `entry` is left at zero.
    pub fn patch(&mut self) -> Option<Patch> {
        if self.parsed == self.source.len() {
            return None;
        }
        self.credit += CREDIT_PER_PATCH;
        let patch = self.parse().or_else(|| self.unformatted())?;
        self.shown = self.source.len();
        let is_change =
            patch.keep as usize != self.sent.len() || !patch.extend.is_empty() || !patch.marks.is_empty();
        patch.clone().apply(&mut self.sent);
        is_change.then_some(patch)
    }

    /// `None` while the open text is longer than the credit.
    fn parse(&mut self) -> Option<Patch> {
        self.credit = self.credit.checked_sub(self.source.len() - self.resume.at)?;
        let from = self.resume.marks;
        let Some(mut open) = self.resume.render(&self.source[self.resume.at..]) else {
            // A line of dashes has made the paragraph a heading.
            self.resume = self.block.clone();
            return self.parse();
        };
        let mut marks = self.settle();
        if self.resume.marks > from {
            open = self.resume.render(&self.source[self.resume.at..]).unwrap_or_default();
        }
        while open.pop_if(|mark| *mark == Mark::Close).is_some() {}
        marks.extend(open);
        self.parsed = self.source.len();
        Some(self.difference(from, marks))
    }

    /// Moves on to the last cut, and returns the marks that it passed.
    fn settle(&mut self) -> Vec<Mark> {
        let (start, lead) = (self.resume.at, self.resume.lead.len());
        let cuts = last_cuts(&format!("{}{}", self.resume.lead, &self.source[start..]));
        let in_source = |at: usize| (at > lead).then(|| start + at - lead);
        let mut marks = Vec::new();
        if let Some(at) = cuts.between.and_then(in_source) {
            marks = self.advance(Cut { at, lead: String::new(), open: 0 });
            self.block = self.resume.clone();
        }
        if let Some(cut) = cuts.inside.filter(|cut| cut.lead.len() <= OPEN_BYTES)
            && let Some(at) = in_source(cut.at).filter(|at| *at > self.resume.at + OPEN_BYTES)
        {
            marks.extend(self.advance(Cut { at, ..cut }));
        }
        marks
    }

    fn advance(&mut self, cut: Cut) -> Vec<Mark> {
        let mut marks = self.resume.render(&self.source[self.resume.at..cut.at]).unwrap_or_default();
        marks.truncate(marks.len().saturating_sub(cut.open));
        self.resume =
            Resume { at: cut.at, marks: self.resume.marks + marks.len(), lead: cut.lead, open: cut.open };
        marks
    }

    /// The patch after which the client's marks, from index `from` on, are these.
    fn difference(&self, from: usize, mut marks: Vec<Mark>) -> Patch {
        let sent = &self.sent[from..];
        let mut same = sent.iter().zip(&marks).take_while(|(old, new)| old == new).count();
        let mut extend = String::new();
        if let (Some(Mark::Text(old)), Some(Mark::Text(new))) = (sent.get(same), marks.get(same))
            && let Some(added) = new.strip_prefix(old.as_str())
        {
            extend = added.to_owned();
            same += 1;
        }
        Patch { entry: 0, keep: (from + same) as u32, extend, marks: marks.split_off(same) }
    }

    /// Shows the new text as it is, until the next parse puts it right.
    fn unformatted(&self) -> Option<Patch> {
        let text = Some(self.source[self.shown..].to_owned()).filter(|text| !text.is_empty())?;
        let (extend, marks) = match self.sent[self.resume.marks..].last() {
            Some(Mark::Text(_)) => (text, vec![]),
            Some(Mark::Open(Tag::Br | Tag::Hr)) => (String::new(), vec![Mark::Close, Mark::Text(text)]),
            _ => (String::new(), vec![Mark::Text(text)]),
        };
        Some(Patch { entry: 0, keep: self.sent.len() as u32, extend, marks })
    }
}

fn in_pieces(mark: Mark) -> Vec<Mark> {
    let Mark::Text(text) = mark else { return vec![mark] };
    let (mut pieces, mut rest) = (Vec::new(), text.as_str());
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.floor_char_boundary(OPEN_BYTES));
        pieces.push(Mark::Text(piece.to_owned()));
        rest = after;
    }
    pieces
}
