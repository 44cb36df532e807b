//! The envelope that a WebMCP tool returns to move a visitor to the signed channel.

use std::fmt;

use serde_json::{Value, json};
use url::Url;

use crate::{Did, Error, Site, VerifiedCard};

/// The result of `contact_on_muretai`. `connect` is the card's URL, or the owner's contact grant,
/// which passes through untouched.
///
/// `_meta.handoff` can name only a card, so when `connect` is a grant it names `card_url`. If there is no
/// `card_url` either, its list is empty and readers must use the `muretai` member.
pub fn envelope(
    did: &Did,
    connect: Value,
    card_url: Option<&str>,
    text: &str,
    suggested_message: Option<&str>,
) -> Value {
    let next = connect.as_str().or(card_url).map(|card| json!({ "kind": "a2a", "card": card }));
    let mut muretai = json!({ "v": 1, "action": "dm", "to": did, "connect": connect });
    if let Some(message) = suggested_message.filter(|message| !message.trim().is_empty()) {
        muretai["suggested_message"] = message.into();
    }
    json!({
        "text": text,
        "content": [{ "type": "text", "text": text }],
        "muretai": muretai,
        "_meta": { "handoff": { "v": 1, "next": next.as_slice() } },
    })
}

/// Refuses a contact grant that is malformed, expired or for a DID other than `to`. Passing does
/// not make it verified: nobody outside muretai can check its signature.
pub fn check_grant(grant: &Value, to: &Did, now: i64) -> Result<(), Error> {
    let wrong = |how| Error::Malformed("the contact grant", how);
    if grant["typ"] != "contact-grant" {
        return Err(wrong("is not a JSON object with the typ contact-grant"));
    }
    let did = grant["did"].as_str().and_then(Did::parse_exact).ok_or(wrong("names no Ed25519 DID"))?;
    if did != *to {
        return Err(Error::GrantForAnother { grant: did, to: *to });
    }
    if grant["exp"].as_f64().ok_or(wrong("has no exp in Unix seconds"))? <= now as f64 {
        return Err(Error::GrantExpired);
    }
    if !grant["uses"].is_number() {
        return Err(wrong("has no number of uses"));
    }
    if grant["sig"].as_str().is_none_or(str::is_empty) {
        return Err(wrong("has no signature"));
    }
    Ok(())
}

/// An envelope as a visitor reads it. Do not trust it until [`Handoff::check`] has passed.
#[derive(Clone, Debug, PartialEq)]
pub struct Handoff {
    pub to: Did,
    pub connect: Connect,
    pub suggested_message: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Connect {
    Card(Site),
    Grant(Value),
}

/// Something to tell the visitor before going on.
#[derive(Clone, Debug, PartialEq)]
pub enum Warning {
    Redirect { site: Did, to: Did },
    UnverifiedGrant,
    UnverifiedAffiliation,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unverified = "is not verified, because muretai has not published how it is signed";
        match self {
            Self::Redirect { site, to } => write!(f, "this site is {site}, but it redirects you to {to}"),
            Self::UnverifiedGrant => write!(f, "the contact grant {unverified}"),
            Self::UnverifiedAffiliation => write!(f, "the card's affiliation {unverified}"),
        }
    }
}

impl Handoff {
    /// Reads a tool's result, or the JSON string of one, which is what `executeTool` returns.
    pub fn read(result: &Value) -> Result<Self, Error> {
        let unquoted = result.as_str().and_then(|json| serde_json::from_str::<Value>(json).ok());
        let envelope = &unquoted.as_ref().unwrap_or(result)["muretai"];
        let wrong = |how| Error::Malformed("the envelope", how);
        if !envelope.is_object() {
            return Err(wrong("has no muretai member"));
        }
        if envelope["v"] != 1 || envelope["action"] != "dm" {
            return Err(wrong("is not of version 1 with the action dm"));
        }
        let to = envelope["to"].as_str().and_then(Did::parse_exact).ok_or(wrong("names no Ed25519 DID"))?;
        let connect = match &envelope["connect"] {
            Value::String(url) => Url::parse(url).ok().as_ref().and_then(Site::at).map(Connect::Card),
            grant => grant.is_object().then(|| Connect::Grant(grant.clone())),
        };
        Ok(Self {
            to,
            connect: connect.ok_or(wrong("connects to neither a card's URL nor a contact grant"))?,
            suggested_message: envelope["suggested_message"].as_str().map(str::to_owned),
        })
    }

    /// Returns the site whose card must confirm `to`, for an envelope found on `site`. A page can put
    /// anything in an envelope, so this is normally `site` itself. Only a site whose address contains its
    /// DID may send the visitor to another site's card.
    pub fn confirming_site(&self, site: &Site) -> Site {
        match (site.addressed_did(), &self.connect) {
            (Some(_), Connect::Card(destination)) => destination.clone(),
            (Some(did), Connect::Grant(_)) if did != self.to => Site::addressed_by(&self.to),
            _ => site.clone(),
        }
    }

    /// Decides whether to go on. `card` is that of [`Self::confirming_site`], or for an ordinary
    /// site that of its [`Site::root`].
    pub fn check(&self, site: &Site, card: &VerifiedCard, now: i64) -> Result<Vec<Warning>, Error> {
        if !card.served_at.contains(&self.confirming_site(site)) {
            return Err(Error::CardForElsewhere(card.served_at.to_string()));
        }
        if card.did != self.to {
            return Err(Error::UnconfirmedDid { named: self.to, confirmed: card.did });
        }
        let redirect = site.addressed_did().filter(|site| *site != self.to);
        let mut warnings = Vec::from_iter(redirect.map(|site| Warning::Redirect { site, to: self.to }));
        if let Connect::Grant(grant) = &self.connect {
            check_grant(grant, &self.to, now)?;
            warnings.push(Warning::UnverifiedGrant);
        }
        if card.claims_affiliation {
            warnings.push(Warning::UnverifiedAffiliation);
        }
        Ok(warnings)
    }
}
