//! Where streams wait between turns, so that a turn on this server wakes them at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct Lobby(Arc<Mutex<HashMap<String, watch::Sender<()>>>>);

/// One stream's place in the lobby.
pub(super) struct Seat {
    lobby: Lobby,
    conversation_id: String,
    bell: watch::Receiver<()>,
}

impl Lobby {
    pub(super) fn seat(&self, conversation_id: &str) -> Seat {
        let bell = self.0.lock().unwrap().entry(conversation_id.to_owned()).or_default().subscribe();
        Seat { lobby: self.clone(), conversation_id: conversation_id.to_owned(), bell }
    }

    pub(super) fn wake(&self, conversation_id: &str) {
        if let Some(bell) = self.0.lock().unwrap().get(conversation_id) {
            bell.send_replace(());
        }
    }
}

impl Seat {
    /// Resolves once a turn has begun here since the last call.
    pub(super) async fn woken(&mut self) {
        let _ = self.bell.changed().await;
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut bells = self.lobby.0.lock().unwrap();
        // Let go under the lock, so that of two seats that leave together one is the last.
        self.bell = watch::channel(()).1;
        if bells.get(&self.conversation_id).is_some_and(watch::Sender::is_closed) {
            bells.remove(&self.conversation_id);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_turn_wakes_its_own_conversation_and_the_last_seat_leaves_nothing_behind() {
        let lobby = Lobby::default();
        let [first, mut second, mut other] = ["a", "a", "b"].map(|id| lobby.seat(id));
        drop(first);
        lobby.wake("a");
        assert!(second.woken().now_or_never().is_some());
        assert!(second.woken().now_or_never().is_none() && other.woken().now_or_never().is_none());
        drop((second, other));
        assert!(lobby.0.lock().unwrap().is_empty());
    }
}
