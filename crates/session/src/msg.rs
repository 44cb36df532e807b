//! Everything that can happen to a session.

use webnav_protocol::{Card, Event, Refusal};

use crate::{Note, Outgoing, Record, Shopper, TypedValue};

/// Where a message has `stored`, that is every record that the browser holds at that moment.
#[derive(Clone, Debug)]
pub enum Msg {
    /// The page said who the shopper is. This is always the first message.
    Identified {
        shopper: Shopper,
        stored: Vec<Record>,
    },
    /// The page said what is on screen.
    ContextSet(String),
    /// The panel was opened or closed.
    Shown(bool),
    /// The tab is back from the background or from being offline, where it heard nothing. `stored` is `None`
    /// where the browser refuses to store.
    Woke {
        stored: Option<Vec<Record>>,
    },

    /// The text box changed.
    Drafted(String),
    /// An input of a card changed.
    Typed(TypedValue),
    /// The shopper sent a message or pressed a button.
    Asked(Outgoing),
    Retry,
    StartOver,
    /// The shopper wants the running turn to end.
    Stop,
    /// The shopper wants the conversation deleted.
    Delete,
    /// The server answered [`Command::Forget`](crate::Command::Forget) for this conversation.
    Forgotten {
        conversation: String,
        answer: Result<String, Refusal>,
    },
    /// The page asked to see this card.
    Previewed(Option<Box<Card>>),

    /// The stream carried an event. `None` stands for any other sign of life.
    Heard(Option<Event>),
    /// The stream ended, or never began. A refusal without a code means that the server gave no reason.
    Ended(Refusal),
    /// The time of [`Command::SetTimer`](crate::Command::SetTimer) has passed.
    TimerFired,

    /// The page in another tab was given a token.
    OtherTabIdentified {
        shopper: Shopper,
        stored: Vec<Record>,
    },
    OtherTab(Note, Record),
}
