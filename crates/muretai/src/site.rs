//! A site's address, and the check that the card found there belongs to it.

use std::fmt;
use std::str::FromStr;

use serde_json::Value;
use url::Url;

use crate::card::signed_members;
use crate::error::check_age;
use crate::{
    CARD_ALIAS_PATH, CARD_MAX_AGE_SECONDS, CARD_PATH, Did, Error, MAX_BODY_BYTES, SIGNED_CARD_PATH,
    canonical_json,
};

/// This origin serves sites at `/<key>`, so the address itself names the DID.
const DID_ADDRESSED_ORIGIN: &str = "https://muretai.net";

/// An origin and the path, often empty, under which its card is served.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    origin: String,
    mount: String,
}

/// What a site's own signature says about it. Its name and description are left out, since anyone
/// can claim any.
#[derive(Clone, Debug, PartialEq)]
pub struct VerifiedCard {
    pub did: Did,
    /// Where to send messages: on the site's origin, at or under its path.
    pub door_url: Url,
    /// Whether it says that it answers strangers.
    pub open_door: bool,
    /// Whether it claims to belong to an organisation, which cannot be verified.
    pub claims_affiliation: bool,
    pub(crate) served_at: Site,
}

impl FromStr for Site {
    type Err = Error;

    fn from_str(address: &str) -> Result<Self, Error> {
        Self::parse(address)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.origin, self.mount)
    }
}

impl Site {
    /// Takes a site's address, `https://` being optional, or its card's.
    pub fn parse(address: &str) -> Result<Self, Error> {
        let address = address.trim();
        let scheme = if address.contains("://") { "" } else { "https://" };
        Url::parse(&format!("{scheme}{address}")).ok().as_ref().and_then(Self::at).ok_or(Error::NotAnAddress)
    }

    pub(crate) fn at(url: &Url) -> Option<Self> {
        let path = url.path().trim_end_matches('/');
        let mount =
            [CARD_PATH, CARD_ALIAS_PATH, SIGNED_CARD_PATH].iter().find_map(|card| path.strip_suffix(card));
        // A person would mistake `https://shop.example@elsewhere.example` for the shop.
        let has_credentials = !url.username().is_empty() || url.password().is_some();
        if has_credentials || !matches!(url.scheme(), "http" | "https") {
            return None;
        }
        Some(Self { origin: url.origin().ascii_serialization(), mount: mount.unwrap_or(path).to_owned() })
    }

    /// The site at the root of this one's origin, to try when the address was that of a page.
    pub fn root(&self) -> Self {
        Self { origin: self.origin.clone(), mount: String::new() }
    }

    pub fn card_url(&self) -> String {
        format!("{self}{CARD_PATH}")
    }

    pub fn signed_card_url(&self) -> String {
        format!("{self}{SIGNED_CARD_PATH}")
    }

    /// The DID in a `muretai.net/<key>` address.
    pub fn addressed_did(&self) -> Option<Did> {
        if self.origin != DID_ADDRESSED_ORIGIN {
            return None;
        }
        let key = self.mount.split('/').nth(1)?;
        Did::parse_exact(&format!("did:key:{key}"))
    }

    pub(crate) fn addressed_by(did: &Did) -> Self {
        Self { origin: DID_ADDRESSED_ORIGIN.to_owned(), mount: did.to_string().replace("did:key:", "/") }
    }

    /// Checks the bodies of [`Self::card_url`] and [`Self::signed_card_url`], fetched without redirects.
    pub fn verify_card(&self, card: &[u8], signed_card: &[u8], now: i64) -> Result<VerifiedCard, Error> {
        let (card, signed) = (object("the card", card)?, object("the signed card", signed_card)?);
        let wrong = |how| Error::Malformed("the signed card", how);
        if signed["v"] != 1 || signed["typ"] != "agentcard" {
            return Err(wrong("is not of version 1 and type agentcard"));
        }
        let did =
            signed["card"]["did"].as_str().and_then(Did::parse_exact).ok_or(wrong("names no Ed25519 DID"))?;
        let ts = signed["ts"].as_i64().ok_or(wrong("has no integer ts"))?;
        let signed_text = canonical_json(&signed_members(signed["card"].clone(), ts))?;
        if !signed["sig"].as_str().is_some_and(|sig| did.verifies(signed_text.as_bytes(), sig)) {
            return Err(Error::BadSignature("the card"));
        }
        if signed["card"] != card {
            return Err(Error::CardNotSigned);
        }
        check_age("the signed card", ts, now, CARD_MAX_AGE_SECONDS)?;

        // A copied card passes every check so far. Only its signed address tells it from the original.
        let door_url = card["url"].as_str().and_then(|url| Url::parse(url).ok());
        let door = door_url.and_then(|url| Some((Self::at(&url)?, url)));
        let (door, door_url) = door.ok_or(wrong("names no http or https address"))?;
        if !self.contains(&door) {
            return Err(Error::CardForElsewhere(door.to_string()));
        }
        let open_door = card["agentEntry"]["open_door"].as_bool().or(card["muretai"]["open_door"].as_bool());
        Ok(VerifiedCard {
            did,
            door_url,
            open_door: open_door == Some(true),
            claims_affiliation: !card["org"].is_null(),
            served_at: self.clone(),
        })
    }

    pub(crate) fn contains(&self, other: &Self) -> bool {
        let below = other.mount.strip_prefix(&self.mount);
        self.origin == other.origin && below.is_some_and(|below| below.is_empty() || below.starts_with('/'))
    }
}

fn object(what: &'static str, body: &[u8]) -> Result<Value, Error> {
    if body.len() > MAX_BODY_BYTES {
        return Err(Error::Malformed(what, "is over 1 MiB"));
    }
    serde_json::from_slice(body)
        .ok()
        .filter(Value::is_object)
        .ok_or(Error::Malformed(what, "is not a JSON object"))
}
