//! The visitor's side of `message/send`.

use serde_json::{Value, json};

use crate::members::Members;
use crate::message::is_plain_id;
use crate::{Did, Error, Identity, MAX_BODY_BYTES, MAX_TEXT_BYTES, SignedMessage};

const MAX_QUOTED_CHARS: usize = 200;

/// One signed message to a site, and the check of its reply.
#[derive(Clone, Debug, PartialEq)]
pub struct Visit {
    pub message: SignedMessage,
}

impl Visit {
    /// `random` becomes the `messageId`.
    pub fn new(
        visitor: &Identity,
        site: &Did,
        context_id: Option<&str>,
        text: &str,
        now: i64,
        random: [u8; 16],
    ) -> Result<Self, Error> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Error::TextTooLong);
        }
        if !context_id.is_none_or(is_plain_id) {
            return Err(Error::Malformed("the context id", "is too long or holds a control character"));
        }
        Ok(Self { message: SignedMessage::sign(visitor, site, context_id, text.to_owned(), now, random) })
    }

    /// What to POST to the door.
    pub fn body(&self) -> Value {
        json!({
            "jsonrpc": "2.0",
            "id": self.message.message_id,
            "method": "message/send",
            "params": { "message": self.message.to_wire("user") },
        })
    }

    /// The reply, if the site signed it just now, for this visitor and this conversation.
    ///
    /// `replyTo` is compared too, but the protocol leaves it outside the signature.
    pub fn verify_reply(&self, body: &[u8], now: i64) -> Result<SignedMessage, Error> {
        let wrong = |how| Error::Malformed("the reply", how);
        if body.len() > MAX_BODY_BYTES {
            return Err(wrong("is over 1 MiB"));
        }
        let response = Members::parse(body).ok_or(wrong("is not a JSON object"))?;
        if let Some(error) = response.get::<Members>("error") {
            let message: String = error.get("message").unwrap_or_default();
            return Err(Error::Refused {
                code: error.get("code").ok_or(wrong("is an error without a code"))?,
                message: message.chars().filter(|c| !c.is_control()).take(MAX_QUOTED_CHARS).collect(),
            });
        }
        let result: Members = response.get("result").ok_or(wrong("has no message"))?;
        let sent = &self.message;
        let reply =
            SignedMessage::verify(&result, &sent.from, now).map_err(|flaw| wrong(flaw.description()))?;
        if reply.from != sent.to {
            return Err(wrong("is signed by a DID other than the site's"));
        }
        let replies_to_ours =
            result.get::<Members>("metadata").is_some_and(|it| it.has("replyTo", &sent.message_id));
        if reply.context_id != sent.context_id || reply.message_id == sent.message_id || !replies_to_ours {
            return Err(wrong("answers another message"));
        }
        Ok(reply)
    }
}
