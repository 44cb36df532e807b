//! Asking a model, and asking again when its server is busy.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use reqwest::header::RETRY_AFTER;
use reqwest::{Client, Response, redirect};
use rustls::ClientConfig;
use secrecy::SecretString;

use crate::endpoint::Endpoint;
use crate::history::steps;
use crate::wire::{Prompt, error_message};
use crate::{Error, Message, Reply, Tools};

const MAX_RETRIES: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// A shopper is waiting, so the request fails if the waits between retries would add up to more than this.
const MAX_TOTAL_WAIT: Duration = Duration::from_secs(8);
const MAX_ERROR_BODY_BYTES: usize = 16 * 1024;

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub system: &'a str,
    pub messages: &'a [Message],
    pub tools: &'a Tools,
}

/// One model at one provider. Clones share their connections.
#[derive(Clone)]
pub struct Model {
    endpoint: Arc<Endpoint>,
    client: Client,
}

impl Model {
    /// `spec` is `openai:NAME`, `anthropic:NAME`, `gemini:NAME` or `ollama:NAME`. Without `url` the
    /// provider's own is used. A blank `url` or `key` counts as none.
    pub fn new(
        spec: &str,
        url: Option<&str>,
        key: Option<SecretString>,
        tls: ClientConfig,
    ) -> Result<Self, Error> {
        let endpoint = Endpoint::new(spec, url, key)?;
        let mut client = Client::builder()
            .tls_backend_preconfigured(tls)
            .user_agent(concat!("webnav/", env!("CARGO_PKG_VERSION")))
            .default_headers(endpoint.headers()?)
            // The key's header would follow a redirect to another host.
            .redirect(redirect::Policy::none());
        if endpoint.is_loopback() {
            client = client.no_proxy();
        }
        Ok(Self { client: client.build()?, endpoint: Arc::new(endpoint) })
    }

    /// The model's name at its provider: `qwen3:8b` for `ollama:qwen3:8b`.
    pub fn name(&self) -> &str {
        &self.endpoint.model
    }

    /// Returns when the first text has arrived, or at the end of a reply that has none. Until then a
    /// busy or failing server is asked again, up to three times. There is no timeout.
    pub async fn reply(&self, request: Request<'_>) -> Result<Reply, Error> {
        let Endpoint { provider, model, dialect, key, .. } = &*self.endpoint;
        let Request { system, messages, tools } = request;
        let steps = steps(messages, tools);
        let (mut retries, mut waited) = (0, Duration::ZERO);
        let mut quirks = dialect.quirks();
        loop {
            let tools_json = tools.declarations(*provider);
            let prompt = Prompt { model, system: system.trim(), steps: &steps, tools: tools_json, quirks };
            let (error, retry_after) = match self.attempt(provider.body(&prompt).into(), tools).await {
                Ok(reply) => {
                    dialect.keep(quirks);
                    return Ok(reply);
                }
                Err(failure) => failure,
            };
            if quirks.learn(*provider, &error) {
                continue;
            }
            let backoff = (FIRST_BACKOFF * (1 << retries)).mul_f32(0.5 + fastrand::f32() / 2.0);
            let wait = retry_after.unwrap_or(backoff);
            waited = waited.saturating_add(wait);
            if !error.is_transient() || retries == MAX_RETRIES || waited > MAX_TOTAL_WAIT {
                return Err(error.scrubbed(key.as_ref()));
            }
            retries += 1;
            tokio::time::sleep(wait).await;
        }
    }

    async fn attempt(&self, body: Bytes, tools: &Tools) -> Result<Reply, (Error, Option<Duration>)> {
        let sent = self.client.post(self.endpoint.url.clone()).body(body.clone()).send().await;
        let response = sent.map_err(|error| (error.into(), None))?;
        if !response.status().is_success() {
            let retry_after = retry_after(&response);
            return Err((refusal(response).await, retry_after));
        }
        Reply::open(self.endpoint.clone(), tools.clone(), body, response).await.map_err(|error| (error, None))
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.endpoint.provider.name(), self.name())
    }
}

fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.headers().get(RETRY_AFTER)?.to_str().ok()?;
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok(),
    }
}

async fn refusal(mut response: Response) -> Error {
    let status = response.status();
    let mut body = Vec::new();
    while body.len() < MAX_ERROR_BODY_BYTES
        && let Ok(Some(bytes)) = response.chunk().await
    {
        body.extend_from_slice(&bytes);
    }
    let message = match status.as_u16() {
        300..=399 => "a redirect, which is not followed; set the model URL to the final address".to_owned(),
        // The server's own message often quotes part of the key.
        401 => "the key is missing or was refused".to_owned(),
        _ => (serde_json::from_slice(&body).ok().as_ref().and_then(error_message))
            .unwrap_or_else(|| status.canonical_reason().unwrap_or("no reason given").into()),
    };
    Error::Provider { status: status.as_u16(), message }
}
