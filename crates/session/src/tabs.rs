//! The shop's other tabs, and this one's return from the background.

use crate::{Command, Record, Session, Shopper};

/// What one tab tells the others about its record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Note {
    /// The owner's conversation is now this one, or has gone on.
    Advanced,
    /// The shopper typed into the text box or into a card.
    Edited,
}

impl Session {
    pub(crate) fn tell_other_tabs(&mut self, note: Note) {
        self.command(Command::TellOtherTabs(note, self.record.clone()));
    }

    pub(crate) fn hear_other_tab(&mut self, note: Note, theirs: Record) {
        let is_same_owner = theirs.owner == self.record.owner;
        let is_same_conversation = theirs.conversation == self.record.conversation;
        if is_same_owner {
            self.record.touched = self.now;
        }
        match note {
            Note::Edited if is_same_owner => {
                self.set_draft(theirs.draft);
                if is_same_conversation {
                    self.record.typed = theirs.typed;
                }
            }
            Note::Advanced if is_same_owner && !is_same_conversation => {
                self.switch_to(theirs.conversation);
                self.record.typed = theirs.typed;
            }
            Note::Advanced if is_same_owner && !self.connection.is_sending() => self.connect(),
            // The guest signed in in the other tab, so the conversation is now a shopper's. This tab may
            // show it again only when its own page names that shopper.
            Note::Advanced if !is_same_owner && is_same_conversation && !theirs.conversation.is_empty() => {
                self.switch_to(String::new());
            }
            _ => {}
        }
    }

    /// The login button opens a new tab, so that is where the token arrives.
    pub(crate) fn other_tab_identified(&mut self, shopper: Shopper, stored: &[Record]) {
        let is_wanted = self.record.login && !shopper.token.is_empty();
        // Without user ids, another token would cost this tab its conversation.
        let keeps_conversation = self.record.is_guest() || self.record.owner == shopper.owner();
        if is_wanted && keeps_conversation {
            self.command(Command::Adopt(shopper.clone()));
            self.identify(shopper, stored);
        }
    }

    pub(crate) fn set_shown(&mut self, is_shown: bool) {
        self.is_shown = is_shown;
        if is_shown {
            self.expire();
        }
    }

    /// Catches up with what other tabs stored, and replaces a connection that may have died unnoticed.
    pub(crate) fn wake(&mut self, stored: Option<&[Record]>) {
        // A tab in the background reports nothing.
        self.progress.reported_reply = 0;
        let latest =
            stored.map_or_else(|| self.record.clone(), |stored| Record::find(stored, &self.record.owner));
        if latest.conversation != self.record.conversation {
            self.switch_to(latest.conversation);
        } else if self.is_shown || !self.connection.is_closed() {
            self.retry();
        }
        self.record.typed = latest.typed;
        self.record.touched = self.record.touched.max(latest.touched);
        self.expire();
    }
}
