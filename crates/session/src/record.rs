//! What the browser keeps of a conversation between pages.

use webnav_protocol::{is_default, wire_struct};

use crate::{Seconds, TypedValue};

const HOUR: Seconds = 3600;
/// Without user ids each token has a record of its own, so their number needs a limit.
const MOST_RECORDS: usize = 4;

wire_struct! {
    /// A record never holds the shopper's token.
    Record {
        /// See [`Shopper::owner`](crate::Shopper::owner).
        owner: String,
        /// The conversation's secret, which is empty before the first message.
        conversation: String,
        /// What the text box holds.
        draft: String,
        /// What the shopper has typed into the conversation's cards.
        typed: Vec<TypedValue>,
        /// When something last happened.
        touched: Seconds,
        /// The conversation waits for a person from the shop.
        live: bool,
        /// The conversation waits for the shopper to sign in.
        login: bool,
        /// A message that the server has not acknowledged, and the id of its request.
        unsent: String,
        unsent_id: String,
    }
}

impl Record {
    /// A record that holds nothing. Storing it removes the owner's.
    pub(crate) fn empty(owner: &str) -> Self {
        Self { owner: owner.into(), ..Self::default() }
    }

    /// The owner's record among `stored`, or an empty one.
    pub(crate) fn find(stored: &[Self], owner: &str) -> Self {
        stored.iter().find(|record| record.owner == owner).cloned().unwrap_or_else(|| Self::empty(owner))
    }

    /// Forgets all that belonged to the last conversation.
    pub(crate) fn begin(&mut self, conversation: String) {
        (self.conversation, self.live, self.login) = (conversation, false, false);
        self.typed.clear();
    }

    pub fn is_guest(&self) -> bool {
        self.owner.is_empty()
    }

    pub(crate) fn is_recent(&self, now: Seconds) -> bool {
        now.saturating_sub(self.touched) < HOUR
    }

    /// A guest's conversation ends after an idle hour, unless a person may still answer it.
    pub(crate) fn is_expired(&self, now: Seconds) -> bool {
        self.is_guest() && !self.live && !self.is_recent(now)
    }
}

/// `records` with `record` in place of its owner's last one, newest first. An empty record is left out.
pub fn with_record(mut records: Vec<Record>, record: Record) -> Vec<Record> {
    records.retain(|other| other.owner != record.owner);
    if !(record.conversation.is_empty() && record.draft.is_empty() && record.unsent.is_empty()) {
        records.insert(0, record);
    }
    records.truncate(MOST_RECORDS);
    records
}
