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

use super::lobby::Seat;
use super::menu;
use super::room::Frame;
use crate::app::App;
use crate::site::Site;

/// Proxies close a stream that stays silent for a minute.
const KEEP_ALIVE: Duration = Duration::from_secs(15);
/// How often the store is asked about a turn that runs on another server.
const POLL: Duration = Duration::from_millis(300);
/// How often it is asked between turns, while a person is awaited or has joined.
const IDLE_POLL: Duration = Duration::from_secs(2);
/// Any server closes an overdue turn within a second, unless the database takes no writes.
const MAX_OVERDUE: Duration = Duration::from_secs(10);

pub struct Follower {
    app: App,
    site: Arc<Site>,
    conversation_id: String,
    lang: Lang,
    /// The highest revision sent.
    revision: u32,
    room: Option<Receiver<Frame>>,
    /// Taken at the first wait outside a room, which most streams never have.
    seat: Option<Seat>,
    /// The last state read from the store.
    state: Option<State>,
    unsent: Vec<u8>,
    /// Since when the running turn has been past its deadline.
    overdue_since: Option<Instant>,
    is_behind: bool,
    is_done: bool,
}

impl Follower {
    pub fn new(app: App, site: Arc<Site>, conversation_id: String, lang: Lang, revision: u32) -> Self {
        let (room, seat, state, unsent) = Default::default();
        Self {
            app,
            site,
            conversation_id,
            lang,
            revision,
            room,
            seat,
            state,
            unsent,
            overdue_since: None,
            is_behind: true,
            is_done: false,
        }
    }

    /// Starts with the secret of a new conversation.
    pub fn announce(&mut self, secret: String) {
        self.queue(Frame::new(&Event::Conversation(secret)));
    }

    /// Follows a turn from its first event. The conversation stood at `revision` before it.
    pub(super) fn attach(&mut self, room: Receiver<Frame>, revision: u32) {
        self.is_behind = self.revision < revision;
        self.room = Some(room);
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
                && let Some(frame) = self.room.as_mut().and_then(|room| room.try_recv().ok())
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
        let Some(room) = &mut self.room else {
            self.is_behind = true;
            let is_busy = self.state.as_ref().is_some_and(|state| state.busy);
            match &mut self.seat {
                Some(seat) => _ = timeout(if is_busy { POLL } else { IDLE_POLL }, seat.woken()).await,
                // Reads once more at once: a turn may have come before the seat was taken.
                None => self.seat = Some(self.app.lobby.seat(&self.conversation_id)),
            }
            return;
        };
        match timeout(KEEP_ALIVE, room.recv()).await {
            Ok(Some(frame)) => self.queue(frame),
            Ok(None) => (self.room, self.state, self.is_behind) = (None, None, true),
            Err(_) => {}
        }
    }

    /// Joins before it reads, so that an entry may arrive twice but never not at all.
    async fn catch_up(&mut self) -> Result<()> {
        if self.room.is_none() {
            self.room = self.app.rooms.join(&self.conversation_id);
        }
        let store = &self.app.store;
        let Some(conversation) = store.conversation(&self.site.id, &self.conversation_id).await? else {
            self.is_done = true;
            return Ok(());
        };
        let is_overdue = conversation.is_busy() && conversation.deadline < crate::clock::now();
        self.overdue_since = is_overdue.then(|| self.overdue_since.unwrap_or_else(Instant::now));
        ensure!(
            self.overdue_since.is_none_or(|since| since.elapsed() < MAX_OVERDUE),
            "no server can close its broken turn"
        );
        if conversation.revision > self.revision {
            for entry in store.entries_after(&self.conversation_id, self.revision).await? {
                self.queue(Frame::new(&Event::Entry(entry.into())));
            }
        }
        let state = menu::state(&self.site, self.lang, &conversation);
        if self.room.is_none() && self.state.as_ref() != Some(&state) {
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
