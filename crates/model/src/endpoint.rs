//! Where a model lives, read from the operator's three settings.

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use url::{Host, Url};

use crate::Error;
use crate::wire::{Dialect, Provider};

pub(crate) struct Endpoint {
    pub provider: Provider,
    pub model: String,
    pub url: Url,
    pub key: Option<SecretString>,
    pub dialect: Dialect,
}

impl Endpoint {
    pub(crate) fn new(spec: &str, url: Option<&str>, key: Option<SecretString>) -> Result<Self, Error> {
        let (provider, model) = parse_spec(spec)?;
        let base = url.map(str::trim).filter(|url| !url.is_empty());
        let key = key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty());
        if key.is_none() && base.is_none() && provider != Provider::Ollama {
            let message =
                format!("{} needs a key, or the URL of a server that asks for none", provider.name());
            return Err(Error::Config(message));
        }
        let url = chat_url(provider, base.unwrap_or(provider.default_url()), model)?;
        let dialect = Dialect::new(&url);
        Ok(Self { provider, model: model.to_owned(), url, key: key.map(SecretString::from), dialect })
    }

    pub(crate) fn headers(&self) -> Result<HeaderMap, Error> {
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if self.provider == Provider::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        if let Some(key) = self.key.as_ref().map(ExposeSecret::expose_secret) {
            let (name, value) = match self.provider {
                Provider::OpenAi | Provider::Ollama => ("authorization", format!("Bearer {key}")),
                Provider::Anthropic => ("x-api-key", key.to_owned()),
                Provider::Gemini => ("x-goog-api-key", key.to_owned()),
            };
            let mut value = match HeaderValue::try_from(value) {
                Ok(value) if key.is_ascii() => value,
                _ => {
                    let cause = "the model key holds a line break or a character outside ASCII";
                    return Err(Error::Config(cause.into()));
                }
            };
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Ok(headers)
    }

    pub(crate) fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }
}

/// An error never quotes `spec`, because the operator may have pasted a key there by mistake.
fn parse_spec(spec: &str) -> Result<(Provider, &str), Error> {
    let (prefix, model) = spec.split_once([':', '\u{ff1a}']).unwrap_or((spec, ""));
    let provider = Provider::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(prefix.trim()));
    let provider = provider.ok_or_else(|| {
        Error::Config(
            "the model must be openai:NAME, anthropic:NAME, gemini:NAME or ollama:NAME; \
             any OpenAI-compatible server goes under openai:"
                .into(),
        )
    })?;
    let mut model = model.trim();
    if provider == Provider::Gemini {
        // Gemini lists its models with this prefix.
        model = model.strip_prefix("models/").unwrap_or(model);
    }
    if model.is_empty() {
        return Err(Error::Config(format!("the model has no name: write {}:NAME", provider.name())));
    }
    Ok((provider, model))
}

/// Takes an origin, a base with its version, or the whole address of the endpoint.
fn chat_url(provider: Provider, base: &str, model: &str) -> Result<Url, Error> {
    if !["http://", "https://"].iter().any(|scheme| base.to_ascii_lowercase().starts_with(scheme)) {
        return Err(Error::Config("the model URL must start with http:// or https://".into()));
    }
    let mut url =
        Url::parse(base).map_err(|cause| Error::Config(format!("the model URL is wrong: {cause}")))?;
    let given = url.path().trim_end_matches('/');
    let without = |suffixes: &[&str]| {
        suffixes.iter().fold(given, |path, suffix| path.strip_suffix(suffix).unwrap_or(path))
    };
    let path = match provider {
        Provider::OpenAi if given.is_empty() => "/v1/chat/completions".to_owned(),
        Provider::OpenAi => format!("{}/chat/completions", without(&["/chat/completions"])),
        Provider::Anthropic => format!("{}/v1/messages", without(&["/messages", "/v1"])),
        Provider::Ollama => format!("{}/api/chat", without(&["/chat", "/api", "/v1"])),
        Provider::Gemini => {
            let base = given.rsplit_once("/models").map_or(given, |(base, _)| base);
            format!("{}/models/{model}:streamGenerateContent", if base.is_empty() { "/v1beta" } else { base })
        }
    };
    url.set_path(&path);
    if provider == Provider::Gemini && !url.query_pairs().any(|(name, _)| name == "alt") {
        url.query_pairs_mut().append_pair("alt", "sse");
    }
    Ok(url)
}
