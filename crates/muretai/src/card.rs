//! What a site publishes about itself.

use serde_json::{Value, json};

use crate::{
    CLOCK_WINDOW_SECONDS, Did, Error, Identity, MAX_ID_BYTES, REPLAY_WINDOW_SECONDS, canonical_json,
};

const SCHEME: &str = "did-key-ed25519";

/// The A2A agent card of a site whose door is open to strangers.
pub fn card(did: &Did, name: &str, description: &str, door_url: &str) -> Value {
    let terms = terms(did, door_url);
    json!({
        "protocolVersion": "0.2",
        "name": name,
        "description": description,
        "url": door_url,
        "did": did,
        "version": env!("CARGO_PKG_VERSION"),
        "capabilities": { "streaming": false, "pushNotifications": false },
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["text/plain"],
        "skills": [{
            "id": "message",
            "name": "Message the shop",
            "description": "Send a signed message about products, orders or policies. \
                            The signed reply comes in the same response.",
            "tags": ["shopping"],
        }],
        "agentEntry": { "open_door": true },
        "muretai": { "open_door": true },
        "security": [{ SCHEME: [] }],
        "securitySchemes": {
            SCHEME: {
                "type": SCHEME,
                "description": "Sign each message with an Ed25519 key of your own. There is no registration.",
                "agentEntry": terms,
                "muretai": terms,
            },
        },
    })
}

/// Tells a stranger everything that it needs to sign a message, so that it has no link to follow.
pub(crate) fn terms(did: &Did, door_url: &str) -> Value {
    json!({
        "scheme": SCHEME,
        "recipient": did,
        "endpoint": door_url,
        "in": "params.message.metadata",
        "identity": "Make an Ed25519 key pair and keep it. Your DID is \"did:key:z\" followed by the \
                     base58btc of the bytes 0xed 0x01 and your 32-byte public key. Send it as `from`, \
                     and `recipient` as `to`.",
        "signedFields": ["contextId", "from", "messageId", "text", "timestamp", "to"],
        "canonicalization": "Write one JSON object with exactly the signedFields, keys sorted by Unicode \
                             code point, no whitespace, encoded as UTF-8. Escape only the quote, the \
                             backslash and characters below U+0020 (\\b \\f \\n \\r \\t, else lower-case \
                             \\u00xx). `text` is the text parts joined by newlines. `contextId` is null \
                             when there is none, and is still signed.",
        "signature": "Sign those bytes with Ed25519. Send the 64 bytes as `sig`, in standard base64 with padding.",
        "timestamp": format!("Unix time in seconds, an integer within {CLOCK_WINDOW_SECONDS} seconds of now."),
        "messageId": format!(
            "Up to {MAX_ID_BYTES} bytes, new for each message. A repeat within {REPLAY_WINDOW_SECONDS} seconds is refused."
        ),
        "exampleRequest": {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "message/send",
            "params": {
                "message": {
                    "kind": "message",
                    "role": "user",
                    "messageId": "<a new random id>",
                    "contextId": null,
                    "parts": [{ "kind": "text", "text": "<your message>" }],
                    "metadata": {
                        "from": "<your DID>",
                        "to": did,
                        "timestamp": "<Unix seconds, as an integer without quotes>",
                        "sig": "<the signature in base64>",
                    },
                },
            },
        },
    })
}

/// The card under its site's signature, to be made anew every [`CARD_RESIGN_SECONDS`](crate::CARD_RESIGN_SECONDS).
///
/// Fails only on a number that [`canonical_json`] refuses, and a [`card`] has none.
pub fn signed_card(identity: &Identity, card: Value, ts: i64) -> Result<Value, Error> {
    let mut signed = signed_members(card, ts);
    signed["sig"] = identity.sign(canonical_json(&signed)?.as_bytes()).into();
    Ok(signed)
}

pub(crate) fn signed_members(card: Value, ts: i64) -> Value {
    json!({ "v": 1, "typ": "agentcard", "card": card, "ts": ts })
}
