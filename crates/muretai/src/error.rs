//! Why something was not trusted.

use crate::Did;

/// Only [`Error::Refused`] and [`Error::CardForElsewhere`] quote the other side, cleaned of control characters.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("that is not an Ed25519 DID: it should be did:key:z6Mk and 44 more letters and digits")]
    NotADid,
    #[error("that is not an http or https address")]
    NotAnAddress,
    #[error("the number {0} is written differently by different languages, so it cannot be signed")]
    UnportableNumber(String),
    /// What is malformed, and how.
    #[error("{0} {1}")]
    Malformed(&'static str, &'static str),
    #[error("the signature on {0} does not verify")]
    BadSignature(&'static str),
    #[error("{what} is dated {seconds} seconds from this clock, and the limit is {limit}")]
    Stale { what: &'static str, seconds: u64, limit: u64 },
    #[error("the card that the site serves is not the card that was signed")]
    CardNotSigned,
    #[error("the card was signed for {0}, not for this address")]
    CardForElsewhere(String),
    #[error("the handoff names {named}, but the site's card confirms {confirmed}")]
    UnconfirmedDid { named: Did, confirmed: Did },
    #[error("the contact grant is for {grant}, not for {to}")]
    GrantForAnother { grant: Did, to: Did },
    #[error("the contact grant has expired")]
    GrantExpired,
    #[error("the message is longer than {} bytes", crate::MAX_TEXT_BYTES)]
    TextTooLong,
    /// The door's JSON-RPC error, which is not signed.
    #[error("the door refused the message with code {code}: {message}")]
    Refused { code: i64, message: String },
}

pub(crate) fn check_age(what: &'static str, signed_at: i64, now: i64, limit: u64) -> Result<(), Error> {
    let seconds = signed_at.abs_diff(now);
    if seconds > limit { Err(Error::Stale { what, seconds, limit }) } else { Ok(()) }
}
