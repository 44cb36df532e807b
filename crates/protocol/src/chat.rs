//! A conversation on the wire: one request in, a stream of events out.

use serde::{Deserialize, Serialize};

use crate::{Button, Card, Mark, Pair, is_default, wire_struct};

wire_struct! {
    /// The body of `POST /v1/chat`, `/v1/stop` and `/v1/forget`, read as JSON whatever its content type,
    /// so that browsers need no preflight. With neither `text` nor `action` it only resumes.
    ChatRequest {
        /// The embedding page's origin.
        site: String,
        /// The conversation's secret. Empty starts a new one.
        conversation: String,
        /// The highest entry revision that the client holds.
        after: u32,
        /// Random, at least 22 characters, and the same on a resend, which then starts no second turn.
        id: String,
        text: String,
        action: String,
        /// The entry whose button was pressed.
        entry: u32,
        /// That card's inputs.
        values: Vec<Pair>,
        token: String,
        user: String,
        /// Random, at least 22 characters, and the same for a day across this browser's conversations. By it
        /// the server knows the repeat of a write whose outcome is unknown.
        browser: String,
        /// Language tags by preference, separated by commas.
        lang: String,
        /// The page's address without query or fragment.
        page: String,
        /// What the page said is on screen, as JSON.
        context: String,
    }
}

/// The JSON in each `data:` line. A stream ends after a `State` that is neither busy nor live; one that
/// ends sooner was cut off, and is resumed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The secret of a conversation that this request started.
    Conversation(String),
    /// Adds the entry, or replaces the one with its id.
    Entry(Box<Entry>),
    Patch(Patch),
    State(Box<State>),
}

wire_struct! {
    /// Entries are shown in order of `id`. One with no text and no card is hidden.
    Entry {
        id: u32,
        /// Grows across the conversation with every stored change; zero while `streaming`.
        revision: u32,
        speaker: Speaker,
        /// The name of the person from the shop who wrote it, if they have given one.
        author: String,
        /// The id of the request that a shopper's entry came from.
        request: String,
        /// Patches follow, then the whole entry again.
        streaming: bool,
        text: Vec<Mark>,
        card: Option<Card>,
        completed: Option<Completed>,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    Shopper,
    /// Someone from the shop.
    Person,
    /// A remark about the conversation, such as "Stopped".
    Notice,
    #[default]
    #[serde(other)]
    Assistant,
}

impl Speaker {
    /// The name that the wire, the page's events and the styles all use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Shopper => "shopper",
            Self::Person => "person",
            Self::Notice => "notice",
            Self::Assistant => "assistant",
        }
    }
}

wire_struct! {
    /// A confirmed write that succeeded.
    Completed {
        tool: String,
        order_id: String,
    }
}

wire_struct! {
    /// Keeps a streaming entry's first `keep` marks, adds `extend` to the last of them, then adds `marks`.
    Patch {
        entry: u32,
        keep: u32,
        extend: String,
        marks: Vec<Mark>,
    }
}

impl Patch {
    /// Returns how many marks were kept.
    pub fn apply(self, marks: &mut Vec<Mark>) -> usize {
        marks.truncate(self.keep as usize);
        let kept = marks.len();
        if let Some(Mark::Text(last)) = marks.last_mut() {
            last.push_str(&self.extend);
        }
        marks.extend(self.marks);
        kept
    }
}

wire_struct! {
    /// Everything about a conversation that is not an entry. Each replaces the one before.
    State {
        /// A turn is running.
        busy: bool,
        /// Which tool is running, as a sentence.
        status: String,
        /// A person was asked for or has joined, so entries may arrive at any time.
        live: bool,
        /// Shown above the text box while idle.
        menu: Vec<Button>,
        /// Pinned above the text box while the basket holds something.
        basket: Option<Button>,
        /// An action to send as soon as the shopper has a token, or is given another.
        on_token: String,
    }
}

wire_struct! {
    /// The body of `POST /v1/lead`.
    Lead {
        site: String,
        conversation: String,
        name: String,
        email: String,
        phone: String,
        message: String,
        page: String,
    }
}

wire_struct! {
    /// The JSON body of any answer that is not 2xx.
    Refusal {
        code: String,
        /// For the shopper, in their language.
        message: String,
        /// For the developer: the cause and the fix.
        detail: String,
    }
}

/// The values of [`Refusal::code`].
pub mod code {
    /// 400 or 413.
    pub const BAD_REQUEST: &str = "BAD_REQUEST";
    /// 403.
    pub const SITE_NOT_REGISTERED: &str = "SITE_NOT_REGISTERED";
    /// 404: deleted or past retention. Start a new one.
    pub const NO_CONVERSATION: &str = "NO_CONVERSATION";
    /// 409: another turn is running. Resume, and send again when it ends.
    pub const BUSY: &str = "BUSY";
    /// 429.
    pub const RATE_LIMITED: &str = "RATE_LIMITED";
    /// 503.
    pub const UNAVAILABLE: &str = "UNAVAILABLE";
}
