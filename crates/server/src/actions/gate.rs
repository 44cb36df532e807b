//! The one gate. Every tool call, whoever asked for it, is validated, ruled on, sent, read and logged here.
//!
//! [`request`] runs reads and only proposes writes. [`send`] runs a write, and needs a [`Claimed`] to do so.

use std::sync::Arc;
use std::time::{Duration, Instant};

use http::{HeaderMap, HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use webnav_cards::strings::Lang;
use webnav_cards::{Listing, redact};
use webnav_mcp::{Client, Discovery, Outbound};

use super::answer::{Answer, code};
pub use super::call_log::write_log_entry;
use super::call_log::{log, log_entry};
use super::confirmation::Binding;
use super::{AGENT_HEADER, IDEMPOTENCY_HEADER, Proposal, order, reply};
use crate::app::App;
use crate::keys::{Keys, random_id};
use crate::site::{LIST_PRODUCTS, Record, Site, Tool};
use crate::store::calls::{Asker, Outcome};
use crate::store::confirmations::Claimed;

pub const MAX_ARGUMENT_BYTES: usize = 32 * 1024;

/// A site's MCP client. Its field is private, so nothing outside the gate can call a tool.
pub struct ShopClient(Client);

impl ShopClient {
    pub fn new(site: &Record, outbound: &Outbound) -> anyhow::Result<Self> {
        Ok(Self(Client::new(outbound.clone(), site.settings.actions.endpoint.parse()?, site.auth_headers()?)))
    }

    pub async fn close_idle(&self, older_than: Duration) {
        self.0.close_idle(older_than).await;
    }
}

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
    /// The verified DID of an agent on the signed channel.
    pub agent: Option<String>,
}

