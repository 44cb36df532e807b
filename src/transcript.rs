//! The entries of a conversation, kept in order of id and drawn as they change.

use std::cell::{Cell, RefCell};

use webnav_protocol::{Entry, Patch, Speaker};

use crate::card::{Place, Stage, card};
use crate::dom::{El, after, el};
use crate::prose::{self, Prose};

/// How many restored entries are drawn in one task.
const SLICE: usize = 12;
/// The newest few get a frame to themselves, since the first frame also pays for fonts.
const FIRST_SLICE: usize = 4;

pub struct Transcript {
    pub root: El,
    rows: RefCell<Vec<Row>>,
    /// A streaming entry was drawn a moment ago, so patches wait.
    resting: Cell<bool>,
}

struct Row {
    entry: Entry,
    view: Option<View>,
    /// Set while the screen is behind `entry.text`, to the number of marks that it has right.
    behind: Option<usize>,
}

struct View {
    root: El,
    prose: Prose,
    card: Option<El>,
}

pub enum Change {
    /// The entry is still streaming, or nothing newer than what was there.
    None,
    Finished,
    /// With what was there before.
    Replaced(Box<Entry>),
}

impl Default for Transcript {
    fn default() -> Self {
        Self { root: el("div", "entries"), rows: RefCell::default(), resting: Cell::new(false) }
    }
}

impl Transcript {
    /// Without a stage the entry is only kept, for [`Self::backfill`] to draw.
    pub fn put(&self, entry: Entry, stage: Option<&'static dyn Stage>) -> Change {
        let mut rows = self.rows.borrow_mut();
        let index = rows.partition_point(|row| row.entry.id < entry.id);
        let mut change = if entry.streaming { Change::None } else { Change::Finished };
        match rows.get_mut(index).filter(|row| row.entry.id == entry.id) {
            Some(row) => {
                if !row.entry.streaming && entry.revision <= row.entry.revision {
                    return Change::None;
                }
                row.fall_behind(prose::shared(&row.entry.text, &entry.text));
                let before = std::mem::replace(&mut row.entry, entry);
                if !before.streaming {
                    change = Change::Replaced(Box::new(before));
                }
            }
            None => rows.insert(index, Row { entry, view: None, behind: None }),
        }
        if let Some(stage) = stage {
            self.root.flag("data-streaming", rows[index].entry.streaming);
            self.draw(&mut rows, index, stage);
        }
        change
    }

    pub fn patch(&'static self, patch: Patch, stage: &'static dyn Stage) {
        let mut rows = self.rows.borrow_mut();
        let Some(row) = rows.iter_mut().rfind(|row| row.entry.id == patch.entry && row.entry.streaming)
        else {
            return;
        };
        let same = patch.apply(&mut row.entry.text);
        row.fall_behind(same);
        drop(rows);
        if !self.resting.get() {
            self.catch_up(stage);
        }
    }

    /// The first words show at once. Laying out a block costs in proportion to its length, so a longer
    /// reply is drawn less often and the cost of the whole stays linear.
    fn catch_up(&'static self, stage: &'static dyn Stage) {
        let mut weight = None;
        for row in self.rows.borrow_mut().iter_mut() {
            if let Some(view) = &mut row.view
                && let Some(same) = row.behind.take()
            {
                view.prose.draw(&row.entry.text, same, stage.links());
                view.root.flag("hidden", row.entry.text.is_empty());
                weight = Some(view.prose.weight() as u32);
            }
        }
        self.resting.set(weight.is_some());
        if let Some(weight) = weight {
            after(60 + weight / 128, move || self.catch_up(stage));
        }
    }

    /// Draws what was only kept, newest first and a slice at a time.
    pub fn backfill(&'static self, stage: &'static dyn Stage) {
        let mut rows = self.rows.borrow_mut();
        let is_first = rows.last().is_some_and(|row| row.view.is_none());
        for _ in 0..if is_first { FIRST_SLICE } else { SLICE } {
            let Some(index) = rows.iter().rposition(|row| row.view.is_none()) else { return };
            // The browser skips the layout of these until they are near the screen.
            self.draw(&mut rows, index, stage).flag("data-far", !is_first);
        }
        after(if is_first { 32 } else { 0 }, move || self.backfill(stage));
    }

    /// A turn that ended without finishing an entry did not store it.
    pub fn drop_unfinished(&self) {
        self.root.flag("data-streaming", false);
        self.remove(&|entry| entry.streaming);
    }

    pub fn remove(&self, goes: &dyn Fn(&Entry) -> bool) {
        self.rows.borrow_mut().retain(|row| {
            let goes = goes(&row.entry);
            if goes && let Some(view) = &row.view {
                view.root.remove();
            }
            !goes
        });
    }

    pub fn element(&self, id: u32) -> Option<El> {
        Some(self.rows.borrow().iter().rfind(|row| row.entry.id == id)?.view.as_ref()?.root.clone())
    }

    fn draw(&self, rows: &mut [Row], index: usize, stage: &'static dyn Stage) -> El {
        let next = rows[index + 1..].iter().find_map(|row| Some(row.view.as_ref()?.root.clone()));
        let Row { entry, view, behind } = &mut rows[index];
        let view = view.get_or_insert_with(|| {
            let prose = Prose::default();
            let root = message(entry.speaker, stage).child(prose.root.clone());
            _ = self.root.insert_before(&root, next.as_ref().map(|next| next.as_ref()));
            View { root, prose, card: None }
        });
        let focus = view.card.as_ref().and_then(El::focused);
        view.prose.draw(&entry.text, behind.take().unwrap_or(0), stage.links());
        view.root.flag("hidden", entry.text.is_empty() && entry.card.is_none());

        if let Some(old) = view.card.take() {
            old.remove();
        }
        view.card = entry.card.as_ref().map(|data| card(data, Place { stage, entry: entry.id }));
        let root = view.root.clone().maybe(view.card.clone());
        if let Some(lost) = focus {
            refocus(&root, &lost.read("data-key"));
        }
        root
    }
}

impl Row {
    fn fall_behind(&mut self, same: usize) {
        self.behind = Some(self.behind.map_or(same, |before| before.min(same)));
    }
}

/// The frame of one entry, which names its speaker where layout alone would.
pub fn message(speaker: Speaker, stage: &dyn Stage) -> El {
    let (name, who) = match speaker {
        Speaker::Assistant => ("message assistant", None),
        Speaker::Notice => ("message notice", None),
        Speaker::Shopper => ("message shopper", Some(el("span", "unseen").text(stage.string("you")))),
        Speaker::Person => ("message person", Some(el("span", "who").text(stage.string("person")))),
    };
    crate::dom::part("div", name).attr("tabindex", "-1").maybe(who)
}

/// Goes to the first refused input, else to the control that had the focus, else to the entry, or
/// the log if that is now hidden.
fn refocus(entry: &El, key: &str) {
    let same = || entry.find_all("[data-key]").into_iter().find(|control| control.read("data-key") == key);
    match entry.find("[aria-invalid]") {
        Some(refused) => _ = refused.focus(),
        None => {
            let around = || entry.closest("[tabindex]:not([hidden])").ok().flatten().map(El::from);
            if let Some(next) = same().or_else(around) {
                next.focus_in_place();
            }
        }
    }
}
