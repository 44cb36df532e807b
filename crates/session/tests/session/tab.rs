//! A browser tab without the browser: it keeps what the session's commands would have changed.

use std::cell::RefCell;
use std::rc::Rc;

use webnav_protocol::{Card, ChatRequest, Entry, Event, Input, Mark, Refusal, State};
use webnav_session::{Command, Msg, Outgoing, Press, Record, Session, Shopper, TypedValue, with_record};

pub const HOUR: u32 = 3600;

/// What the tabs of one browser share.
#[derive(Clone, Default)]
pub struct Browser(Rc<RefCell<Shared>>);

#[derive(Default)]
struct Shared {
    /// As JSON, so that every test also reads back what it stored.
    records: String,
    seconds: u32,
    last_id: u32,
}

impl Browser {
    pub fn records(&self) -> Vec<Record> {
        serde_json::from_str(&self.0.borrow().records).unwrap_or_default()
    }

    pub fn stored_text(&self) -> String {
        self.0.borrow().records.clone()
    }

    pub fn wait(&self, seconds: u32) {
        self.0.borrow_mut().seconds += seconds;
    }

    pub fn open(&self, shopper: Shopper) -> Tab {
        let session = Session::new(Vec::new(), String::new());
        let mut tab = Tab { browser: self.clone(), session, stream: None, timer: None, commands: Vec::new() };
        tab.identify(shopper);
        tab.send(Msg::Shown(true));
        tab
    }
}

pub struct Tab {
    pub browser: Browser,
    pub session: Session,
    /// The request whose stream is open.
    pub stream: Option<ChatRequest>,
    pub timer: Option<u32>,
    /// Every command so far.
    pub commands: Vec<Command>,
}

impl Tab {
    /// A guest's tab that has had one turn in the conversation "secret".
    pub fn talking() -> Self {
        let mut tab = Browser::default().open(guest());
        tab.talk("secret");
        tab
    }

    pub fn send(&mut self, msg: Msg) {
        let now = 1_000_000 + self.browser.0.borrow().seconds;
        for command in self.session.update(msg, now) {
            self.commands.push(command.clone());
            match command {
                Command::Connect(request) => {
                    assert_eq!(self.stream.replace(*request), None, "a second stream was opened");
                }
                Command::HangUp => (self.stream, self.timer) = (None, None),
                Command::SetTimer(milliseconds) => self.timer = Some(milliseconds),
                Command::Resume(action) => self.press(&action, 0, Press::Step),
                Command::Store(record) => {
                    let records = with_record(self.browser.records(), record);
                    self.browser.0.borrow_mut().records = serde_json::to_string(&records).unwrap();
                }
                _ => {}
            }
        }
    }

    pub fn identify(&mut self, shopper: Shopper) {
        self.send(Msg::Identified { shopper, stored: self.browser.records() });
    }

    pub fn say(&mut self, text: &str) {
        self.ask(ChatRequest { text: text.into(), ..ChatRequest::default() }, Press::Once);
    }

    pub fn press(&mut self, action: &str, entry: u32, press: Press) {
        self.ask(ChatRequest { action: action.into(), entry, ..ChatRequest::default() }, press);
    }

    fn ask(&mut self, request: ChatRequest, press: Press) {
        self.browser.0.borrow_mut().last_id += 1;
        let id = self.browser.0.borrow().last_id.to_string();
        self.send(Msg::Asked(Outgoing { request: ChatRequest { id, ..request }, press }));
    }

    pub fn type_in(&mut self, form: &str, name: &str, value: &str) {
        self.send(Msg::Typed(TypedValue { form: form.into(), name: name.into(), value: value.into() }));
    }

    pub fn hear(&mut self, event: Event) {
        self.send(Msg::Heard(Some(event)));
    }

    pub fn hear_entry(&mut self, entry: Entry) {
        self.hear(Event::Entry(entry.into()));
    }

    pub fn hear_state(&mut self, state: State) {
        self.hear(Event::State(state.into()));
    }

    /// Ends the turn. The server then closes the stream, unless the session has opened the next one.
    pub fn settle(&mut self) {
        let stream = self.stream.clone();
        self.hear_state(State::default());
        if self.stream == stream {
            self.end("");
        }
    }

    pub fn end(&mut self, code: &str) {
        self.send(Msg::Ended(Refusal { code: code.into(), ..Refusal::default() }));
    }

    pub fn fire_timer(&mut self) {
        self.browser.wait(self.timer.take().expect("a timer is set") / 1000);
        self.send(Msg::TimerFired);
    }

    /// Has one whole turn, which starts the conversation with this secret.
    pub fn talk(&mut self, secret: &str) {
        self.say("Hello");
        self.hear(Event::Conversation(secret.into()));
        self.settle();
        self.commands.clear();
    }

    /// Passes to `other` what this tab has told the other tabs since the last call.
    pub fn tell(&mut self, other: &mut Self) {
        for command in std::mem::take(&mut self.commands) {
            if let Command::TellOtherTabs(note, record) = command {
                other.send(Msg::OtherTab(note, record));
            }
        }
    }

    /// The request on the open stream.
    pub fn sent(&self) -> &ChatRequest {
        self.stream.as_ref().expect("a stream is open")
    }

    pub fn count(&self, is_wanted: impl Fn(&Command) -> bool) -> usize {
        self.commands.iter().filter(|command| is_wanted(command)).count()
    }
}

pub fn guest() -> Shopper {
    Shopper::default()
}

pub fn shopper(token: &str, user: &str) -> Shopper {
    Shopper { token: token.into(), user: user.into() }
}

/// An entry with revision zero is still streaming.
pub fn words(id: u32, revision: u32, text: &str) -> Entry {
    Entry { id, revision, streaming: revision == 0, text: vec![Mark::Text(text.into())], ..Entry::default() }
}

/// A card with the one input "address".
pub fn form(id: u32, revision: u32, form_key: &str) -> Entry {
    let inputs = vec![Input { name: "address".into(), ..Input::default() }];
    let card = Card { inputs, form_key: form_key.into(), ..Card::default() };
    Entry { id, revision, card: Some(card), ..Entry::default() }
}

pub fn hidden(id: u32, revision: u32) -> Entry {
    Entry { id, revision, ..Entry::default() }
}
