//! Whose conversation is whose, as shoppers sign in and out.

use webnav_protocol::ChatRequest;

use crate::{Command, Note, Outgoing, Press, Record, Seconds, Session};

/// Who the page says the shopper is. A guest has no token.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shopper {
    pub token: String,
    /// The shop's id for the shopper, where the page gave one.
    pub user: String,
}

impl Shopper {
    /// The name of this shopper's record: nothing for a guest, else a digest of the user id or of the token.
    pub fn owner(&self) -> String {
        if self.token.is_empty() {
            return String::new();
        }
        let (kind, name) = if self.user.is_empty() { ('t', &self.token) } else { ('u', &self.user) };
        // FNV-1a tells a browser's few shoppers apart, and is far too short to hold a token.
        let digest = name.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        format!("{kind}{digest:016x}")
    }
}

impl Session {
    pub(crate) fn identify(&mut self, shopper: Shopper, stored: &[Record]) {
        let own = Record::find(stored, &shopper.owner());
        let has_user_id = !shopper.user.is_empty();
        let was_known = self.shopper.replace(shopper).is_some();
        if was_known && self.record.owner == own.owner {
            return self.resume_after_login();
        }

        self.forget_other_shoppers(&own, has_user_id, stored);
        if !self.record.is_guest() {
            // Nothing of one shopper's stays on screen for the next.
            self.outbox.clear();
            self.set_draft(String::new());
            self.restore(own);
        } else if own.is_guest() {
            self.restore(own);
        } else {
            let guest = if was_known { self.record.clone() } else { Record::find(stored, "") };
            self.sign_in(guest, own, was_known);
        }
    }

    fn sign_in(&mut self, guest: Record, own: Record, is_guest_on_screen: bool) {
        if !guest_carries_on(&guest, &own, self.now) {
            self.restore(own);
        } else if is_guest_on_screen {
            self.record.owner = own.owner;
            self.save();
            self.resume_after_login();
        } else {
            self.restore(Record { owner: own.owner, ..guest });
        }
        self.command(Command::Store(Record::empty("")));
        self.tell_other_tabs(Note::Advanced);
    }

    fn forget_other_shoppers(&mut self, own: &Record, has_user_id: bool, stored: &[Record]) {
        let was_signed_in = !self.record.is_guest();
        let mut others = stored.iter().filter(|other| !other.is_guest() && other.owner != own.owner);
        if own.is_guest() {
            if was_signed_in {
                self.command(Command::Store(Record::empty(&self.record.owner)));
            }
        } else if has_user_id {
            for other in others {
                self.command(Command::Store(Record::empty(&other.owner)));
            }
        } else {
            // A new token without a user id may be the same shopper's, so the other records stay.
            let starts_anew = was_signed_in || (own.conversation.is_empty() && others.next().is_some());
            if starts_anew && !self.has_warned_of_no_user_id {
                self.has_warned_of_no_user_id = true;
                self.command(Command::WarnOfNoUserId);
            }
        }
    }

    /// Takes up a stored conversation.
    fn restore(&mut self, mut record: Record) {
        if record.is_expired(self.now) {
            record = Record::default();
        }
        if record.is_recent(self.now) && !record.unsent.is_empty() {
            let (text, id) = (record.unsent.clone(), record.unsent_id.clone());
            self.acknowledge(&id);
            let request = ChatRequest { text, id, ..ChatRequest::default() };
            self.outbox.push(Outgoing { request, press: Press::Once });
        } else if record.draft.is_empty() {
            // An old message is not sent unasked, so it goes back to the text box.
            record.draft = record.unsent.clone();
        }
        // What the shopper has begun to type on this page wins over the stored draft.
        if self.record.draft.is_empty() {
            self.set_draft(record.draft.clone());
        }
        self.switch_to(record.conversation.clone());
        self.record = Record { draft: self.record.draft.clone(), ..record };
        self.save();
    }

    /// Forgets a guest's conversation after an idle hour, also in a tab that stayed open.
    pub(crate) fn expire(&mut self) {
        if !self.record.conversation.is_empty() && self.record.is_expired(self.now) {
            self.switch_to(String::new());
            self.save();
        }
    }

    /// Offers each token once to the step that met a login card.
    pub(crate) fn resume_after_login(&mut self) {
        let token = self.shopper.as_ref().map_or("", |shopper| &shopper.token);
        let action = self.progress.on_token.clone();
        let attempt = action.clone() + token;
        if !action.is_empty() && !token.is_empty() && self.progress.last_resumed != attempt {
            self.progress.last_resumed = attempt;
            self.command(Command::Resume(action));
        }
    }
}

/// Whether a guest who signs in keeps the conversation at hand, and not the one stored under their name.
fn guest_carries_on(guest: &Record, own: &Record, now: Seconds) -> bool {
    if guest.is_expired(now) {
        return false;
    }
    if own.conversation.is_empty() {
        return true;
    }
    // If their own conversation is still going on, the page was only late with the token.
    let own_goes_on = own.is_recent(now) || own.live;
    !guest.conversation.is_empty() && (guest.login || guest.live || !own_goes_on)
}
