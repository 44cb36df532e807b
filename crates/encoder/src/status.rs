//! What the encoder is doing, in words for the merchant.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Off,
    /// In bytes. `total` is zero until the hub has answered.
    Downloading {
        done: u64,
        total: u64,
    },
    /// The model is on disk, and nothing has been searched for yet.
    Unused,
    Loading,
    /// `waiting` counts the texts that are still to be encoded in the background.
    Ready {
        waiting: usize,
    },
    Failed(String),
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const UNTIL_THEN: &str = "Until it is done, words alone answer.";
        match self {
            Self::Off => write!(f, "The encoder is off (WEBNAV_ENCODER), so words alone answer."),
            Self::Downloading { total: 0, .. } => write!(f, "The encoder is being downloaded. {UNTIL_THEN}"),
            Self::Downloading { done, total } => {
                let (done, total) = (done / 1_000_000, total / 1_000_000);
                write!(f, "The encoder is being downloaded: {done} of {total} MB. {UNTIL_THEN}")
            }
            Self::Unused => write!(f, "The encoder is on disk, and loads at the first search."),
            Self::Loading => write!(f, "The encoder is loading. {UNTIL_THEN}"),
            Self::Ready { waiting: 0 } => write!(f, "The encoder is ready, so words and meaning answer."),
            Self::Ready { waiting } => write!(f, "The encoder is reading {waiting} more texts. {UNTIL_THEN}"),
            Self::Failed(cause) => write!(f, "The encoder is not available, so words alone answer: {cause}."),
        }
    }
}
