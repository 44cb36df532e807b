//! Where a model lives, read from the operator's three settings.

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use url::{Host, Url};

use crate::Error;
use crate::wire::Wire;

/// Each provider's prefix in a model's name, its wire, and its own address.
const PROVIDERS: [(&str, Wire, &str); 4] = [
    ("openai", Wire::Chat, "https://api.openai.com"),
    ("anthropic", Wire::Anthropic, "https://api.anthropic.com"),
    ("gemini", Wire::Gemini, "https://generativelanguage.googleapis.com"),
    ("ollama", Wire::Ollama, "http://127.0.0.1:11434"),
];
/// The host of an Azure resource contains one of these, in every cloud.
const AZURE_HOSTS: [&str; 4] =
    [".openai.azure.", ".cognitiveservices.azure.", ".services.ai.azure.", ".api.cognitive.microsoft."];
const AZURE_DEPLOYMENTS: &str = "/openai/deployments/";

pub(crate) struct Endpoint {
    pub provider: &'static str,
    pub model: String,
    pub key: Option<SecretString>,
    /// The wire to try first.
    pub wire: Wire,
    url: Url,
}

impl Endpoint {
    pub(crate) fn new(spec: &str, url: Option<&str>, key: Option<SecretString>) -> Result<Self, Error> {
        let ((provider, mut wire, default_url), mut model) = parse_spec(spec)?;
        let base = url.map(str::trim).filter(|url| !url.is_empty());
        let key = key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty());
        if key.is_none() && base.is_none() && wire != Wire::Ollama {
            let message = format!("{provider} needs a key, or the URL of a server that asks for none");
            return Err(Error::Config(message));
        }
        let url = parse_url(base.unwrap_or(default_url))?;
        if wire == Wire::Chat {
            let is_openai = format!(".{}", url.host_str().unwrap_or_default()).ends_with(".api.openai.com");
            if is_openai || path(&url).ends_with("/responses") {
                wire = Wire::Responses;
            }
            // Azure knows a model by the name of its deployment.
            model = azure_deployment(&url).map_or(model, |(_, name)| name);
        }
        Ok(Self { provider, model: model.to_owned(), key: key.map(SecretString::from), wire, url })
    }

    /// The operator may have given an origin, a base with its version, or the whole address of an endpoint.
    pub(crate) fn url(&self, wire: Wire) -> Url {
        let mut url = self.url.clone();
        let given = path(&self.url);
        let path = match wire {
            Wire::Chat => return self.openai_url("/chat/completions"),
            Wire::Responses => return self.openai_url("/responses"),
            Wire::Anthropic => format!("{}/v1/messages", without(given, &["/messages", "/v1"])),
            Wire::Ollama => format!("{}/api/chat", without(given, &["/chat", "/api", "/v1"])),
            Wire::Gemini => {
                if !has_parameter(&url, "alt") {
                    url.query_pairs_mut().append_pair("alt", "sse");
                }
                let base = given.rsplit_once("/models").map_or(given, |(base, _)| base);
                let base = if base.is_empty() { "/v1beta" } else { base };
                format!("{base}/models/{}:streamGenerateContent", self.model)
            }
        };
        url.set_path(&path);
        url
    }

    fn openai_url(&self, operation: &str) -> Url {
        let mut url = self.url.clone();
        let given = path(&self.url);
        let base = without(given, &["/chat/completions", "/responses"]);
        // Azure's addresses with an `api-version` serve one operation each. `/openai/v1` serves them all.
        let is_dated = has_parameter(&url, "api-version")
            && (given.ends_with(operation)
                || (given == base && !base.is_empty() && operation != "/responses"));
        let azure_root = match azure_deployment(&self.url) {
            Some((root, _)) => Some(root),
            None => self.is_azure_host().then_some(""),
        };
        match azure_root {
            Some(root) if !is_dated => {
                url.set_query(None);
                url.set_path(&format!("{root}/openai/v1{operation}"));
            }
            _ if given.is_empty() => url.set_path(&format!("/v1{operation}")),
            _ => url.set_path(&format!("{base}{operation}")),
        }
        url
    }

    fn is_azure_host(&self) -> bool {
        self.url.host_str().is_some_and(|host| AZURE_HOSTS.iter().any(|azure| host.contains(azure)))
    }

    pub(crate) fn headers(&self) -> Result<HeaderMap, Error> {
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if self.wire == Wire::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        if let Some(key) = self.key.as_ref().map(ExposeSecret::expose_secret) {
            // Azure takes a bearer for an Entra ID token, which is a JWT, and wants a key in its own header.
            let is_azure_key =
                (self.is_azure_host() || azure_deployment(&self.url).is_some()) && !key.starts_with("eyJ");
            let (name, value) = match self.wire {
                Wire::Anthropic => ("x-api-key", key.to_owned()),
                Wire::Gemini => ("x-goog-api-key", key.to_owned()),
                _ if is_azure_key => ("api-key", key.to_owned()),
                _ => ("authorization", format!("Bearer {key}")),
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

type Provider = (&'static str, Wire, &'static str);

/// An error never quotes `spec`, because the operator may have pasted a key there by mistake.
fn parse_spec(spec: &str) -> Result<(Provider, &str), Error> {
    let (prefix, model) = spec.split_once([':', '\u{ff1a}']).unwrap_or((spec, ""));
    let provider = PROVIDERS.into_iter().find(|(known, ..)| known.eq_ignore_ascii_case(prefix.trim()));
    let provider @ (name, wire, _) = provider.ok_or_else(|| {
        Error::Config(
            "the model must be openai:NAME, anthropic:NAME, gemini:NAME or ollama:NAME; \
             Azure and any other OpenAI-compatible server goes under openai:"
                .into(),
        )
    })?;
    let mut model = model.trim();
    if wire == Wire::Gemini {
        // Gemini lists its models with this prefix.
        model = model.strip_prefix("models/").unwrap_or(model);
    }
    if model.is_empty() {
        return Err(Error::Config(format!("the model has no name: write {name}:NAME")));
    }
    Ok((provider, model))
}

fn parse_url(text: &str) -> Result<Url, Error> {
    if !["http://", "https://"].iter().any(|scheme| text.to_ascii_lowercase().starts_with(scheme)) {
        return Err(Error::Config("the model URL must start with http:// or https://".into()));
    }
    Url::parse(text).map_err(|cause| Error::Config(format!("the model URL is wrong: {cause}")))
}

fn path(url: &Url) -> &str {
    url.path().trim_end_matches('/')
}

fn without<'a>(path: &'a str, suffixes: &[&str]) -> &'a str {
    suffixes.iter().fold(path, |path, suffix| path.strip_suffix(suffix).unwrap_or(path))
}

fn has_parameter(url: &Url, name: &str) -> bool {
    url.query_pairs().any(|(given, _)| given == name)
}

/// The path before the address of an Azure deployment, which a gateway may add, and the deployment's name.
fn azure_deployment(url: &Url) -> Option<(&str, &str)> {
    let (root, rest) = path(url).split_once(AZURE_DEPLOYMENTS)?;
    Some((root, rest.split('/').next()?))
}
