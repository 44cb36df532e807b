//! The shopper's side of a conversation: what is sent, what has come back, and whose it is.
//!
//! [`Session::update`] takes a [`Msg`] and the time, and returns [`Command`]s for the widget to carry out.
//! It does no I/O, so every rule here is tested without a browser.

mod command;
mod connection;
mod entries;
mod forms;
mod identity;
mod msg;
mod outbox;
mod record;
mod tabs;
mod thread;

use webnav_protocol::{Button, ChatRequest, Refusal, code};

pub use command::{Arrival, Command, PageEvent, Toast};
pub use connection::Problem;
pub use entries::PREVIEW_ENTRY;
pub use forms::{TypedValue, form_of};
pub use identity::Shopper;
pub use msg::Msg;
pub use outbox::{Outgoing, Press};
pub use record::{Record, with_record};
pub use tabs::Note;

/// Seconds since 1970.
pub type Seconds = u32;

#[derive(Default)]
pub struct Session {
    /// The buttons that a conversation starts with.
    first_menu: Vec<Button>,
    /// What the page said is on screen, as JSON.
    context: String,
    /// `None` until the page has said who the shopper is, if only that it is a guest.
    shopper: Option<Shopper>,
    has_warned_of_no_user_id: bool,
    is_shown: bool,
    record: Record,
    /// Requests that the server has not acknowledged, in order.
    outbox: Vec<Outgoing>,
    connection: connection::Connection,
    progress: Progress,
    /// The time of the update that is running.
    now: Seconds,
    /// What that update has asked for so far.
    commands: Vec<Command>,
}

/// What this tab knows of the conversation that the record names.
#[derive(Default)]
struct Progress {
    seen: Vec<entries::Seen>,
    /// This tab holds every revision up to this one.
    after: u32,
    /// The highest revision so far. It becomes `after` with the next state, which ends a replay.
    highest: u32,
    /// History is still arriving, which is neither announced nor passed to the page.
    is_restoring: bool,
    /// While a turn runs: what it is doing, or an empty text.
    status: Option<String>,
    menu: Vec<Button>,
    basket: Option<Button>,
    /// The press in this tab that started the running turn.
    press: Option<Press>,
    /// The action that the server wants once the shopper has a token.
    on_token: String,
    /// The last such action that was sent, joined to the token that it was sent with.
    last_resumed: String,
    /// The revision of the latest reply from the shop's staff, and of the last one that was reported as seen.
    last_reply: u32,
    reported_reply: u32,
}

impl Session {
    /// `draft` is what the text box holds already.
    pub fn new(first_menu: Vec<Button>, draft: String) -> Self {
        Self {
            progress: Progress { menu: first_menu.clone(), ..Progress::default() },
            record: Record { draft, ..Record::default() },
            first_menu,
            ..Self::default()
        }
    }

    pub fn update(&mut self, msg: Msg, now: Seconds) -> Vec<Command> {
        self.now = now;
        match msg {
            Msg::Identified { shopper, stored } => self.identify(shopper, &stored),
            Msg::ContextSet(context) => self.context = context,
            Msg::Shown(is_shown) => self.set_shown(is_shown),
            Msg::Woke { stored } => self.wake(stored.as_deref()),
            Msg::Drafted(draft) => self.edit_draft(draft),
            Msg::Typed(typed) => self.type_into_form(typed),
            Msg::Asked(outgoing) => self.ask(outgoing),
            Msg::Retry => self.retry(),
            Msg::StartOver => {
                self.leave_thread();
                self.start_over();
            }
            Msg::Stop => self.command(Command::Stop(self.complete(ChatRequest::default()))),
            Msg::Delete => self.delete(),
            Msg::Forgotten { conversation, answer } => self.forgotten(&conversation, answer),
            Msg::Previewed(card) => self.preview(card),
            Msg::Heard(event) => self.hear(event),
            Msg::Ended(refusal) => self.ended(refusal),
            Msg::TimerFired => self.timer_fired(),
            Msg::OtherTabIdentified { shopper, stored } => self.other_tab_identified(shopper, &stored),
            Msg::OtherTab(note, record) => self.hear_other_tab(note, record),
        }
        self.report_seen();
        std::mem::take(&mut self.commands)
    }

    /// The conversation's secret, which is empty before the first message.
    pub fn conversation(&self) -> &str {
        &self.record.conversation
    }

    /// What the text box holds.
    pub fn draft(&self) -> &str {
        &self.record.draft
    }

    /// While a turn runs: what it is doing, or an empty text.
    pub fn status(&self) -> Option<&str> {
        self.progress.status.as_deref()
    }

    pub fn menu(&self) -> &[Button] {
        &self.progress.menu
    }

    pub fn basket(&self) -> Option<&Button> {
        self.progress.basket.as_ref()
    }

    /// Adds to `request` what the session knows of the shopper and the conversation.
    fn complete(&self, request: ChatRequest) -> Box<ChatRequest> {
        let Shopper { token, user } = self.shopper.clone().unwrap_or_default();
        Box::new(ChatRequest {
            conversation: self.record.conversation.clone(),
            after: self.progress.after,
            context: self.context.clone(),
            token,
            user,
            ..request
        })
    }

    fn command(&mut self, command: Command) {
        self.commands.push(command);
    }

    fn start_over(&mut self) {
        self.outbox.clear();
        self.switch_to(String::new());
        self.touch();
        self.tell_other_tabs(Note::Advanced);
    }

    fn delete(&mut self) {
        if self.record.conversation.is_empty() {
            self.forgotten("", Ok(String::new()));
        } else {
            self.command(Command::Forget(self.complete(ChatRequest::default())));
        }
    }

    fn forgotten(&mut self, conversation: &str, answer: Result<String, Refusal>) {
        if answer.is_err_and(|refusal| refusal.code != code::NO_CONVERSATION) {
            return self.command(Command::Toast(Toast::NotDeleted));
        }
        // The shopper may have moved to another conversation while the server deleted this one.
        if self.record.conversation == conversation {
            self.start_over();
        }
        self.command(Command::Toast(Toast::Deleted));
    }

    /// Empties the panel and follows another conversation, or none yet.
    fn switch_to(&mut self, conversation: String) {
        self.progress = Progress {
            is_restoring: !conversation.is_empty(),
            menu: self.first_menu.clone(),
            ..Progress::default()
        };
        self.record.begin(conversation);
        // A message still makes sense in another conversation, but a press does not.
        self.outbox.retain(Outgoing::is_message);
        self.command(Command::Clear);
        self.retry();
    }

    /// Notes that something happened, which keeps a guest's conversation for another hour.
    fn touch(&mut self) {
        self.record.touched = self.now;
        self.save();
    }

    fn save(&mut self) {
        let unsent = self.unsent_messages().next().map(|request| (request.text.clone(), request.id.clone()));
        (self.record.unsent, self.record.unsent_id) = unsent.unwrap_or_default();
        self.command(Command::Store(self.record.clone()));
    }
}
