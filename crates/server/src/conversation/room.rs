//! Where a turn that runs on this server meets the streams that follow it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use tokio::sync::{mpsc, watch};
use webnav_protocol::{Entry, Event, State};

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
pub struct Rooms(Mutex<HashMap<String, Arc<Room>>>);

impl Rooms {
    pub(super) fn open(&self, conversation_id: &str, turn: i64) -> Arc<Room> {
        let room = Arc::new(Room { turn, stop: watch::Sender::new(false), scene: Mutex::default() });
        self.0.lock().unwrap().insert(conversation_id.to_owned(), room.clone());
        room
    }

    pub(super) fn close(&self, conversation_id: &str, room: &Arc<Room>) {
        let mut rooms = self.0.lock().unwrap();
        if rooms.get(conversation_id).is_some_and(|open| Arc::ptr_eq(open, room)) {
            rooms.remove(conversation_id);
        }
        room.scene.lock().unwrap().followers.clear();
    }

    /// The running turn so far, and then its events until it ends.
    pub(super) fn join(&self, conversation_id: &str) -> Option<mpsc::Receiver<Frame>> {
        // Joining under this lock keeps a follower out of a room that has just closed.
        self.0.lock().unwrap().get(conversation_id).map(|room| room.join())
    }

    pub fn stop(&self, conversation_id: &str, turn: i64) {
        if let Some(room) = self.0.lock().unwrap().get(conversation_id).filter(|room| room.turn == turn) {
            room.stop.send_replace(true);
        }
    }

    pub fn stop_all(&self) {
        self.0.lock().unwrap().values().for_each(|room| _ = room.stop.send_replace(true));
    }
}

pub struct Room {
    turn: i64,
    stop: watch::Sender<bool>,
    scene: Mutex<Scene>,
}

#[derive(Default)]
struct Scene {
    followers: Vec<mpsc::Sender<Frame>>,
    state: Option<Frame>,
    /// The reply that is streaming, which the store does not have yet.
    draft: Option<Entry>,
}

impl Room {
    pub(super) fn join(&self) -> mpsc::Receiver<Frame> {
        let (sender, receiver) = mpsc::channel(MAX_BACKLOG);
        let mut scene = self.scene.lock().unwrap();
        let draft = scene.draft.clone().map(|draft| Frame::new(&Event::Entry(draft.into())));
        for frame in [draft, scene.state.clone()].into_iter().flatten() {
            let _ = sender.try_send(frame);
        }
        scene.followers.push(sender);
        receiver
    }

    pub(super) fn publish(&self, event: Event) {
        let frame = Frame::new(&event);
        let mut scene = self.scene.lock().unwrap();
        match event {
            Event::Entry(entry) if entry.streaming => scene.draft = Some(*entry),
            Event::Entry(entry) => _ = scene.draft.take_if(|draft| draft.id == entry.id),
            Event::Patch(patch) => _ = scene.draft.as_mut().map(|draft| patch.apply(&mut draft.text)),
            Event::State(_) => scene.state = Some(frame.clone()),
            Event::Conversation(_) => {}
        }
        scene.followers.retain(|follower| follower.try_send(frame.clone()).is_ok());
    }

    pub(super) fn publish_state(&self, state: State) {
        self.publish(Event::State(state.into()));
    }

    /// Resolves once the shopper has pressed Stop.
    pub(super) fn stopped(&self) -> impl Future<Output = ()> + use<> {
        let mut stop = self.stop.subscribe();
        async move { _ = stop.wait_for(|stop| *stop).await }
    }
}
