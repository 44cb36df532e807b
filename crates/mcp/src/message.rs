//! Reading one JSON-RPC message from a server that we do not trust.

use bytes::Bytes;
use http::HeaderMap;
use serde_json::Value;

use crate::error::{Cause, Error};
use crate::limits::{MAX_NESTING, MAX_REPLY_VALUES};

pub const METHOD_NOT_FOUND: i64 = -32601;
pub const INTERNAL_ERROR: i64 = -32603;
pub const UNSUPPORTED_VERSION: i64 = -32022;

/// Larger messages are parsed off the async threads, so one shop's catalogue delays no other shop.
const INLINE_BYTES: usize = 128 << 10;
const QUOTED_CHARS: usize = 300;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message} (JSON-RPC {code})")]
pub struct RpcError {
    /// Zero when the server gave none.
    pub code: i64,
    message: String,
}

pub enum Message {
    Result {
        id: Value,
        result: Value,
    },
    Error {
        id: Value,
        error: RpcError,
    },
    Request {
        id: Value,
        method: String,
    },
    /// A notification, or JSON that is not JSON-RPC.
    Other,
}

impl Message {
    pub async fn read(bytes: Bytes, secrets: &Secrets<'_>) -> Result<Self, Error> {
        let value = if bytes.len() <= INLINE_BYTES {
            parse(&bytes)?
        } else {
            tokio::task::spawn_blocking(move || parse(&bytes)).await.map_err(|_| Cause::Broken)??
        };
        let Value::Object(mut members) = value else { return Ok(Self::Other) };
        let mut take = |name| members.get_mut(name).map(Value::take).unwrap_or_default();
        let (id, method, error, result) = (take("id"), take("method"), take("error"), take("result"));
        Ok(match method {
            _ if !error.is_null() => Self::Error {
                id,
                error: RpcError {
                    code: error["code"].as_i64().unwrap_or(0),
                    message: secrets
                        .quote(error["message"].as_str().or(error.as_str()).unwrap_or("no message")),
                },
            },
            _ if !result.is_null() => Self::Result { id, result },
            Value::String(method) if !id.is_null() => Self::Request { id, method },
            _ => Self::Other,
        })
    }
}

fn parse(bytes: &[u8]) -> Result<Value, Cause> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    match bytes.trim_ascii_start().first() {
        None => return Err(Cause::Unreadable("it is empty".into())),
        Some(b'<') => return Err(Cause::Html),
        Some(_) => measure(bytes)?,
    }
    let value: Value = serde_json::from_slice(bytes)
        .map_err(|error| Cause::Unreadable(format!("it is not JSON ({error})")))?;
    // A long number in a tool's schema is a bound, which must stay a number.
    if value["result"]["tools"].is_array() {
        return Ok(value);
    }
    Ok(webnav_json::with_long_numbers_as_strings(bytes).unwrap_or(value))
}

/// Applies the limits on shape before anything is allocated.
fn measure(json: &[u8]) -> Result<(), Cause> {
    let (mut depth, mut values) = (0usize, 0usize);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => {
                while bytes.find(|byte| matches!(byte, b'"' | b'\\')) == Some(&b'\\') {
                    bytes.next();
                }
            }
            b'[' | b'{' if depth == MAX_NESTING => {
                return Err(Cause::Limit(MAX_NESTING, "levels of nesting"));
            }
            b'[' | b'{' => (depth, values) = (depth + 1, values + 1),
            b']' | b'}' => depth = depth.saturating_sub(1),
            b',' => values += 1,
            _ => {}
        }
    }
    if values > MAX_REPLY_VALUES { Err(Cause::Limit(MAX_REPLY_VALUES, "JSON values")) } else { Ok(()) }
}

/// The headers of a request, whose values must not come back to us inside an error.
pub struct Secrets<'a>(pub [Option<&'a HeaderMap>; 3]);

impl Secrets<'_> {
    /// The server's words as one short line, without those values.
    pub fn quote(&self, text: &str) -> String {
        // No server accepts a header over 64 KiB, so a secret that starts in the quoted part ends
        // before this cut.
        let text = &text[..text.floor_char_boundary(64 << 10)];
        let mut hidden = vec![false; text.len()];
        for value in self.0.iter().flatten().flat_map(|headers| headers.values()) {
            let value = String::from_utf8_lossy(value.as_bytes());
            // Servers echo a credential without its scheme ("Bearer"), and escaped inside a URL.
            let credential = value.trim().split_once(' ').map_or(value.trim(), |(_, rest)| rest.trim());
            let escaped: String = url::form_urlencoded::byte_serialize(credential.as_bytes()).collect();
            for secret in [value.trim(), credential, &escaped] {
                text.match_indices(secret).for_each(|(at, found)| hidden[at..at + found.len()].fill(true));
            }
        }
        let shown = text.char_indices().filter_map(|(at, letter)| {
            if !hidden[at] {
                Some(if letter.is_control() { ' ' } else { letter })
            } else if at == 0 || !hidden[at - 1] {
                Some('…')
            } else {
                None
            }
        });
        shown.take(QUOTED_CHARS).collect()
    }
}
