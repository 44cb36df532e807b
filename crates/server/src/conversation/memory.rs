//! What a conversation keeps besides its entries.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use webnav_protocol::Pair;

use super::shown_products::ShownProducts;
use crate::base::clock::Millis;
use crate::db::named;
use crate::shop::Priced;

const REMEMBERED_REQUESTS: usize = 16;
const MAX_KNOWN_VALUES: usize = 16;
const MAX_KNOWN_BYTES: usize = 500;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The ids of the latest requests, so that a resent one starts no second turn.
    requests: VecDeque<String>,
    /// What Retry answers.
    pub last_message: String,
    pub basket: Vec<Priced>,
    /// The entry that shows the basket; zero for none.
    pub basket_entry: u32,
    /// What the shopper has entered on the basket's card, until that basket is ordered.
    pub basket_values: Vec<Pair>,
    /// Values for forms to start from, by argument name.
    known: BTreeMap<String, String>,
    pub awaiting_login: Vec<AwaitingLogin>,
    /// The shopper has been told that guided mode stands in for the model.
    pub knows_model_is_away: bool,
    #[serde(skip_serializing_if = "ShownProducts::is_empty")]
    pub shown: ShownProducts,
    #[serde(rename = "reaching")]
    pub staff: StaffContact,
}

named! {
    /// Where someone from the shop stands in a conversation.
    #[derive(Default, serde::Serialize, serde::Deserialize)]
    #[serde(rename_all = "snake_case")]
    Person {
        /// The conversation has no open thread.
        #[default]
        Away = "away",
        /// The shopper has just asked for a person.
        Awaited = "awaited",
        /// The staff get the shopper's messages, and the assistant answers them.
        Reading = "reading",
        /// The staff get the shopper's messages, and the assistant keeps quiet.
        Joined = "joined",
        /// The shopper has started over, so no chat will show a reply.
        Left = "left",
    }
}

impl Person {
    /// Whether a reply may come at any time, so that the shopper's chat should listen.
    pub fn is_in_touch(self) -> bool {
        matches!(self, Self::Awaited | Self::Reading | Self::Joined)
    }
}

/// What a conversation remembers about reaching a person.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StaffContact {
    pub person: Person,
    /// The entries of the contact card and the form, until the form is sent.
    pub offered: Vec<u32>,
    /// The revision of the staff's latest reply; zero before the first.
    pub replied: u32,
}

/// A call that met a login card.
#[derive(Serialize, Deserialize)]
pub struct AwaitingLogin {
    pub tool: String,
    pub arguments: Value,
    /// The hash of the token that was refused.
    pub credential: String,
    pub turn: i64,
    pub card_entry: u32,
    pub expires_at: Millis,
}

impl Memory {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("memory is plain data")
    }

    pub fn has_seen(&self, request_id: &str) -> bool {
        self.requests.iter().any(|seen| seen == request_id)
    }

    pub fn note_request(&mut self, request_id: &str) {
        if !request_id.is_empty() {
            self.requests.push_front(request_id.to_owned());
            self.requests.truncate(REMEMBERED_REQUESTS);
        }
    }

    /// Only the latest turn's calls wait: after an earlier login card, the shopper has moved on.
    pub fn await_login(&mut self, call: AwaitingLogin) {
        self.awaiting_login.retain(|earlier| earlier.turn == call.turn);
        self.awaiting_login.push(call);
    }

    /// Keeps the identifiers from a successful call's arguments or data.
    pub fn learn(&mut self, members: &Value) {
        for (name, value) in members.as_object().into_iter().flatten() {
            let value = match value {
                Value::String(text) => text.clone(),
                Value::Number(number) => number.to_string(),
                _ => continue,
            };
            let has_room = self.known.len() < MAX_KNOWN_VALUES || self.known.contains_key(name);
            if is_reusable(name) && has_room && name.len() + value.len() <= MAX_KNOWN_BYTES {
                self.known.insert(name.clone(), value);
            }
        }
    }

    /// `values`, and what is known of any other input.
    pub fn fill_in(&self, mut values: Vec<Pair>) -> Vec<Pair> {
        for (name, value) in &self.known {
            if is_reusable(name) && values.iter().all(|given| given.name != *name) {
                values.push(Pair { name: name.clone(), value: value.clone() });
            }
        }
        values
    }
}

/// An order's number saves the shopper typing. An earlier address could send an order to the wrong place.
fn is_reusable(name: &str) -> bool {
    (name.ends_with("_id") || name.ends_with("Id")) && !name.to_ascii_lowercase().contains("address")
}
