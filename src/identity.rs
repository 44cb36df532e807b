//! Whose conversation is whose. These rules do no I/O and are given the time.

use serde::Serialize;
use webnav_protocol::{FromJson, Json};

const HOUR: u32 = 3600;

/// What the browser keeps of a conversation. Never the token.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Record {
    /// See [`owner`].
    pub owner: String,
    /// The conversation's secret; empty before the first message.
    pub conversation: String,
    pub draft: String,
    /// When something last happened, in seconds.
    pub touched: u32,
    /// It waits for a person.
    pub live: bool,
    /// It waits for the shopper to sign in.
    pub login: bool,
    /// A message that the server had not acknowledged, and its request's id.
    pub unsent: String,
    pub unsent_id: String,
}

impl FromJson for Record {
    fn from_json(json: &impl Json) -> Option<Self> {
        Some(Self {
            owner: json.get("owner"),
            conversation: json.get("conversation"),
            draft: json.get("draft"),
            touched: json.get("touched"),
            live: json.get("live"),
            login: json.get("login"),
            unsent: json.get("unsent"),
            unsent_id: json.get("unsent_id"),
        })
    }
}

impl Record {
    pub fn is_recent(&self, now: u32) -> bool {
        now.saturating_sub(self.touched) < HOUR
    }

    pub fn is_expired(&self, now: u32) -> bool {
        self.owner.is_empty() && !self.live && !self.is_recent(now)
    }
}

/// Empty for a guest. Otherwise a digest of the user id, or of the token where the page gave no id.
pub fn owner(token: &str, user: &str) -> String {
    if token.is_empty() {
        return String::new();
    }
    let (kind, name) = if user.is_empty() { ("t", token) } else { ("u", user) };
    // FNV-1a. It tells a browser's few shoppers apart, and is far too short to hold a token.
    let digest = name
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    [kind, &hex(&digest.to_be_bytes())].concat()
}

pub fn has_user_id(owner: &str) -> bool {
    owner.starts_with('u')
}

/// Whether a guest who signs in keeps the conversation at hand rather than the one stored under their name.
///
/// A stored one that is still warm means that the token was only late.
pub fn guest_carries_on(guest: &Record, own: &Record, now: u32) -> bool {
    if guest.is_expired(now) {
        return false;
    }
    own.conversation.is_empty()
        || (!guest.conversation.is_empty()
            && (guest.login || guest.live || !(own.is_recent(now) || own.live)))
}

pub fn hex(bytes: &[u8]) -> String {
    let mut digits = String::new();
    for byte in bytes {
        for half in [byte >> 4, byte & 15] {
            digits.push(char::from(b"0123456789abcdef"[usize::from(half)]));
        }
    }
    digits
}
