//! Sends the events of a turn that runs on this server to the streams that follow it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use tokio::sync::{mpsc, watch};
use webnav_protocol::{Entry, Event};

/// A follower this far behind is dropped, and catches up from the store.
const MAX_BACKLOG: usize = 256;

/// One event, encoded once for all followers.
#[derive(Clone)]
pub struct Frame {
    pub bytes: Bytes,
    /// The revision that a follower has reached with this frame; zero if it is no stored entry.
    pub revision: u32,
    pub ends_stream: bool,
}

impl Frame {
    pub fn new(event: &Event) -> Self {
        let mut bytes = b"data: ".to_vec();
        serde_json::to_writer(&mut bytes, event).expect("an event is plain data");
        bytes.extend(b"\n\n");
        Self {
            bytes: bytes.into(),
            revision: if let Event::Entry(entry) = event { entry.revision } else { 0 },
            ends_stream: matches!(event, Event::State(state) if !state.busy && !state.live),
        }
    }
}

#[derive(Default)]
pub struct TurnBroadcasts(Mutex<HashMap<String, Arc<TurnBroadcast>>>);

impl TurnBroadcasts {
    pub(super) fn open(&self, conversation_id: &str, turn: i64) -> Arc<TurnBroadcast> {
        let broadcast =
            Arc::new(TurnBroadcast { turn, stop: watch::Sender::new(false), snapshot: Mutex::default() });
        self.0.lock().unwrap().insert(conversation_id.to_owned(), broadcast.clone());
        broadcast
    }

    pub(super) fn close(&self, conversation_id: &str, broadcast: &Arc<TurnBroadcast>) {
        let mut broadcasts = self.0.lock().unwrap();
        if broadcasts.get(conversation_id).is_some_and(|open| Arc::ptr_eq(open, broadcast)) {
            broadcasts.remove(conversation_id);
        }
        broadcast.snapshot.lock().unwrap().followers.clear();
    }

    /// The running turn so far, and then its events until it ends.
    pub(super) fn join(&self, conversation_id: &str) -> Option<mpsc::Receiver<Frame>> {
        // Joining under this lock keeps a follower out of a broadcast that has just closed.
        self.0.lock().unwrap().get(conversation_id).map(|broadcast| broadcast.join())
    }

    pub fn stop(&self, conversation_id: &str, turn: i64) {
        if let Some(broadcast) =
            self.0.lock().unwrap().get(conversation_id).filter(|broadcast| broadcast.turn == turn)
        {
            broadcast.stop.send_replace(true);
        }
    }

    pub fn stop_all(&self) {
        self.0.lock().unwrap().values().for_each(|broadcast| _ = broadcast.stop.send_replace(true));
    }
}

pub struct TurnBroadcast {
    turn: i64,
    stop: watch::Sender<bool>,
    snapshot: Mutex<Snapshot>,
}

/// The followers, and what one that joins late needs first.
#[derive(Default)]
struct Snapshot {
    followers: Vec<mpsc::Sender<Frame>>,
    state: Option<Frame>,
    /// The reply that is streaming, which the store does not have yet.
    streaming: Option<Entry>,
}

impl TurnBroadcast {
    pub(super) fn join(&self) -> mpsc::Receiver<Frame> {
        let (sender, receiver) = mpsc::channel(MAX_BACKLOG);
        let mut snapshot = self.snapshot.lock().unwrap();
        let streaming =
            snapshot.streaming.clone().map(|streaming| Frame::new(&Event::Entry(streaming.into())));
        for frame in [streaming, snapshot.state.clone()].into_iter().flatten() {
            let _ = sender.try_send(frame);
        }
        snapshot.followers.push(sender);
        receiver
    }

    pub(super) fn publish(&self, event: Event) {
        let frame = Frame::new(&event);
        let mut snapshot = self.snapshot.lock().unwrap();
        match event {
            Event::Entry(entry) if entry.streaming => snapshot.streaming = Some(*entry),
            Event::Entry(entry) => _ = snapshot.streaming.take_if(|streaming| streaming.id == entry.id),
            Event::Patch(patch) => {
                _ = snapshot.streaming.as_mut().map(|streaming| patch.apply(&mut streaming.text))
            }
            Event::State(_) => snapshot.state = Some(frame.clone()),
            Event::Conversation(_) => {}
        }
        snapshot.followers.retain(|follower| follower.try_send(frame.clone()).is_ok());
    }

    /// Resolves once the shopper has pressed Stop.
    pub(super) fn stopped(&self) -> impl Future<Output = ()> + use<> {
        let mut stop = self.stop.subscribe();
        async move { _ = stop.wait_for(|stop| *stop).await }
    }
}
