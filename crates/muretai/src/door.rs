//! The site's side of `message/send`.

use serde_json::{Number, Value, json};

use crate::canonical::MAX_SAFE_INTEGER;
use crate::card::terms;
use crate::members::Members;
use crate::message::Flaw;
use crate::{Did, Identity, MAX_BODY_BYTES, MAX_TEXT_BYTES, SignedMessage};

/// A message that has passed every check that needs no database. The caller must still check that its
/// key has not been replaced, that its `messageId` is new, and that the site is within its rate limit.
#[derive(Clone, Debug, PartialEq)]
pub struct Knock {
    pub message: SignedMessage,
    request_id: Value,
}

/// An HTTP status and the JSON-RPC error to send with it. It repeats nothing from the request but its `id`.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub status: u16,
    pub body: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// The signed reply, which can be kept as a receipt.
    pub message: SignedMessage,
    /// The JSON-RPC response, to be sent with status 200.
    pub body: Value,
}

impl Refusal {
    fn new(request_id: &Value, code: i32, message: &str) -> Self {
        let error = json!({ "code": code, "message": message });
        Self { status: 200, body: json!({ "jsonrpc": "2.0", "id": request_id, "error": error }) }
    }

    /// A server that stops reading a body at [`MAX_BODY_BYTES`] answers with this.
    pub fn body_too_large() -> Self {
        Self { status: 413, ..Self::new(&Value::Null, -32600, "The body is over 1 MiB") }
    }
}

impl Knock {
    /// Runs the door's checks in the specification's order. `door_url` is the one on the site's card.
    pub fn check(body: &[u8], site: &Did, door_url: &str, now: i64) -> Result<Self, Refusal> {
        if body.len() > MAX_BODY_BYTES {
            return Err(Refusal::body_too_large());
        }
        let Some(request) = Members::parse(body) else {
            return Err(Refusal {
                status: 400,
                ..Refusal::new(&Value::Null, -32700, "The body is not a JSON object")
            });
        };
        let request_id = request_id(&request);
        if !request.has("method", "message/send") {
            return Err(Refusal::new(&request_id, -32601, "The only method is message/send"));
        }
        let Some(message) = request.get::<Members>("params").and_then(|params| params.get("message")) else {
            return Err(Refusal::new(&request_id, -32602, "The params and their message must be objects"));
        };
        let flaw = match SignedMessage::verify(&message, site, now) {
            Ok(message) => return Ok(Self { message, request_id }),
            Err(flaw) => flaw,
        };
        let code = match flaw {
            Flaw::Shape => -32600,
            Flaw::TextTooLong => -32005,
            Flaw::Unsigned | Flaw::PartlySigned | Flaw::Signature => -32001,
            Flaw::WrongRecipient => -32003,
            Flaw::Timestamp => -32002,
        };
        let mut refusal = Refusal::new(&request_id, code, &format!("The message {}", flaw.description()));
        if flaw == Flaw::Unsigned {
            refusal.body["error"]["data"] = json!({ "accepts": [terms(site, door_url)] });
        }
        Err(refusal)
    }

    pub fn key_replaced(&self) -> Refusal {
        Refusal::new(&self.request_id, -32001, "The message is signed with a key that its DID has replaced")
    }

    pub fn replayed(&self) -> Refusal {
        Refusal::new(&self.request_id, -32002, "The messageId has been used before")
    }

    pub fn rate_limited(&self) -> Refusal {
        Refusal::new(&self.request_id, -32004, "The site is over its rate limit; try again later")
    }

    pub fn internal_error(&self) -> Refusal {
        Refusal::new(&self.request_id, -32603, "Internal error")
    }

    /// The signed reply. Text over [`MAX_TEXT_BYTES`] is cut and ends in an ellipsis.
    pub fn answer(&self, site: &Identity, text: &str, now: i64, random: [u8; 16]) -> Answer {
        let text = if text.len() > MAX_TEXT_BYTES {
            format!("{}…", &text[..text.floor_char_boundary(MAX_TEXT_BYTES - '…'.len_utf8())])
        } else {
            text.to_owned()
        };
        let asked = &self.message;
        let message = SignedMessage::sign(site, &asked.from, asked.context_id.as_deref(), text, now, random);
        let mut result = message.to_wire("agent");
        result["metadata"]["replyTo"] = asked.message_id.as_str().into();
        Answer { message, body: json!({ "jsonrpc": "2.0", "id": self.request_id, "result": result }) }
    }
}

/// Returns the request's `id`, or null if other programming languages might write it back differently.
fn request_id(request: &Members) -> Value {
    let is_safe = |number: &Number| match number.as_i128() {
        Some(integer) => integer.unsigned_abs() <= u128::from(MAX_SAFE_INTEGER) + 1,
        None => number.as_f64().is_some_and(|float| float.abs() <= MAX_SAFE_INTEGER as f64),
    };
    request
        .get::<String>("id")
        .map_or_else(|| request.get::<Number>("id").filter(is_safe).into(), Value::from)
}
