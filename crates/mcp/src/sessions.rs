//! Which MCP session each conversation uses. No I/O.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crate::handshake::Session;
use crate::limits::MAX_SESSIONS;

/// Holds one conversation's session. It is locked during the handshake, so that parallel calls share
/// one session.
pub type Slot = Arc<tokio::sync::Mutex<Option<Arc<Session>>>>;

/// What the latest handshake taught us about the server.
#[derive(Clone, Default)]
pub enum Mode {
    #[default]
    Unknown,
    /// The server issues no session ids, so one handshake serves every conversation.
    Shared(Arc<Session>),
    PerConversation,
}

#[derive(Default)]
pub struct Sessions {
    pub mode: Mode,
    slots: HashMap<String, (Slot, Instant)>,
}

impl Sessions {
    pub fn learn(&mut self, session: &Arc<Session>) {
        self.mode = if session.has_id() { Mode::PerConversation } else { Mode::Shared(session.clone()) };
    }

    /// The server no longer knows this session, so the next call opens another.
    pub fn forget(&mut self, session: &Arc<Session>) {
        session.lost.store(true, Ordering::Relaxed);
        if matches!(&self.mode, Mode::Shared(shared) if Arc::ptr_eq(shared, session)) {
            self.mode = Mode::Unknown;
        }
    }

    /// Returns the conversation's slot, and any session that was evicted to make room and must be closed.
    pub fn slot(&mut self, conversation: &str, now: Instant) -> (Slot, Option<Arc<Session>>) {
        if let Some((slot, used)) = self.slots.get_mut(conversation) {
            *used = now;
            return (slot.clone(), None);
        }
        let evicted = if self.slots.len() >= MAX_SESSIONS { self.take_oldest() } else { None };
        let slot = Slot::default();
        self.slots.insert(conversation.to_owned(), (slot.clone(), now));
        (slot, evicted)
    }

    pub fn take_idle(&mut self, older_than: Duration, now: Instant) -> Vec<Arc<Session>> {
        let idle = self.slots.extract_if(|_, (slot, used)| now - *used >= older_than && !is_busy(slot));
        idle.filter_map(|(_, (slot, _))| session_in(slot)).collect()
    }

    fn take_oldest(&mut self) -> Option<Arc<Session>> {
        let idle = self.slots.iter().filter(|(_, (slot, _))| !is_busy(slot));
        let oldest = idle.min_by_key(|(_, (_, used))| *used)?.0.clone();
        session_in(self.slots.remove(&oldest)?.0)
    }
}

/// A call holds its slot until it ends, and closing its session would cut it off.
fn is_busy(slot: &Slot) -> bool {
    Arc::strong_count(slot) > 1
}

fn session_in(slot: Slot) -> Option<Arc<Session>> {
    Arc::into_inner(slot)?.into_inner().filter(|session| session.is_open())
}

#[cfg(test)]
mod tests {
    use http::HeaderValue;

    use super::*;
    use crate::handshake::SESSION_ID;

    #[test]
    fn a_full_table_closes_the_session_idle_longest_and_never_a_busy_one() {
        let (mut sessions, start) = (Sessions::default(), Instant::now());
        let at = |tick: usize| start + Duration::from_millis(tick as u64);
        let _busy = sessions.slot("busy", at(0));
        for number in 1..MAX_SESSIONS {
            let id = [(SESSION_ID, HeaderValue::from(number))].into_iter().collect();
            let (slot, evicted) = sessions.slot(&number.to_string(), at(number));
            *slot.try_lock().unwrap() = Some(Arc::new(Session { id, ..Session::default() }));
            assert!(evicted.is_none());
        }
        sessions.slot("1", at(MAX_SESSIONS));
        let (_, evicted) = sessions.slot("new", at(MAX_SESSIONS));
        assert_eq!(evicted.unwrap().id[SESSION_ID], "2");
        assert_eq!(sessions.slots.len(), MAX_SESSIONS);
    }
}
