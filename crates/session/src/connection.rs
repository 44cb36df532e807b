//! The one connection: opened to send or to resume, and opened again when it breaks.

use webnav_protocol::{ChatRequest, Event, Refusal, State, code};

use crate::{Command, Note, Press, Seconds, Session, Toast};

/// The shopper is told of a failure after this many tries. The waits between them double.
const TRIES: u32 = 5;
const FIRST_WAIT_MILLISECONDS: u32 = 250;
/// The wait between later tries, and between checks that an open stream is alive.
const SLOW_WAIT_MILLISECONDS: u32 = 15_000;
/// The server sends a comment more often than this, so a longer silence is a dead connection.
const LONGEST_SILENCE: Seconds = 45;

#[derive(Default)]
pub(crate) struct Connection {
    phase: Phase,
    /// The id of the request on the stream, until the server has answered it with a state.
    sending: String,
    /// The last state was one after which the server closes the stream.
    is_settled: bool,
    last_heard: Seconds,
    failures: u32,
    problem: Option<Problem>,
}

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Closed,
    Open,
    /// The timer runs until the next try.
    Waiting,
}

/// Why the last request got no answer. Nothing more is sent until the shopper tries again.
#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    Offline,
    /// The server refused in these words, which may be none.
    Refused(String),
}

impl Connection {
    pub(crate) fn is_closed(&self) -> bool {
        self.phase == Phase::Closed
    }

    pub(crate) fn is_sending(&self) -> bool {
        !self.sending.is_empty()
    }
}

impl Session {
    pub fn problem(&self) -> Option<&Problem> {
        self.connection.problem.as_ref()
    }

    /// Sends the next request, if there is one and its turn has come.
    pub(crate) fn advance(&mut self) {
        if !self.connection.is_sending() && self.problem().is_none() && self.can_send() {
            self.connect();
        }
    }

    pub(crate) fn retry(&mut self) {
        (self.connection.problem, self.connection.failures) = (None, 0);
        self.connect();
    }

    fn can_send(&self) -> bool {
        !self.outbox.is_empty() && !self.progress.is_restoring && self.status().is_none()
    }

    /// Sends the next request, or else only resumes. Sending again is safe, since the server knows the id.
    pub(crate) fn connect(&mut self) {
        self.hang_up();
        let mut request = ChatRequest::default();
        if self.can_send() {
            let next = self.outbox[0].clone();
            self.progress.press = if next.is_message() { None } else { Some(next.press) };
            request = next.request;
        } else if self.record.conversation.is_empty() {
            return;
        }
        let connection = &mut self.connection;
        (connection.phase, connection.sending) = (Phase::Open, request.id.clone());
        (connection.is_settled, connection.last_heard) = (false, self.now);
        self.command(Command::Connect(self.complete(request)));
        self.command(Command::SetTimer(SLOW_WAIT_MILLISECONDS));
    }

    fn hang_up(&mut self) {
        self.connection.phase = Phase::Closed;
        self.connection.sending.clear();
        self.command(Command::HangUp);
    }

    pub(crate) fn hear(&mut self, event: Option<Event>) {
        self.connection.last_heard = self.now;
        match event {
            None => {}
            Some(Event::Patch(patch)) => self.command(Command::Patch(patch)),
            Some(Event::Entry(entry)) => self.hear_entry(entry),
            Some(Event::State(state)) => self.hear_state(*state),
            Some(Event::Conversation(secret)) => {
                self.record.conversation = secret;
                self.save();
            }
        }
    }

    fn hear_state(&mut self, state: State) {
        let State { busy, status, live, menu, basket, on_token } = state;
        let sent = std::mem::take(&mut self.connection.sending);
        self.acknowledge(&sent);
        (self.connection.problem, self.connection.failures) = (None, 0);
        self.connection.is_settled = !busy && !live;
        (self.record.live, self.record.login) = (live, !on_token.is_empty());
        self.progress.on_token = on_token;
        self.progress.after = self.progress.highest;

        if std::mem::take(&mut self.progress.is_restoring) {
            self.command(Command::DrawHistory);
        }
        if !status.is_empty() && self.status() != Some(&status) {
            self.command(Command::Announce(status.clone()));
        }
        self.progress.status = busy.then_some(status);
        // A state in the middle of a turn may leave out the buttons, so only the last one changes them.
        if !busy {
            if let Some(Press::Add(name)) = self.progress.press.take()
                && basket != self.progress.basket
            {
                self.command(Command::Toast(Toast::Added(name)));
            }
            (self.progress.menu, self.progress.basket) = (menu, basket);
            self.remove_unfinished_entries();
            self.forget_closed_forms();
        }
        self.save();
        if !sent.is_empty() {
            self.tell_other_tabs(Note::Advanced);
        }
        if !busy {
            self.resume_after_login();
            self.advance();
        }
    }

    pub(crate) fn timer_fired(&mut self) {
        let silence = self.now.saturating_sub(self.connection.last_heard);
        match self.connection.phase {
            Phase::Closed => {}
            Phase::Waiting => self.connect(),
            Phase::Open if silence >= LONGEST_SILENCE => self.ended(Refusal::default()),
            Phase::Open => self.command(Command::SetTimer(SLOW_WAIT_MILLISECONDS)),
        }
    }

    pub(crate) fn ended(&mut self, refusal: Refusal) {
        let sent = std::mem::take(&mut self.connection.sending);
        self.hang_up();
        if self.connection.is_settled {
            return;
        }
        match refusal.code.as_str() {
            "" => self.reconnect_later(),
            code::BUSY => {
                self.progress.status = Some(String::new());
                self.connect();
            }
            code::NO_CONVERSATION => {
                self.switch_to(String::new());
                self.save();
            }
            _ => self.refused(refusal, &sent),
        }
    }

    fn refused(&mut self, refusal: Refusal, sent: &str) {
        // The server would refuse the same request again, so its words go back to the text box.
        if refusal.code == code::BAD_REQUEST
            && let Some(request) = self.acknowledge(sent)
        {
            let draft = request.text + &self.record.draft;
            self.set_draft(draft.clone());
            self.edit_draft(draft);
        }
        self.connection.problem = Some(Problem::Refused(refusal.message.clone()));
        self.command(Command::Report(refusal));
    }

    fn reconnect_later(&mut self) {
        self.connection.phase = Phase::Waiting;
        self.connection.failures += 1;
        let failures = self.connection.failures;
        if failures < TRIES {
            return self.command(Command::SetTimer(FIRST_WAIT_MILLISECONDS << (failures - 1)));
        }
        if failures == TRIES {
            self.command(Command::Report(Refusal::default()));
        }
        self.connection.problem = Some(Problem::Offline);
        let expects_reply = self.record.live || self.status().is_some();
        if expects_reply {
            self.command(Command::SetTimer(SLOW_WAIT_MILLISECONDS));
        }
    }
}
