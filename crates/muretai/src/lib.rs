//! muretai identities, signatures and envelopes, after its Agent Entry v1 specification.
//!
//! Nothing here does I/O: the time, in Unix seconds, and randomness are arguments. A site publishes
//! a [`card`] and a [`signed_card`], hands out an [`envelope`] and checks each [`Knock`] at its
//! door. A visitor reads a [`Handoff`], verifies the [`Site`]'s card and makes a [`Visit`].
//!
//! ```
//! use webnav_muretai::{Identity, Knock, Site, Visit, card, signed_card};
//!
//! let (shop, visitor, now) = (Identity::from_seed([1; 32]), Identity::from_seed([2; 32]), 1_800_000_000);
//! let door = "https://shop.example/agent";
//! let plain = card(shop.did(), "Shop", "Tea by post", door);
//! let signed = signed_card(&shop, plain.clone(), now)?;
//!
//! let site: Site = "shop.example".parse()?;
//! let verified = site.verify_card(plain.to_string().as_bytes(), signed.to_string().as_bytes(), now)?;
//! let visit = Visit::new(&visitor, &verified.did, None, "Any oolong?", now, [3; 16])?;
//!
//! let knock = Knock::check(visit.body().to_string().as_bytes(), shop.did(), door, now).unwrap();
//! let answer = knock.answer(&shop, "Three kinds.", now, [4; 16]);
//!
//! assert_eq!(visit.verify_reply(answer.body.to_string().as_bytes(), now)?.text, "Three kinds.");
//! # Ok::<(), webnav_muretai::Error>(())
//! ```
//!
//! muretai has not published the signed bytes of a contact grant or of a card's affiliation, so
//! neither is ever verified here.

mod canonical;
mod card;
mod delegation;
mod door;
mod error;
mod handoff;
mod identity;
mod members;
mod message;
mod site;
mod visit;

pub use canonical::canonical_json;
pub use card::{card, signed_card};
pub use delegation::Delegation;
pub use door::{Answer, Knock, Refusal};
pub use error::Error;
pub use handoff::{Connect, Handoff, Warning, check_grant, envelope};
pub use identity::{Did, Identity};
pub use message::SignedMessage;
pub use site::{Site, VerifiedCard};
pub use visit::Visit;

pub const CARD_PATH: &str = "/.well-known/agent-card.json";
/// Serves the same bytes as [`CARD_PATH`].
pub const CARD_ALIAS_PATH: &str = "/.well-known/agent.json";
pub const SIGNED_CARD_PATH: &str = "/.well-known/agent-card.sig.json";

pub const MAX_BODY_BYTES: usize = 1 << 20;
pub const MAX_TEXT_BYTES: usize = 65_536;
/// Our own limit on `messageId` and `contextId`, which a site stores as keys.
pub const MAX_ID_BYTES: usize = 256;

/// How far a message's timestamp may be from the clock, either way.
pub const CLOCK_WINDOW_SECONDS: u64 = 300;
/// A `messageId` must be remembered through this many seconds, the last one included.
pub const REPLAY_WINDOW_SECONDS: u64 = 2 * CLOCK_WINDOW_SECONDS;
/// How often to sign the card. Signing it for each request is forbidden.
pub const CARD_RESIGN_SECONDS: u64 = 3600;
pub const CARD_MAX_AGE_SECONDS: u64 = 6 * 3600;
