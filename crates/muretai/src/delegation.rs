//! muretai's KeyState: a record, signed by a DID's own key, that names the key it signs messages with.

use serde_json::{Map, Value};

use crate::{Did, canonical_json};

const TYPE: &str = "muretai/keystate/1";
const MAX_EPOCH: u64 = i32::MAX as u64;
/// The members that the signature covers. A missing member is signed as `null`.
const SIGNED: [&str; 14] = [
    "typ",
    "rootDid",
    "epoch",
    "rootKey",
    "rootNextHash",
    "opDid",
    "opNextHash",
    "encPub",
    "encNextHash",
    "guardiansHash",
    "revokedOps",
    "notBefore",
    "notAfter",
    "ts",
];
const SIGNED_IF_PRESENT: &str = "encPubPqHash";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Delegation {
    /// A later record has a higher epoch.
    pub epoch: u32,
    /// The key that signs messages. It is the DID's own key if the record names none, or names a revoked one.
    pub key: Did,
}

impl Delegation {
    /// Returns `None` unless `owner` signed the record and it is valid at the time `at`.
    pub(crate) fn read(record: &Value, owner: &Did, at: i64) -> Option<Self> {
        let members = record.as_object()?;
        let epoch = record["epoch"].as_u64().filter(|epoch| *epoch <= MAX_EPOCH)?.try_into().ok()?;
        let bound = |name: &str, otherwise| match &record[name] {
            Value::Null => Some(otherwise),
            time => time.as_f64(),
        };
        let window = bound("notBefore", 0.0)?..=bound("notAfter", f64::INFINITY)?;
        let mut signed: Map<_, _> =
            SIGNED.into_iter().map(|name| (name.to_owned(), record[name].clone())).collect();
        if let Some(value) = members.get(SIGNED_IF_PRESENT) {
            signed.insert(SIGNED_IF_PRESENT.to_owned(), value.clone());
        }
        let is_valid = record["typ"] == TYPE
            && record["rootDid"] == owner.to_string()
            && record["rootKey"] == owner.hex()
            && window.contains(&(at as f64))
            && owner.verifies(canonical_json(&signed.into()).ok()?.as_bytes(), record["sig"].as_str()?);
        if !is_valid {
            return None;
        }
        let is_revoked =
            record["revokedOps"].as_array().is_some_and(|revoked| revoked.contains(&record["opDid"]));
        let delegated = if is_revoked { None } else { record["opDid"].as_str().and_then(Did::parse_exact) };
        Some(Self { epoch, key: delegated.unwrap_or(*owner) })
    }

    /// Whether this known record rules out the key in `other`. If both have the same epoch, the known
    /// one wins.
    pub fn outranks(&self, other: &Self) -> bool {
        self.epoch >= other.epoch && self.key != other.key
    }
}
