//! A running turn: a draft that holds its conversation's lease, and streams its changes to the followers.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::mpsc::Receiver;
use tokio::task::JoinSet;
use webnav_protocol::{Entry, Event, Patch, State};

use super::broadcast::{Frame, TurnBroadcast};
use super::{Draft, menu, record};
use crate::base::clock::{self, Millis, SECOND};
use crate::base::{Admitted, METRICS};
use crate::db::{Db, Statement};
use crate::shop::confirmation::Binding;
use crate::shop::{Caller, Shop};

/// A turn whose server says nothing for this long is closed by another.
const LEASE: Millis = 15 * SECOND;
const RENEW_EVERY: Duration = Duration::from_secs(4);

/// Who is taking a turn, and from where.
pub struct Visit {
    pub caller: Caller,
    pub page: String,
    /// What the page said is on screen, as JSON.
    pub context: String,
}

pub struct Turn {
    pub shop: Arc<Shop>,
    pub visit: Visit,
    draft: Draft,
    broadcast: Arc<TurnBroadcast>,
    _admitted: Admitted,
}

impl Draft {
    /// Takes the conversation and stores the changes so far. Gives the turn and its events from the first, or
    /// None if another turn got there first.
    pub async fn begin(mut self, shop: Arc<Shop>, visit: Visit) -> Result<Option<(Turn, Receiver<Frame>)>> {
        let admitted = self.conversations.stopping.admit_turn()?;
        let was = std::mem::replace(&mut self.conversation.deadline, clock::now() + LEASE);
        self.lang = visit.caller.lang;
        self.conversation.lang = self.lang.tag().to_owned();
        if !self.store_as_next_turn(was).await? {
            return Ok(None);
        }
        let broadcast = self.conversations.broadcasts.open(&self.conversation.id, self.conversation.turn);
        let events = broadcast.join();
        self.conversations.waiters.wake(&self.conversation.id);
        let mut turn = Turn { shop, visit, draft: self, broadcast, _admitted: admitted };
        turn.publish_saved();
        turn.set_status(String::new());
        Ok(Some((turn, events)))
    }
}

impl Turn {
    /// Does the turn's work while keeping its lease, then frees the conversation. After an error the
    /// lease runs out instead, and the turn is closed like one whose server died.
    pub async fn run(mut self, work: impl AsyncFnOnce(&mut Self) -> Result<()>) {
        let id = self.conversation.id.clone();
        // The lease is renewed in a task of its own, because reading a large catalogue blocks this one.
        let mut renewal = JoinSet::new();
        renewal.spawn(keep_lease(self.db().clone(), id.clone(), self.conversation.turn));
        let worked = work(&mut self).await;
        drop(renewal);
        let ended = match worked {
            Ok(()) => self.end().await,
            failed => failed,
        };
        if let Err(error) = ended {
            METRICS.turns_broken.inc();
            tracing::error!(site = self.site.id, conversation = id, "a turn broke off: {error:#}");
        }
    }

    async fn end(&mut self) -> Result<()> {
        self.conversation.deadline = 0;
        self.save().await?;
        self.set_status(String::new());
        Ok(())
    }

    /// Stores the changes so far, and then shows them to the followers.
    pub async fn save(&mut self) -> Result<()> {
        let write = |db: Db, changes| async move { Ok(db.write(changes).await?.then_some(())) };
        self.save_with(write).await?.context("another server has closed it")
    }

    /// As [`Turn::save`], but `transact` stores the changes, along with its own. It gives None if its
    /// transaction was abandoned.
    pub async fn save_with<T, F>(
        &mut self,
        transact: impl FnOnce(Db, Vec<Statement>) -> F,
    ) -> Result<Option<T>>
    where
        F: Future<Output = Result<Option<T>>>,
    {
        let now = clock::now();
        if self.conversation.is_busy() {
            self.conversation.deadline = now + LEASE;
        }
        let still_running = self.conversation.advance(now);
        let changes = self.take_changes(still_running);
        let saved = transact(self.db().clone(), changes).await?;
        if saved.is_some() {
            self.publish_saved();
        }
        Ok(saved)
    }

    fn publish_saved(&mut self) {
        for entry in std::mem::take(&mut self.unpublished) {
            self.broadcast.publish(Event::Entry(entry.into()));
        }
    }

    /// Streams text into the entry that the next [`Draft::add`] completes.
    pub fn stream(&self, patch: Patch, is_first: bool) {
        let id = self.next_entry_id();
        self.broadcast.publish(if is_first {
            let mut entry = Entry { id, streaming: true, ..Entry::default() };
            patch.apply(&mut entry.text);
            Event::Entry(entry.into())
        } else {
            Event::Patch(Patch { entry: id, ..patch })
        });
    }

    /// Says which tool is running; empty for none.
    pub fn set_status(&self, status: String) {
        let state = State { status, ..menu::state(&self.shop, self.lang, &self.conversation) };
        self.broadcast.publish(Event::State(state.into()));
    }

    /// Resolves once the shopper has pressed Stop, or the server is about to.
    pub fn stopped(&self) -> impl Future<Output = ()> + use<> {
        self.broadcast.stopped()
    }

    pub fn is_server_stopping(&self) -> bool {
        self.conversations.stopping.has_begun()
    }

    /// Who this turn's confirmations are shown to.
    pub fn binding(&self) -> Binding {
        self.shop.binding(&self.visit.caller)
    }
}

async fn keep_lease(db: Db, conversation_id: String, turn: i64) {
    loop {
        tokio::time::sleep(RENEW_EVERY).await;
        if let Err(error) = record::extend_turn(&db, &conversation_id, turn, clock::now() + LEASE).await {
            tracing::warn!("cannot extend a turn: {error:#}");
        }
    }
}

impl Deref for Turn {
    type Target = Draft;

    fn deref(&self) -> &Draft {
        &self.draft
    }
}

impl DerefMut for Turn {
    fn deref_mut(&mut self) -> &mut Draft {
        &mut self.draft
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.conversations.broadcasts.close(&self.conversation.id, &self.broadcast);
    }
}
