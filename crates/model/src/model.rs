//! Asking a model, and asking again when a second request may do better.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use reqwest::{Client, redirect};
use rustls::ClientConfig;
use secrecy::SecretString;
use tokio::time::{Instant, timeout};

use crate::dialect::Dialect;
use crate::endpoint::Endpoint;
use crate::history::{Step, steps};
use crate::wire::{Prompt, Wire};
use crate::{Error, Message, Reply, Thinking, Tools, refusal};

const MAX_RETRIES: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// A shopper is waiting, so the request fails if the waits between retries would add up to more than this.
const MAX_TOTAL_WAIT: Duration = Duration::from_secs(8);
/// The chat templates of models with these words in their names may open the thinking themselves.
const THINKERS: [&str; 9] = ["think", "reason", "r1", "qwq", "qwen3", "glm", "minimax", "nemotron", "kimi"];

/// What the operator chooses. A blank `url` or `key` counts as none.
#[derive(Clone, Debug)]
pub struct Settings {
    /// `openai:NAME`, `anthropic:NAME`, `gemini:NAME` or `ollama:NAME`.
    pub spec: String,
    /// The provider's own address is used if there is none.
    pub url: Option<String>,
    pub key: Option<SecretString>,
    pub thinking: Thinking,
    /// The longest silence to wait out. Thinking that is streamed is not silence.
    pub patience: Duration,
}

impl Settings {
    pub fn new(spec: &str) -> Self {
        let patience = Duration::from_secs(30);
        Self { spec: spec.to_owned(), url: None, key: None, thinking: Thinking::Least, patience }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub system: &'a str,
    pub messages: &'a [Message],
    pub tools: &'a Tools,
}

/// One model at one provider. Clones share their connections and what has been learnt about the server.
#[derive(Clone)]
pub struct Model(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub endpoint: Endpoint,
    pub patience: Duration,
    /// The next reply may open with thinking that has no opening tag, so its text is held back until that
    /// is known. Each whole reply sets this for the next.
    pub may_think_unmarked: AtomicBool,
    thinking: Thinking,
    dialect: Mutex<Dialect>,
    client: Client,
}

impl Model {
    pub fn new(settings: &Settings, tls: ClientConfig) -> Result<Self, Error> {
        let endpoint = Endpoint::new(&settings.spec, settings.url.as_deref(), settings.key.clone())?;
        let mut client = Client::builder()
            .tls_backend_preconfigured(tls)
            .user_agent(concat!("webnav/", env!("CARGO_PKG_VERSION")))
            .default_headers(endpoint.headers()?)
            // The key's header would follow a redirect to another host.
            .redirect(redirect::Policy::none());
        if endpoint.is_loopback() {
            client = client.no_proxy();
        }
        let name = endpoint.model.to_lowercase();
        let may_think = endpoint.wire == Wire::Ollama || THINKERS.iter().any(|word| name.contains(word));
        Ok(Self(Arc::new(Shared {
            patience: settings.patience,
            may_think_unmarked: may_think.into(),
            thinking: settings.thinking,
            dialect: Dialect::new(endpoint.wire).into(),
            client: client.build()?,
            endpoint,
        })))
    }

    /// The model's name at its provider: `qwen3:8b` for `ollama:qwen3:8b`.
    pub fn name(&self) -> &str {
        &self.0.endpoint.model
    }

    /// Where the next request goes, without the parts of the address that may hold a secret.
    pub fn address(&self) -> String {
        let url = self.0.endpoint.url(self.dialect().wire);
        url.origin().ascii_serialization() + url.path()
    }

    fn dialect(&self) -> Dialect {
        *self.0.dialect.lock().unwrap()
    }

    /// Returns when the first text has arrived, or at the end of a reply that has none. Until then a
    /// busy or failing server is asked again, up to three times.
    pub async fn reply(&self, request: Request<'_>) -> Result<Reply, Error> {
        let Shared { endpoint, thinking, patience, .. } = &*self.0;
        let steps = steps(request.messages, request.tools);
        let mut dialect = self.dialect();
        let (mut retries, mut waited, mut wasted_tokens) = (0, Duration::ZERO, 0);
        let started = Instant::now();
        loop {
            let body = dialect.wire.body(&Prompt {
                model: &endpoint.model,
                system: request.system.trim(),
                steps: &steps,
                tools: request.tools.declarations(dialect.wire),
                thinking: dialect.asking_for(*thinking).as_ref(),
                max_output_tokens: thinking.max_output_tokens(),
                dialect,
            });
            // Other models may rightly have nothing to add to a result, but Gemini falls silent by chance.
            let must_speak = matches!(steps.last(), Some(Step::User(_))) || dialect.wire == Wire::Gemini;
            let error = match self.attempt(dialect.wire, body.into(), request.tools).await {
                Ok(reply) if reply.is_blank() && must_speak && retries == 0 => {
                    wasted_tokens += reply.tokens();
                    retries += 1;
                    continue;
                }
                Ok(mut reply) => {
                    *self.0.dialect.lock().unwrap() = dialect.proven(reply.has_thought(), *thinking);
                    reply.wasted_tokens = wasted_tokens;
                    return Ok(reply);
                }
                Err(error) => error,
            };
            if dialect.learn(&error, *thinking) {
                continue;
            }
            let backoff = (FIRST_BACKOFF * (1 << retries)).mul_f32(0.5 + fastrand::f32() / 2.0);
            let wait = error.wait().unwrap_or(backoff);
            waited = waited.saturating_add(wait);
            let is_too_late = waited > MAX_TOTAL_WAIT || started.elapsed() > *patience;
            if !error.is_transient() || retries == MAX_RETRIES || is_too_late {
                return Err(error.scrubbed(endpoint.key.as_ref()));
            }
            retries += 1;
            tokio::time::sleep(wait).await;
        }
    }

    async fn attempt(&self, wire: Wire, body: Bytes, tools: &Tools) -> Result<Reply, Error> {
        let Shared { endpoint, client, patience, .. } = &*self.0;
        let accepted = async {
            let response = client.post(endpoint.url(wire)).body(body.clone()).send().await?;
            if response.status().is_success() {
                Ok(response)
            } else {
                Err(refusal::of_response(response).await)
            }
        };
        let response = timeout(*patience, accepted).await.map_err(|_| Error::Silent(*patience))??;
        Reply::open(self.clone(), wire, tools.clone(), body, response).await
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.0.endpoint.provider, self.name())
    }
}
