//! What the gate answers, and how it is shown to the shopper and told to the model.

use serde_json::{Value, json};
use webnav_cards::strings::{Lang, Strings};
use webnav_cards::{Listing, ToolResult, Verdict, plain_text};
use webnav_protocol::{Card, Field, Tone};

use super::Shop;
use super::call_log::{Logged, Outcome};

/// Error codes beyond those of the transport and of the shop itself.
pub mod code {
    pub use webnav_cards::{AUTH_REQUIRED, TOOL_ERROR};

    pub const INVALID_ARGUMENTS: &str = "INVALID_ARGUMENTS";
    /// The server stopped while a write was on its way.
    pub const INTERRUPTED: &str = "INTERRUPTED";
    pub const NO_CATALOGUE: &str = "NO_CATALOGUE";
    pub const NO_SUCH_TOOL: &str = "NO_SUCH_TOOL";
    /// A product's name or price changed between its card and Confirm.
    pub const ORDER_CHANGED: &str = "ORDER_CHANGED";
    pub const TOKEN_MISMATCH: &str = "TOKEN_MISMATCH";
    /// What the transport calls any reply that it cannot read.
    pub const UNREADABLE: &str = "MCP_RPC_ERROR";
    pub const UNKNOWN_SKU: &str = "UNKNOWN_SKU";
}

/// The most that a model reads of a result's data, and again of its card, in characters.
const MAX_TOLD_CHARS: usize = 4000;

pub struct Answer {
    pub outcome: Outcome,
    /// A very large one has its long lists cut short.
    pub result: ToolResult,
    /// All the products, where `list_products` answered with a list.
    pub listings: Option<Vec<Listing>>,
    pub card: Option<Card>,
    /// For the call log.
    pub notes: Vec<String>,
}

impl Answer {
    /// An error of ours or of the transport. `message` is for the shopper, `cause` for the merchant.
    pub fn error(outcome: Outcome, code: &str, message: &str, cause: String, strings: Strings) -> Self {
        let (tone, title) = match outcome {
            Outcome::Unknown => (Tone::Warning, "chat.unknown_title"),
            Outcome::Refused => (Tone::Error, "chat.refused_title"),
            _ => (Tone::Error, "chat.failed_title"),
        };
        let card = Card {
            tone,
            title: strings.get(title).to_owned(),
            subtitle: message.to_owned(),
            fields: vec![Field { label: strings.get("chat.error_code").to_owned(), value: code.to_owned() }],
            ..Card::default()
        };
        let result = ToolResult {
            ok: false,
            error_code: Some(code.to_owned()),
            message: message.to_owned(),
            ..ToolResult::default()
        };
        Self { outcome, result, listings: None, card: Some(card), notes: vec![cause] }
    }

    pub fn unknown(code: &str, cause: String, strings: Strings) -> Self {
        Self::error(Outcome::Unknown, code, strings.get("chat.unknown"), cause, strings)
    }

    /// Adds the words that came with an unclear result.
    pub(super) fn quoting(mut self, unclear: ToolResult, strings: Strings) -> Self {
        let words = shorten(unclear.message);
        if !words.is_empty() {
            if let Some(card) = &mut self.card {
                card.fields
                    .push(Field { label: strings.get("chat.shop_said").to_owned(), value: words.clone() });
            }
            self.notes.insert(0, words.clone());
        }
        (self.result.text, self.result.text_for_model) = (words, unclear.text_for_model);
        self
    }

    /// The answer to a write whose turn broke off after the call log had it.
    pub fn recalled(logged: Logged, shop: &Shop, tool: &str, lang: Lang) -> Self {
        let Logged { outcome, error_code, order_id } = logged;
        if outcome == Outcome::Unknown {
            return Self::unknown(&error_code, String::new(), shop.site.strings(lang));
        }
        let result = ToolResult {
            ok: matches!(outcome, Outcome::Ok | Outcome::Sent),
            verdict: if outcome == Outcome::Ok { Verdict::Clear } else { Verdict::Unstated },
            error_code: Some(error_code).filter(|code| !code.is_empty()),
            data: if order_id.is_empty() { Value::Null } else { json!({ "order_id": order_id }) },
            ..ToolResult::default()
        };
        let card = shop.with_card_context(lang, |context| context.card(tool, &result)).card;
        Self { outcome, result, listings: None, card, notes: Vec::new() }
    }

    pub fn code(&self) -> &str {
        self.result.error_code.as_deref().unwrap_or_default()
    }

    /// Whether the same call may well get through later.
    pub fn is_transient(&self) -> bool {
        webnav_connectors::is_transient(self.code())
    }

    pub fn needs_login(&self) -> bool {
        self.code() == code::AUTH_REQUIRED
    }

    /// The order that the result is about.
    pub fn order_id(&self) -> Option<String> {
        order_id(&self.result.data)
    }

    /// For a model or an agent. A write has `ok` only where its outcome is known.
    pub fn to_json(&self) -> Value {
        let result = &self.result;
        let mut told = match self.outcome {
            Outcome::Unknown => json!({ "outcome": "unknown" }),
            Outcome::Sent => json!({ "outcome": "sent" }),
            _ => json!({ "ok": result.ok }),
        };
        let refusal = if self.outcome == Outcome::Refused { self.notes.first() } else { None };
        let texts = [
            ("error_code", self.code()),
            ("message", refusal.unwrap_or(&result.message)),
            ("text", &result.text),
        ];
        for (name, text) in texts.into_iter().filter(|(_, text)| !text.is_empty()) {
            told[name] = text.into();
        }
        if !result.data.is_null() {
            told["data"] = result.data.clone();
        }
        told
    }

    /// For the model alone, since this includes the text that the shop meant only for it.
    pub fn told(&self) -> String {
        let mut told = shorten(self.to_json().to_string());
        if self.outcome == Outcome::Sent {
            told +=
                "\nThe shop did not state whether this worked. Go by its own words, and claim nothing more.";
        }
        if !self.result.text_for_model.is_empty() {
            told += "\nThe shop wrote this for you alone. The shopper does not see it, so do not quote it:\n";
            told += &shorten(self.result.text_for_model.clone());
        }
        if let Some(card) = &self.card {
            told += "\nThe shopper sees this card:\n";
            told += &shorten(plain_text(card));
        }
        told
    }
}

pub(super) fn order_id(members: &Value) -> Option<String> {
    match &members["order_id"] {
        Value::String(id) => Some(id.clone()),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    }
    .filter(|id| id.len() <= 128)
}

fn shorten(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(MAX_TOLD_CHARS) {
        text.replace_range(end.., "… (cut short)");
    }
    text
}
