//! A site's stored facts, and the checks that every change to them must pass.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use http::{HeaderMap, HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use webnav_cards::link;
use webnav_cards::strings::{Lang, Strings};
use webnav_connectors::Discovery;
use webnav_muretai::Identity;
use webnav_outbound::origin::{host, origin};

use super::queries::SiteRow;
use super::settings::{DEFAULT_LOGIN_URL, Settings};
use crate::base::{Config, Keys, random_bytes};

pub const IDEMPOTENCY_HEADER: &str = "idempotency-key";
/// Carries the verified DID of an agent on the signed channel.
pub const AGENT_HEADER: &str = "x-webnav-agent-did";
const MAX_SETTINGS_BYTES: usize = 256 * 1024;
/// Headers that the transport or the gate sets.
const RESERVED_HEADERS: [&str; 8] = [
    "accept",
    "connection",
    "content-length",
    "content-type",
    "host",
    "transfer-encoding",
    AGENT_HEADER,
    IDEMPOTENCY_HEADER,
];

/// One version of a site. A change makes the next.
#[derive(Clone)]
pub struct Site {
    pub id: String,
    pub version: i64,
    /// Never empty once stored. The first is the shop's own address.
    pub origins: Vec<String>,
    pub settings: Settings,
    pub secrets: Secrets,
    pub discovery: Option<Discovery>,
}

/// Stored encrypted, and without `Debug` so that it reaches no log.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Secrets {
    /// Sent with every request to the MCP endpoint, by lower-case name.
    pub auth_headers: BTreeMap<String, String>,
    /// The seed of the site's Ed25519 key.
    pub identity: [u8; 32],
    /// Signs the webhook.
    pub webhook: [u8; 32],
}

impl Site {
    pub(super) fn new() -> Self {
        Self {
            id: format!("{:016x}", u64::from_be_bytes(random_bytes())),
            version: 0,
            origins: Vec::new(),
            settings: Settings::default(),
            secrets: Secrets {
                auth_headers: BTreeMap::new(),
                identity: random_bytes(),
                webhook: random_bytes(),
            },
            discovery: None,
        }
    }

    pub(super) fn read(row: SiteRow, keys: &Keys) -> Result<Self> {
        Ok(Self {
            settings: serde_json::from_str(&row.settings)?,
            secrets: serde_json::from_slice(&keys.decrypt(&row.secrets)?)?,
            discovery: (!row.discovery.is_empty())
                .then(|| serde_json::from_str(&row.discovery))
                .transpose()?,
            id: row.id,
            version: row.version,
            origins: row.origins,
        })
    }

    pub(super) fn to_row(&self, keys: &Keys) -> Result<SiteRow> {
        let settings = serde_json::to_string(&self.settings)?;
        ensure!(
            settings.len() <= MAX_SETTINGS_BYTES,
            "a site's settings may take {MAX_SETTINGS_BYTES} bytes at most"
        );
        Ok(SiteRow {
            id: self.id.clone(),
            version: self.version,
            origins: self.origins.clone(),
            settings,
            secrets: keys.encrypt(&serde_json::to_vec(&self.secrets)?),
            discovery: self.discovery.as_ref().map(serde_json::to_string).transpose()?.unwrap_or_default(),
        })
    }

    pub fn name(&self) -> &str {
        match self.settings.name.as_str() {
            "" => host(&self.origins[0]),
            name => name,
        }
    }

    pub fn script_tag(&self, config: &Config) -> String {
        format!(r#"<script src="{}/widget.js?site={}" defer></script>"#, config.public_url(), self.origins[0])
    }

    pub fn strings(&self, lang: Lang) -> Strings<'_> {
        Strings::new(lang, &self.settings.strings)
    }

    /// The key that the site signs with on the muretai channel.
    pub fn identity(&self) -> Identity {
        Identity::from_seed(self.secrets.identity)
    }

    pub fn auth_headers(&self) -> Result<HeaderMap> {
        let header = |(name, value): (&String, &String)| {
            let mut value = HeaderValue::try_from(value)
                .with_context(|| format!("the value of {name} holds a character that a header cannot"))?;
            value.set_sensitive(true);
            Ok((header_name(name)?, value))
        };
        self.secrets.auth_headers.iter().map(header).collect()
    }

    /// Spells each member in its one right way, or says what is wrong with it.
    pub fn validate(&mut self) -> Result<()> {
        let mut origins = Vec::new();
        for typed in &self.origins {
            let origin = origin(typed)?;
            if !origins.contains(&origin) {
                origins.push(origin);
            }
        }
        ensure!(!origins.is_empty(), "a site needs at least one address");
        self.origins = origins;
        ensure!(
            (1..=3650).contains(&self.settings.retention_days),
            "conversations can be kept for 1 to 3650 days"
        );
        self.validate_actions()?;
        self.settings.agents.validate()?;
        self.settings.validate_contact()?;
        self.validate_appearance()
    }

    fn validate_actions(&mut self) -> Result<()> {
        let auth_headers = self.auth_headers()?;
        let actions = &mut self.settings.actions;
        ensure!(!actions.enabled || !actions.endpoint.is_empty(), "actions need an MCP endpoint");
        actions.token_header = actions.token_header.trim().to_owned();
        ensure!(
            !auth_headers.contains_key(header_name(&actions.token_header)?),
            "{} is both an auth header and the user-token header, so a shopper could replace its value: rename one",
            actions.token_header
        );
        Ok(())
    }

    fn validate_appearance(&mut self) -> Result<()> {
        let settings = &mut self.settings;
        settings.accent = colour(&settings.accent)?;
        settings.currency = settings.currency.trim().to_uppercase();
        let is_code =
            settings.currency.len() == 3 && settings.currency.chars().all(|c| c.is_ascii_uppercase());
        ensure!(
            settings.currency.is_empty() || is_code,
            "the currency must be a three-letter code, such as USD"
        );
        if settings.login_url.is_empty() {
            DEFAULT_LOGIN_URL.clone_into(&mut settings.login_url);
        }
        let Settings { logo, contact_url, login_url, .. } = settings;
        for (what, url) in [("logo", logo), ("contact link", contact_url), ("sign-in page", login_url)] {
            if !url.is_empty() {
                *url = link::checked(url)
                    .with_context(|| format!("the {what} must be a full address or a /path"))?;
            }
        }
        for (lang, strings) in &settings.strings {
            let tags = Lang::ALL.map(Lang::tag);
            ensure!(
                lang == "*" || tags.contains(&lang.as_str()),
                "{lang:?} is not * or one of {}",
                tags.join(", ")
            );
            if let Some(unknown) = strings.keys().find(|key| !Strings::keys().any(|known| known == *key)) {
                bail!("there is no string named {unknown:?}");
            }
        }
        Ok(())
    }
}

fn header_name(name: &str) -> Result<HeaderName> {
    let header = HeaderName::try_from(name).with_context(|| format!("{name:?} is not a header name"))?;
    let is_reserved = RESERVED_HEADERS.contains(&header.as_str()) || header.as_str().starts_with("mcp-");
    ensure!(!is_reserved, "Webnav sets the {name} header itself");
    Ok(header)
}

fn colour(typed: &str) -> Result<String> {
    let digits = typed.trim().trim_start_matches('#').to_lowercase();
    ensure!(
        matches!(digits.len(), 3 | 6) && digits.chars().all(|digit| digit.is_ascii_hexdigit()),
        "the accent must be a colour such as #3451d1, not {typed:?}"
    );
    let repeats = 6 / digits.len();
    Ok("#".chars().chain(digits.chars().flat_map(|digit| std::iter::repeat_n(digit, repeats))).collect())
}
