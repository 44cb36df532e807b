//! Where streams wait between turns, so that a turn on this server wakes them at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct TurnWaiters(Arc<Mutex<HashMap<String, watch::Sender<()>>>>);

/// One stream that waits for a turn.
pub(super) struct Waiter {
    waiters: TurnWaiters,
    conversation_id: String,
    notify: watch::Receiver<()>,
}

impl TurnWaiters {
    pub(super) fn waiter(&self, conversation_id: &str) -> Waiter {
        let notify = self.0.lock().unwrap().entry(conversation_id.to_owned()).or_default().subscribe();
        Waiter { waiters: self.clone(), conversation_id: conversation_id.to_owned(), notify }
    }

    pub(super) fn wake(&self, conversation_id: &str) {
        if let Some(notify) = self.0.lock().unwrap().get(conversation_id) {
            notify.send_replace(());
        }
    }
}

impl Waiter {
    /// Resolves once a turn has begun here since the last call.
    pub(super) async fn woken(&mut self) {
        let _ = self.notify.changed().await;
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        let mut notifiers = self.waiters.0.lock().unwrap();
        // The receiver is dropped under the lock, so that one of two waiters that leave together sees that it is the last.
        self.notify = watch::channel(()).1;
        if notifiers.get(&self.conversation_id).is_some_and(watch::Sender::is_closed) {
            notifiers.remove(&self.conversation_id);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_turn_wakes_its_own_conversation_and_the_last_waiter_leaves_nothing_behind() {
        let waiters = TurnWaiters::default();
        let [first, mut second, mut other] = ["a", "a", "b"].map(|id| waiters.waiter(id));
        drop(first);
        waiters.wake("a");
        assert!(second.woken().now_or_never().is_some());
        assert!(second.woken().now_or_never().is_none() && other.woken().now_or_never().is_none());
        drop((second, other));
        assert!(waiters.0.lock().unwrap().is_empty());
    }
}
