//! muretai's KeyState: a record, signed by a DID's own key, that names the key it signs messages with.

use serde_json::{Map, Value};

use crate::{Did, canonical_json};

const TYPE: &str = "muretai/keystate/1";
const MAX_EPOCH: u64 = i32::MAX as u64;
/// One that is missing is signed as `null`.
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
    /// A later record has a higher one.
    pub epoch: u32,
    /// The DID's own where the record names no other, or has revoked the one that it names.
    pub key: Did,
}

impl Delegation {
    /// None unless `owner` signed the record and it holds at that time.
    pub(crate) fn read(record: &Value, owner: &Did, at: i64) -> Option<Self> {
        let members = record.as_object()?;
        let epoch = record["epoch"].as_u64().filter(|epoch| *epoch <= MAX_EPOCH)?.try_into().ok()?;
        let bound = |name: &str, otherwise| match &record[name] {
            Value::Null => Some(otherwise),
            time => time.as_f64(),
        };
        let window = bound("notBefore", 0.0)?..=bound("notAfter", f64::INFINITY)?;
        let names =
            SIGNED.into_iter().chain(members.contains_key(SIGNED_IF_PRESENT).then_some(SIGNED_IF_PRESENT));
        let signed: Map<_, _> = names.map(|name| (name.to_owned(), record[name].clone())).collect();
        let holds = record["typ"] == TYPE
            && record["rootDid"] == owner.to_string()
            && record["rootKey"] == owner.hex()
            && window.contains(&(at as f64))
            && owner.verifies(canonical_json(&signed.into()).ok()?.as_bytes(), record["sig"].as_str()?);
        let is_revoked =
            record["revokedOps"].as_array().is_some_and(|revoked| revoked.contains(&record["opDid"]));
        let key = record["opDid"].as_str().filter(|_| !is_revoked).and_then(Did::parse_exact);
        holds.then(|| Self { epoch, key: key.unwrap_or(*owner) })
    }

    /// Whether this one replaces `other`. Of two that differ in one epoch, the one seen first stands.
    pub fn outranks(&self, other: &Self) -> bool {
        self.epoch >= other.epoch && self.key != other.key
    }
}