impl Caller {
    pub fn server() -> Self {
        let (conversation_id, user) = Default::default();
        Self {
            asker: Asker::Server,
            conversation_id,
            lang: Lang::negotiate(""),
            token: None,
            user,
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

    fn headers(&self, site: &Site, idempotency_key: Option<&str>) -> HeaderMap {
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

pub enum Verdict {
    Answered(Box<Answer>),
    /// Nothing was sent.
    NeedsConfirmation(Proposal),
}

pub async fn request(app: &App, site: &Arc<Site>, caller: &Caller, name: &str, arguments: Value) -> Verdict {
    let refuse = async |code, cause| {
        Verdict::Answered(refuse(app, site, caller, name, &arguments, code, cause).await.into())
    };
    let Some(tool) = site.tools.get(name) else {
        return refuse(code::NO_SUCH_TOOL, "no tool of that name is switched on".to_owned()).await;
    };
    if arguments.to_string().len() > MAX_ARGUMENT_BYTES {
        return refuse(code::INVALID_ARGUMENTS, format!("the arguments exceed {MAX_ARGUMENT_BYTES} bytes"))
            .await;
    }
    if let Err(cause) = tool.check(&arguments) {
        return refuse(code::INVALID_ARGUMENTS, cause).await;
    }
    if !tool.ruling.needs_confirmation() {
        return Verdict::Answered(call(app, site, caller, tool, Permit::Read(&arguments)).await.into());
    }
    match order::check(app, site, caller, tool, arguments).await {
        Ok(proposal) => Verdict::NeedsConfirmation(proposal),
        Err(answer) => Verdict::Answered(answer),
    }
}

pub async fn send(app: &App, site: &Site, caller: &Caller, tool: &Tool, claimed: Claimed) -> Answer {
    let write = claimed.confirmation();
    assert!(
        write.tool == tool.name()
            && write.endpoint == site.settings.actions.endpoint
            && write.binding.credential == caller.binding(&app.keys).credential,
        "a claim is for one tool, server and shopper"
    );
    call(app, site, caller, tool, Permit::Write(claimed)).await
}

/// A fresh product list. The SKU check needs it even while the tool is switched off for shoppers.
pub async fn products(app: &App, site: &Site, caller: &Caller) -> Result<Vec<Listing>, Box<Answer>> {
    let caller = Caller { asker: Asker::Server, ..caller.clone() };
    let none = json!({});
    let cause = match site.tools.offered(LIST_PRODUCTS).filter(|tool| !tool.ruling.needs_confirmation()) {
        None => "list_products needs confirmation, so the catalogue cannot be read",
        Some(tool) => {
            let mut answer = call(app, site, &caller, tool, Permit::Read(&none)).await;
            match answer.listings.take() {
                _ if !answer.result.ok => return Err(answer.into()),
                Some(listings) => return Ok(listings),
                None => "the result of list_products holds no list of products",
            }
        }
    };
    Err(refuse(app, site, &caller, LIST_PRODUCTS, &none, code::NO_CATALOGUE, cause.to_owned()).await.into())
}

/// Logs a call that is not sent, and says so.
pub async fn refuse(
    app: &App,
    site: &Site,
    caller: &Caller,
    tool: &str,
    arguments: &Value,
    code: &str,
    cause: String,
) -> Answer {
    let strings = site.strings(caller.lang);
    let message = strings.get(&format!("chat.{}", code.to_lowercase()));
    let answer = Answer::error(Outcome::Refused, code, message, cause, strings);
    log(app, log_entry(site, caller, tool, arguments), &answer, Duration::ZERO).await;
    answer
}

enum Permit<'a> {
    Read(&'a Value),
    Write(Claimed),
}

async fn call(app: &App, site: &Site, caller: &Caller, tool: &Tool, permit: Permit<'_>) -> Answer {
    let client = &site.connection.as_ref().expect("a site has tools only while actions are on").client.0;
    // Outside a conversation, two visitors must still not meet in one MCP session.
    let own_session = caller.conversation_id.is_empty().then(|| match (caller.asker, &caller.token) {
        (Asker::PageAgent, None) => random_id(),
        _ => caller.binding(&app.keys).credential,
    });
    let to_shop = |arguments, key, timeout| webnav_mcp::Call {
        session: own_session.as_ref().unwrap_or(&caller.conversation_id),
        tool: &tool.spec,
        arguments,
        headers: caller.headers(site, key),
        timeout,
    };
    let started = Instant::now();
    let (entry, reply) = match &permit {
        Permit::Read(arguments) => (
            log_entry(site, caller, tool.name(), arguments),
            client.read(to_shop(arguments, None, app.config.read_timeout)).await,
        ),
        Permit::Write(claimed) => {
            let write = claimed.confirmation();
            let call = to_shop(&write.arguments, Some(&write.idempotency_key), app.config.write_timeout());
            (write_log_entry(site, caller, write), client.write(call).await)
        }
    };
    let took = started.elapsed();
    let answer = reply::read(site, caller, tool, entry.is_write, reply);
    log(app, entry, &answer, took).await;
    answer
}

/// Lists a server's tools, with no auth header value left in what it said.
pub async fn discover(client: &ShopClient, site: &Record, timeout: Duration) -> Result<Discovery, Failure> {
    let secrets = secrets(site, None);
    let mut discovery = client.0.discover(timeout).await.map_err(|error| Failure::new(&error, &secrets))?;
    discovery.server_name = redacted(discovery.server_name, &secrets);
    for tool in &mut discovery.tools {
        tool.title = tool.title.take().map(|title| redacted(title, &secrets));
        tool.description = redacted(std::mem::take(&mut tool.description), &secrets);
        redact(&mut tool.input_schema, &secrets);
    }
    Ok(discovery)
}

/// Puts a failure to list the tools where the merchant looks for errors.
pub async fn log_discovery(app: &App, site: &Site, failure: &Failure) {
    let caller = Caller::server();
    let answer =
        Answer::error(Outcome::Failed, &failure.code, "", failure.cause.clone(), site.strings(caller.lang));
    log(app, log_entry(site, &caller, "tools/list", &json!({})), &answer, Duration::ZERO).await;
}

/// An error of the transport, safe to show and to log.
pub struct Failure {
    pub code: String,
    pub cause: String,
    pub fix: Option<String>,
}

impl Failure {
    pub(super) fn new(error: &webnav_mcp::Error, secrets: &[&str]) -> Self {
        let fix = error.fix().map(|fix| redacted(fix, secrets));
        Self { code: error.code(), cause: redacted(error.to_string(), secrets), fix }
    }
}

/// A header may also just name the shop. What its own address spells out is no secret, and hiding it would
/// break its links.
pub(super) fn secrets<'a>(site: &'a Record, token: Option<&'a SecretString>) -> Vec<&'a str> {
    let is_secret = |value: &&str| !site.origins.iter().any(|origin| origin.contains(value));
    let values = site.secrets.auth_headers.values().map(String::as_str).filter(is_secret);
    values.chain(token.map(ExposeSecret::expose_secret)).collect()
}

pub fn redacted(text: String, secrets: &[&str]) -> String {
    let mut value = Value::String(text);
    redact(&mut value, secrets);
    value.as_str().unwrap_or_default().to_owned()
}
