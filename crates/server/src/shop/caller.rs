//! Who a call is made for, and the secrets that must not come back in its answer.

use http::{HeaderMap, HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use webnav_cards::strings::Lang;
use webnav_cards::{redact, words};
use webnav_connectors::Error;
use webnav_outbound::origin;

use super::call_log::Asker;
use super::confirmation::Binding;
use crate::base::Keys;
use crate::site::{AGENT_HEADER, IDEMPOTENCY_HEADER, Site};

/// The last words of headers whose short values are no credentials, as in `X-Api-Version`.
const NAMING_HEADERS: [&str; 8] =
    ["channel", "currency", "language", "locale", "region", "shop", "store", "version"];
const MAX_NAME_BYTES: usize = 16;

/// Who a call is made for.
#[derive(Clone)]
pub struct Caller {
    pub asker: Asker,
    /// Empty outside a conversation.
    pub conversation_id: String,
    pub lang: Lang,
    /// Checked on arrival to be a valid header value.
    pub token: Option<SecretString>,
    /// The page's name for the shopper. It is not verified and grants nothing.
    pub user: String,
    /// The random id that the widget keeps for its browser. It is empty where the client sent none.
    pub browser: String,
    /// The verified DID of an agent on the signed channel.
    pub agent: Option<String>,
}

impl Caller {
    pub fn server() -> Self {
        let (conversation_id, user, browser) = Default::default();
        Self {
            asker: Asker::Server,
            conversation_id,
            lang: Lang::negotiate(""),
            token: None,
            user,
            browser,
            agent: None,
        }
    }

    pub fn binding(&self, keys: &Keys) -> Binding {
        let hash =
            |purpose, text: Option<&str>| text.map(|text| keys.hash(purpose, &[text])).unwrap_or_default();
        Binding {
            credential: hash("token", self.token.as_ref().map(ExposeSecret::expose_secret))
                + &hash("agent", self.agent.as_deref()),
            shopper: hash("user", Some(self.user.as_str()).filter(|user| !user.is_empty())),
        }
    }

    pub(super) fn headers(&self, site: &Site, idempotency_key: Option<&str>) -> HeaderMap {
        let headers = [
            (
                site.settings.actions.token_header.as_str(),
                self.token.as_ref().map(ExposeSecret::expose_secret),
            ),
            (AGENT_HEADER, self.agent.as_deref()),
            (IDEMPOTENCY_HEADER, idempotency_key),
        ];
        let header = |(name, value): (&str, Option<&str>)| {
            let mut value = HeaderValue::from_str(value?).ok()?;
            value.set_sensitive(true);
            Some((HeaderName::try_from(name).ok()?, value))
        };
        headers.into_iter().filter_map(header).collect()
    }
}

/// The values that go to the shop in headers or in its address. One that only names the shop or a version is
/// left out, since hiding it would break links and garble ordinary words.
pub(super) fn secrets_of<'a>(site: &'a Site, token: Option<&'a SecretString>) -> Vec<&'a str> {
    let only_names = |header: &str, value: &str| {
        let is_naming = words(header).last().is_some_and(|last| NAMING_HEADERS.contains(&last.as_str()));
        is_naming && value.len() < MAX_NAME_BYTES || site.origins.iter().any(|origin| origin.contains(value))
    };
    let headers = site.secrets.auth_headers.iter().filter(|(header, value)| !only_names(header, value));
    let values = headers.map(|(_, value)| value.as_str());
    values
        .chain(origin::keys_in(&site.settings.actions.endpoint))
        .chain(token.map(ExposeSecret::expose_secret))
        .collect()
}

pub fn redacted(text: String, secrets: &[&str]) -> String {
    let mut value = Value::String(text);
    redact(&mut value, secrets);
    value.as_str().unwrap_or_default().to_owned()
}

pub(super) fn redacted_error(error: Error, secrets: &[&str]) -> Error {
    Error { cause: redacted(error.cause, secrets), fix: error.fix.map(|fix| redacted(fix, secrets)), ..error }
}
