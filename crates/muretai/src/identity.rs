//! Ed25519 keys, and the `did:key` identifiers that spell them out.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};

use crate::Error;

const PREFIX: &str = "did:key:z";
const ED25519_MULTICODEC: [u8; 2] = [0xed, 0x01];
/// Every Ed25519 DID has this length. Checking it first bounds base58's quadratic decoding.
const DID_CHARS: usize = 56;

/// An Ed25519 public key, written `did:key:z6Mk…`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Did([u8; 32]);

impl Did {
    /// Ignores the spaces that come with a pasted DID.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_exact(text.trim()).ok_or(Error::NotADid)
    }

    /// Accepts only the exact spelling, as a DID in a message or a card must have.
    pub(crate) fn parse_exact(text: &str) -> Option<Self> {
        if text.len() != DID_CHARS {
            return None;
        }
        let encoded = text.strip_prefix(PREFIX)?;
        let bytes = bs58::decode(encoded).into_vec().ok()?;
        bytes.strip_prefix(&ED25519_MULTICODEC)?.try_into().ok().map(Self)
    }

    pub(crate) fn hex(&self) -> String {
        self.0.iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// The check is strict: weak keys, malleable signatures and non-canonical base64 all fail.
    #[must_use]
    pub fn verifies(&self, bytes: &[u8], signature: &str) -> bool {
        let signature = STANDARD.decode(signature).ok().and_then(|raw| Signature::from_slice(&raw).ok());
        signature.is_some_and(|signature| {
            VerifyingKey::from_bytes(&self.0).and_then(|key| key.verify_strict(bytes, &signature)).is_ok()
        })
    }
}

impl fmt::Display for Did {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}{}", bs58::encode([&ED25519_MULTICODEC[..], &self.0].concat()).into_string())
    }
}

impl fmt::Debug for Did {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Did {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text)
    }
}

impl TryFrom<String> for Did {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        Self::parse(&text)
    }
}

impl From<Did> for String {
    fn from(did: Did) -> Self {
        did.to_string()
    }
}

/// A private key, wiped when dropped.
#[derive(Clone)]
pub struct Identity {
    key: SigningKey,
    did: Did,
}

impl Identity {
    /// The seed is the secret: take it from the system's random source.
    pub fn from_seed(seed: [u8; 32]) -> Self {
        let key = SigningKey::from_bytes(&seed);
        Self { did: Did(key.verifying_key().to_bytes()), key }
    }

    pub fn did(&self) -> &Did {
        &self.did
    }

    /// The signature in padded standard base64.
    pub fn sign(&self, bytes: &[u8]) -> String {
        STANDARD.encode(self.key.sign(bytes).to_bytes())
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Identity").field(&self.did).finish()
    }
}
