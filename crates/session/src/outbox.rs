//! The text box, and the requests that wait for the server.

use webnav_protocol::ChatRequest;

use crate::{Command, Note, Session};

/// A request that the server has not acknowledged. Its `id` is random.
#[derive(Clone, Debug, PartialEq)]
pub struct Outgoing {
    pub request: ChatRequest,
    pub press: Press,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Press {
    /// Leads to an answer at the end of the transcript, and counts once however often it is pressed.
    Once,
    /// Changes something where it stands, such as a quantity, and counts every time.
    Step,
    /// Puts the product of this name in the basket.
    Add(String),
}

impl Outgoing {
    pub(crate) fn is_message(&self) -> bool {
        self.request.action.is_empty()
    }
}

impl Session {
    /// The shopper's messages that the transcript does not have yet.
    pub fn unsent_messages(&self) -> impl Iterator<Item = &ChatRequest> {
        self.outbox.iter().filter(|outgoing| outgoing.is_message()).map(|outgoing| &outgoing.request)
    }

    /// Whether the shopper waits for an answer that is on its way.
    pub fn is_waiting(&self) -> bool {
        (self.status().is_some() || !self.outbox.is_empty()) && self.problem().is_none()
    }

    pub(crate) fn ask(&mut self, outgoing: Outgoing) {
        self.remove_preview();
        if outgoing.is_message() {
            self.expire();
        }
        if outgoing.press == Press::Once {
            self.command(Command::ScrollToEnd);
        }
        self.enqueue(outgoing);
        self.touch();
        if self.problem().is_some() { self.retry() } else { self.advance() }
    }

    fn enqueue(&mut self, outgoing: Outgoing) {
        if outgoing.press == Press::Once && !outgoing.is_message() {
            let ChatRequest { action, entry, .. } = &outgoing.request;
            if self
                .outbox
                .iter()
                .any(|other| other.request.action == *action && other.request.entry == *entry)
            {
                return;
            }
            // Of two choices on one card the later counts, so Cancel takes back a Confirm that has not left.
            if *entry > 0 {
                self.outbox.retain(|other| other.request.entry != *entry || other.press != Press::Once);
            }
        }
        self.outbox.push(outgoing);
    }

    /// Takes a request out of the outbox.
    pub(crate) fn acknowledge(&mut self, id: &str) -> Option<ChatRequest> {
        let index = self.outbox.iter().position(|outgoing| outgoing.request.id == id)?;
        Some(self.outbox.remove(index).request)
    }

    /// Keeps what the text box now holds, and passes it to the other tabs.
    pub(crate) fn edit_draft(&mut self, draft: String) {
        self.record.draft = draft;
        self.touch();
        self.tell_other_tabs(Note::Edited);
    }

    /// Changes what the text box holds.
    pub(crate) fn set_draft(&mut self, draft: String) {
        self.record.draft = draft.clone();
        self.command(Command::SetDraft(draft));
    }
}
