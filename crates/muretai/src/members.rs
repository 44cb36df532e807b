//! A JSON object whose members are read only when asked for.
//!
//! The specification gives a lone surrogate in a message its own error code. Parsing the whole body at
//! once would report it too early, as a body that is not JSON. Reading on demand also avoids building a
//! tree from up to a megabyte that a stranger sent.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Default, Deserialize)]
pub(crate) struct Members<'a>(#[serde(borrow)] HashMap<String, &'a RawValue>);

pub(crate) struct WrongType;

impl<'a> Members<'a> {
    pub(crate) fn parse(json: &'a [u8]) -> Option<Self> {
        serde_json::from_slice(json).ok()
    }

    /// `null` reads as absent.
    pub(crate) fn optional<T: Deserialize<'a>>(&self, key: &str) -> Result<Option<T>, WrongType> {
        self.0.get(key).map_or(Ok(None), |raw| serde_json::from_str(raw.get()).map_err(|_| WrongType))
    }

    /// `None` when absent or of another type.
    pub(crate) fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        self.optional(key).ok().flatten()
    }

    pub(crate) fn has(&self, key: &str, expected: &str) -> bool {
        self.get::<String>(key).is_some_and(|text| text == expected)
    }
}
