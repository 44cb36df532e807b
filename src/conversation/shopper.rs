//! One shopper to a conversation, across pages and tabs.

use leptos::prelude::*;
use webnav_protocol::ChatRequest;

use crate::card::Press;
use crate::dom::now;
use crate::identity::{self, Record, has_user_id};
use crate::memory;
use crate::widget::Widget;

const NO_USER_ID: &str = "Webnav: a different token without a userId starts a new conversation. \
    To keep it, call setUserToken(token, { userId }).";

impl Widget {
    pub fn identify(&'static self, token: String, user: &str) {
        let owner = identity::owner(&token, user);
        let mut session = self.session.borrow_mut();
        (session.token, session.user) = (token, user.into());
        let known = std::mem::replace(&mut session.identified, true);
        let current = session.record.clone();
        drop(session);
        if known && current.owner == owner {
            return self.resume_after_login();
        }

        let own = memory::load(&owner);
        self.part_with_others(&own, &current.owner);
        if !current.owner.is_empty() {
            // Nothing of one shopper's stays on screen for the next.
            self.outbox.write().clear();
            self.panel.text_box.set_value("");
            return self.restore(own);
        }
        if owner.is_empty() {
            return self.restore(own);
        }

        let mut guest = if known { current } else { memory::load("") };
        if !identity::guest_carries_on(&guest, &own, now()) {
            self.restore(own);
        } else if known {
            self.session.borrow_mut().record.owner = owner;
            self.save();
            self.resume_after_login();
        } else {
            guest.owner = owner;
            self.restore(guest);
        }
        memory::remove("");
        self.tell_change();
    }

    /// A token without a user id may be the same shopper's, so only that leaves the others' records alone.
    fn part_with_others(&self, own: &Record, previous: &str) {
        if own.owner.is_empty() {
            if !previous.is_empty() {
                memory::remove(previous);
            }
            return;
        }
        let mut others = !previous.is_empty();
        for other in memory::neighbours(&own.owner) {
            if other.owner != own.owner && has_user_id(&own.owner) {
                memory::remove(&other.owner);
            }
            others |= own.conversation.is_empty() && other.owner != own.owner;
        }
        let warned = &mut self.session.borrow_mut().warned_of_no_user_id;
        if others && !has_user_id(&own.owner) && !std::mem::replace(warned, true) {
            web_sys::console::warn_1(&NO_USER_ID.into());
        }
    }

    fn restore(&'static self, mut record: Record) {
        if record.is_expired(now()) {
            record = Record::default();
        }
        if record.is_recent(now()) && !record.unsent.is_empty() {
            let request = ChatRequest {
                text: record.unsent.clone(),
                id: record.unsent_id.clone(),
                ..Default::default()
            };
            self.acknowledge(&request.id);
            self.outbox.write().push((request, Press::Once));
        } else if record.draft.is_empty() {
            // It is too late to send it unasked.
            record.draft = record.unsent.clone();
        }
        if self.panel.text_box.value().is_empty() {
            self.panel.text_box.set_value(&record.draft);
        }
        self.panel.fit_box();
        self.switch_to(record.conversation.clone());
        self.session.borrow_mut().record = record;
        self.save();
    }

    /// Forgets a guest's conversation after an idle hour, also in a tab that stayed open.
    pub(super) fn expire(&'static self) {
        let session = self.session.borrow();
        let expired = !session.record.conversation.is_empty() && session.record.is_expired(now());
        drop(session);
        if expired {
            self.switch_to(String::new());
            self.save();
        }
    }

    pub fn shown(&'static self, shown: bool) {
        self.panel.set_shown(shown);
        if shown {
            self.expire();
        }
    }

    /// The tab is back from the background, the back-forward cache or a spell offline, where it heard nothing.
    pub fn wake(&'static self) {
        if document().hidden() {
            return;
        }
        let session = self.session.borrow();
        let stored = memory::load(&session.record.owner).conversation;
        let moved = session.stored && stored != session.record.conversation;
        let following = session.progress.stream.is_some() || self.panel.is_shown();
        drop(session);
        if moved {
            self.switch_to(stored);
        } else if following {
            self.retry();
        }
        self.expire();
    }

    /// The login button opens a new tab, so that is where the token arrives.
    pub fn sibling_identified(&'static self, token: String, user: &str) {
        let session = self.session.borrow();
        let wanted = session.record.login && !token.is_empty();
        // Without user ids, another token would cost this tab its conversation.
        let fits = session.record.owner.is_empty() || session.record.owner == identity::owner(&token, user);
        drop(session);
        if wanted && fits {
            self.shell.adopt(&token, user);
            self.identify(token, user);
        }
    }

    pub fn sibling_changed(&'static self, owner: &str, conversation: String) {
        let mut session = self.session.borrow_mut();
        let same_owner = session.record.owner == owner;
        let same_conversation = session.record.conversation == conversation;
        let sending = !session.progress.sending.is_empty();
        if same_owner {
            session.record.touched = now();
        }
        drop(session);
        match (same_owner, same_conversation) {
            (true, true) if !sending => self.connect(),
            (true, false) => self.switch_to(conversation),
            // Its guest signed in over there, and this page has not said that it is the same shopper.
            (false, true) if !conversation.is_empty() => self.switch_to(String::new()),
            _ => {}
        }
    }

    pub fn sibling_typed(&self, owner: &str, draft: &str) {
        if self.session.borrow().record.owner == owner {
            self.panel.text_box.set_value(draft);
            self.panel.fit_box();
        }
    }
}
