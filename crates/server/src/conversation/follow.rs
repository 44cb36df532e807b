//! Brings a client from the revision that it holds to the end of the running turn, on any server.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use bytes::Bytes;
use futures_util::Stream;
use tokio::sync::mpsc::Receiver;
use tokio::time::{Instant, timeout};
use webnav_cards::strings::Lang;
use webnav_protocol::{Event, State};

use super::broadcast::Frame;
use super::waiters::Waiter;
use super::{Conversations, entries, menu, record};
use crate::base::clock;
use crate::shop::Shop;

/// Proxies close a stream that stays silent for a minute.
const KEEP_ALIVE: Duration = Duration::from_secs(15);
/// How often the store is asked about a turn that runs on another server.
const POLL: Duration = Duration::from_millis(300);
/// How often it is asked between turns, while a person is awaited or has joined.
const IDLE_POLL: Duration = Duration::from_secs(2);
/// Any server closes an overdue turn within a second, unless the database takes no writes.
const MAX_OVERDUE: Duration = Duration::from_secs(10);

pub struct Follower {
    conversations: Conversations,
    shop: Arc<Shop>,
    conversation_id: String,
    lang: Lang,
    /// The highest revision sent.
    revision: u32,
    /// The events of the turn that is running on this server, if one is.
    events: Option<Receiver<Frame>>,
    /// Made at the first wait between turns, which most streams never have.
    waiter: Option<Waiter>,
    /// The last state read from the store.
    state: Option<State>,
    unsent: Vec<u8>,
    /// Since when the running turn has been past its deadline.
    overdue_since: Option<Instant>,
    is_behind: bool,
    is_done: bool,
}

impl Conversations {
    /// A stream of what has happened since `revision`, and of what happens next.
    pub fn follow(&self, shop: Arc<Shop>, conversation_id: String, lang: Lang, revision: u32) -> Follower {
        Follower {
            conversations: self.clone(),
            shop,
            conversation_id,
            lang,
            revision,
            events: None,
            waiter: None,
            state: None,
            unsent: Vec::new(),
            overdue_since: None,
            is_behind: true,
            is_done: false,
        }
    }
}

impl Follower {
    /// Starts with the secret of a new conversation.
    pub fn announce(&mut self, secret: String) {
        self.queue(Frame::new(&Event::Conversation(secret)));
    }

    /// Follows a turn from its first event. The conversation stood at `revision` before it.
    pub fn attach(&mut self, events: Receiver<Frame>, revision: u32) {
        self.is_behind = self.revision < revision;
        self.events = Some(events);
    }

    pub fn into_stream(self) -> impl Stream<Item = Result<Bytes>> {
        futures_util::stream::try_unfold(self, |mut follower| async move {
            let chunk = follower.next_chunk().await;
            let chunk =
                chunk.inspect_err(|error| tracing::error!("cannot follow a conversation: {error:#}"))?;
            Ok(chunk.map(|chunk| (chunk, follower)))
        })
    }

    async fn next_chunk(&mut self) -> Result<Option<Bytes>> {
        let quiet_since = Instant::now();
        while !self.is_done {
            if std::mem::take(&mut self.is_behind) {
                self.catch_up().await?;
            }
            while !self.is_done
                && let Some(frame) = self.events.as_mut().and_then(|events| events.try_recv().ok())
            {
                self.queue(frame);
            }
            if !self.unsent.is_empty() {
                break;
            }
            if quiet_since.elapsed() >= KEEP_ALIVE {
                return Ok(Some(Bytes::from_static(b":\n\n")));
            }
            self.wait().await;
        }
        Ok((!self.unsent.is_empty()).then(|| std::mem::take(&mut self.unsent).into()))
    }

    async fn wait(&mut self) {
        let Some(events) = &mut self.events else {
            self.is_behind = true;
            let is_busy = self.state.as_ref().is_some_and(|state| state.busy);
            match &mut self.waiter {
                Some(waiter) => _ = timeout(if is_busy { POLL } else { IDLE_POLL }, waiter.woken()).await,
                // Reads once more at once: a turn may have come before the waiter was made.
                None => self.waiter = Some(self.conversations.waiters.waiter(&self.conversation_id)),
            }
            return;
        };
        match timeout(KEEP_ALIVE, events.recv()).await {
            Ok(Some(frame)) => self.queue(frame),
            Ok(None) => (self.events, self.state, self.is_behind) = (None, None, true),
            Err(_) => {}
        }
    }

    /// Joins before it reads, so that an entry may arrive twice but never not at all.
    async fn catch_up(&mut self) -> Result<()> {
        if self.events.is_none() {
            self.events = self.conversations.broadcasts.join(&self.conversation_id);
        }
        let db = &self.conversations.db;
        let Some(conversation) = record::find(db, &self.shop.site.id, &self.conversation_id).await? else {
            self.is_done = true;
            return Ok(());
        };
        let is_overdue = conversation.is_busy() && conversation.deadline < clock::now();
        self.overdue_since = is_overdue.then(|| self.overdue_since.unwrap_or_else(Instant::now));
        ensure!(
            self.overdue_since.is_none_or(|since| since.elapsed() < MAX_OVERDUE),
            "no server can close its broken turn"
        );
        if conversation.revision > self.revision {
            for entry in entries::after(db, &self.conversation_id, self.revision).await? {
                self.queue(Frame::new(&Event::Entry(entry.into())));
            }
        }
        let state = menu::state(&self.shop, self.lang, &conversation);
        if self.events.is_none() && self.state.as_ref() != Some(&state) {
            self.queue(Frame::new(&Event::State(state.clone().into())));
            self.state = Some(state);
        }
        Ok(())
    }

    fn queue(&mut self, frame: Frame) {
        self.unsent.extend_from_slice(&frame.bytes);
        self.revision = self.revision.max(frame.revision);
        self.is_done |= frame.ends_stream;
    }
}
