//! The entries on screen, each in a signal of its own, and the pace at which they are drawn.

use std::cell::Cell;
use std::rc::Rc;

use leptos::prelude::*;
use webnav_protocol::{Entry, Mark, Patch};
use webnav_session::Arrival;

use crate::browser::clock::Timer;

/// How many restored entries are drawn in one task.
const SLICE: usize = 12;
/// The newest few get a frame to themselves, since the first frame also pays for fonts.
const FIRST_SLICE: usize = 4;
const FIRST_SLICE_MILLISECONDS: u32 = 32;

#[derive(Default)]
pub struct Transcript {
    /// In order of id.
    rows: ArcRwSignal<Vec<Row>>,
    history_timer: Timer,
    rest_timer: Timer,
    /// Streaming text was drawn a moment ago, so patches wait for `rest_timer`.
    is_resting: Cell<bool>,
    /// The entry that has been patched since it was last drawn. Only one streams at a time.
    patched: Cell<Option<u32>>,
}

#[derive(Clone)]
pub struct Row {
    pub entry: ArcRwSignal<Entry>,
    /// It was restored far from the end, so the browser may skip its layout until it nears the screen.
    pub is_far: bool,
    id: u32,
    is_drawn: bool,
    is_streaming: bool,
}

/// Ids would not do, because the next conversation uses the same ones.
impl PartialEq for Row {
    fn eq(&self, other: &Self) -> bool {
        self.entry == other.entry
    }
}

impl Transcript {
    pub fn drawn_rows(&self) -> Vec<Row> {
        self.rows.read().iter().filter(|row| row.is_drawn).cloned().collect()
    }

    pub fn is_streaming(&self) -> bool {
        self.rows.read().iter().any(|row| row.is_streaming)
    }

    pub fn show(&self, entry: Entry, arrival: Arrival) {
        let (id, is_streaming) = (entry.id, entry.streaming);
        let mut rows = self.rows.write();
        match rows.binary_search_by_key(&id, |row| row.id) {
            Ok(index) => {
                rows[index].is_streaming = is_streaming;
                rows[index].entry.set(entry);
            }
            Err(index) => {
                let (entry, is_drawn) = (ArcRwSignal::new(entry), arrival != Arrival::History);
                rows.insert(index, Row { id, entry, is_far: false, is_drawn, is_streaming });
            }
        }
    }

    pub fn remove(&self, id: u32) {
        self.rows.write().retain(|row| row.id != id);
    }

    pub fn clear(&self) {
        self.rows.write().clear();
    }

    /// Draws restored entries from the newest back, a slice at a time.
    pub fn draw_history(self: &Rc<Self>) {
        let mut rows = self.rows.write();
        let is_first = rows.last().is_some_and(|row| !row.is_drawn);
        let (slice, pause) = if is_first { (FIRST_SLICE, FIRST_SLICE_MILLISECONDS) } else { (SLICE, 0) };
        let mut waiting = rows.iter_mut().rev().filter(|row| !row.is_drawn);
        for row in waiting.by_ref().take(slice) {
            (row.is_drawn, row.is_far) = (true, !is_first);
        }
        if waiting.next().is_some() {
            self.history_timer.start(pause, self.later(Self::draw_history));
        }
    }

    /// The first words show at once, and later ones when the rest after the last drawing is over.
    pub fn patch(self: &Rc<Self>, patch: Patch) {
        let id = patch.entry;
        let Some(entry) = self.streaming_entry(id) else { return };
        patch.apply(&mut entry.write_untracked().text);
        self.patched.set(Some(id));
        if !self.is_resting.get() {
            self.draw_patches();
        }
    }

    /// Layout costs in proportion to a block's length, so a longer reply is drawn less often. That keeps the
    /// cost of the whole reply linear.
    fn draw_patches(self: &Rc<Self>) {
        let entry = self.patched.take().and_then(|id| self.streaming_entry(id));
        self.is_resting.set(entry.is_some());
        if let Some(entry) = entry {
            entry.notify();
            let rest = 60 + weight(&entry.read_untracked().text) / 128;
            self.rest_timer.start(rest, self.later(Self::draw_patches));
        }
    }

    /// A timer's callback, which does not keep the transcript alive.
    fn later(self: &Rc<Self>, run: fn(&Rc<Self>)) -> impl FnOnce() + use<> {
        let this = Rc::downgrade(self);
        move || this.upgrade().iter().for_each(run)
    }

    fn streaming_entry(&self, id: u32) -> Option<ArcRwSignal<Entry>> {
        let rows = self.rows.read_untracked();
        Some(rows.iter().rfind(|row| row.id == id && row.is_streaming)?.entry.clone())
    }
}

/// Roughly what the marks cost to lay out, counted in bytes of text.
fn weight(marks: &[Mark]) -> u32 {
    marks.iter().map(|mark| if let Mark::Text(text) = mark { text.len() as u32 } else { 8 }).sum()
}
