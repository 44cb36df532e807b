//! A signed message, which is checked the same way in both directions.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::members::{Members, WrongType};
use crate::{CLOCK_WINDOW_SECONDS, Delegation, Did, Identity, MAX_ID_BYTES, MAX_TEXT_BYTES};

/// This leaves room for hundreds of revoked keys.
const MAX_KEYSTATE_BYTES: usize = 32 * 1024;

/// The six signed fields and their signature. Stored as JSON, it is a receipt that anyone can check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SignedMessage {
    pub context_id: Option<String>,
    pub from: Did,
    pub message_id: String,
    pub text: String,
    pub timestamp: i64,
    pub to: Did,
    pub sig: String,
    /// The sender's record of which key signs for it, if the message carried a valid one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keystate: Option<Value>,
}

/// The first check that a message fails, in the order of the checks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flaw {
    Shape,
    TextTooLong,
    Unsigned,
    PartlySigned,
    WrongRecipient,
    Timestamp,
    Signature,
}

impl From<WrongType> for Flaw {
    fn from(_: WrongType) -> Self {
        Self::Shape
    }
}

impl Flaw {
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Shape => "has a member that is missing, of the wrong type or over its limit",
            Self::TextTooLong => "has too much text",
            Self::Unsigned => "is not signed",
            Self::PartlySigned => "lacks from, to or sig",
            Self::WrongRecipient => "is addressed to another DID",
            Self::Timestamp => "needs an integer timestamp within five minutes of now",
            Self::Signature => "has a signature that does not verify",
        }
    }
}

/// An id is stored as a key and shown in logs, so it must be short and free of control characters.
pub(crate) fn is_plain_id(id: &str) -> bool {
    id.len() <= MAX_ID_BYTES && !id.contains(char::is_control)
}

impl SignedMessage {
    pub(crate) fn sign(
        from: &Identity,
        to: &Did,
        context_id: Option<&str>,
        text: String,
        timestamp: i64,
        random: [u8; 16],
    ) -> Self {
        let mut message = Self {
            context_id: context_id.map(str::to_owned),
            from: *from.did(),
            message_id: format!("{:032x}", u128::from_be_bytes(random)),
            text,
            timestamp,
            to: *to,
            sig: String::new(),
            keystate: None,
        };
        message.sig = from.sign(message.signed_text().as_bytes());
        message
    }

    /// The canonical JSON that `sig` covers.
    pub fn signed_text(&self) -> String {
        let Self { context_id, from, message_id, text, timestamp, to, .. } = self;
        // The fields are written in canonical order, which the serialiser keeps.
        let fields = json!({
            "contextId": context_id,
            "from": from,
            "messageId": message_id,
            "text": text,
            "timestamp": timestamp,
            "to": to,
        });
        fields.to_string()
    }

    #[must_use]
    pub fn is_authentic(&self) -> bool {
        self.signer().is_some()
    }

    /// The key that made `sig`: the one that the sender has delegated to, or its own.
    pub fn signer(&self) -> Option<Did> {
        let (signed, delegated) = (self.signed_text(), self.delegation().map(|delegation| delegation.key));
        delegated.into_iter().chain([self.from]).find(|key| key.verifies(signed.as_bytes(), &self.sig))
    }

    pub fn delegation(&self) -> Option<Delegation> {
        Delegation::read(self.keystate.as_ref()?, &self.from, self.timestamp)
    }

    /// Writes the message in the A2A protocol's format.
    pub(crate) fn to_wire(&self, role: &str) -> Value {
        json!({
            "kind": "message",
            "role": role,
            "messageId": self.message_id,
            "contextId": self.context_id,
            "parts": [{ "kind": "text", "text": self.text }],
            "metadata": { "from": self.from, "to": self.to, "timestamp": self.timestamp, "sig": self.sig },
        })
    }

    pub(crate) fn verify(message: &Members, recipient: &Did, now: i64) -> Result<Self, Flaw> {
        let message_id = message.get::<String>("messageId").filter(|id| !id.is_empty()).ok_or(Flaw::Shape)?;
        let context_id = message.optional::<String>("contextId")?;
        if !message.has("kind", "message")
            || !context_id.iter().chain([&message_id]).all(|id| is_plain_id(id))
        {
            return Err(Flaw::Shape);
        }
        let text = text_of(message)?;
        let metadata: Members = message.optional("metadata")?.unwrap_or_default();
        let [from, to, sig] = ["from", "to", "sig"].map(|key| metadata.optional::<String>(key));
        let signature_fields = (from?, to?, sig?);

        if text.len() > MAX_TEXT_BYTES {
            return Err(Flaw::TextTooLong);
        }
        let (from, to, sig) = match signature_fields {
            (Some(from), Some(to), Some(sig)) => (from, to, sig),
            (None, None, None) => return Err(Flaw::Unsigned),
            _ => return Err(Flaw::PartlySigned),
        };
        let to = Did::parse_exact(&to).filter(|to| to == recipient).ok_or(Flaw::WrongRecipient)?;
        let timestamp = metadata.get::<i64>("timestamp");
        let timestamp =
            timestamp.filter(|at| at.abs_diff(now) <= CLOCK_WINDOW_SECONDS).ok_or(Flaw::Timestamp)?;
        let from = Did::parse_exact(&from).ok_or(Flaw::Signature)?;
        let keystate =
            metadata.get::<&RawValue>("keystate").filter(|raw| raw.get().len() <= MAX_KEYSTATE_BYTES);
        let keystate = keystate.and_then(|raw| serde_json::from_str(raw.get()).ok());
        let keystate = keystate.filter(|record| Delegation::read(record, &from, timestamp).is_some());
        let message = Self { context_id, from, message_id, text, timestamp, to, sig, keystate };
        if message.is_authentic() { Ok(message) } else { Err(Flaw::Signature) }
    }
}

/// Text parts, joined by newlines. No signature covers other parts, so they are left out.
fn text_of(message: &Members) -> Result<String, WrongType> {
    let mut texts = Vec::new();
    for part in message.optional::<Vec<&RawValue>>("parts")?.unwrap_or_default() {
        let part = Members::parse(part.get().as_bytes()).ok_or(WrongType)?;
        if part.has("kind", "text") {
            texts.push(part.get::<String>("text").ok_or(WrongType)?);
        }
    }
    Ok(texts.join("\n"))
}
