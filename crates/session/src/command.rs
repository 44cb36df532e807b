//! Everything that a session asks of the browser.

use webnav_protocol::{ChatRequest, Completed, Entry, Patch, Refusal};

use crate::{Note, Record, Shopper};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Posts the request and reports its stream. A `HangUp` always comes first.
    Connect(Box<ChatRequest>),
    /// Closes the stream and cancels the timer. Nothing more is reported of either.
    HangUp,
    /// Reports `TimerFired` after this many milliseconds.
    SetTimer(u32),
    /// Sends this action as a press of the shopper's. The session cannot make the random id that it needs.
    Resume(String),
    /// Posts to `/v1/stop`. The stream tells how the turn ended.
    Stop(Box<ChatRequest>),
    /// Posts to `/v1/forget`, and reports `Forgotten`.
    Forget(Box<ChatRequest>),
    /// Posts to `/v1/thread`, unless the tab is in the background.
    Seen(Box<ChatRequest>),
    /// Posts to `/v1/leave`.
    Leave(Box<ChatRequest>),

    /// Stores the record in place of its owner's last one; see [`with_record`](crate::with_record).
    Store(Record),
    TellOtherTabs(Note, Record),
    /// Has the loader take the token that another tab was given.
    Adopt(Shopper),

    /// Adds the entry to the transcript, or replaces the one with its id.
    Show(Box<Entry>, Arrival),
    Patch(Patch),
    Remove(u32),
    /// Draws the entries that arrived as [`Arrival::History`].
    DrawHistory,
    /// Empties the panel for another conversation.
    Clear,
    /// Scrolls to the end of the transcript, where the answer will come.
    ScrollToEnd,
    /// Puts this text in the text box.
    SetDraft(String),
    /// Has screen readers say this.
    Announce(String),
    Toast(Toast),

    Emit(PageEvent),
    /// Tells the console and the page of a failure.
    Report(Refusal),
    WarnOfNoUserId,
}

/// How an entry came, which decides whether the panel scrolls or moves the focus.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrival {
    History,
    Streaming,
    New {
        /// It is a form or a confirmation, which the shopper reads from its top.
        asks: bool,
        /// It is a card that answers a press in this tab.
        answers_press: bool,
    },
    /// It replaces an entry that was finished already.
    Changed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Toast {
    /// The product of this name is in the basket.
    Added(String),
    Deleted,
    NotDeleted,
}

/// What the page hears. `Events` in `www/api.d.ts` describes each.
#[derive(Clone, Debug, PartialEq)]
pub enum PageEvent {
    Message { speaker: &'static str, text: String },
    Action(Completed),
    AuthRequired,
}
