//! The one gate. Every tool call, whoever asked for it, is validated, ruled on, sent, read and logged here.
//!
//! [`request`] runs reads and only proposes writes. [`send`] runs a write, and needs a [`Claimed`] to do so.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use webnav_cards::{Listing, redact};
use webnav_connectors::{Connector, Discovery, Error, Mcp};
use webnav_outbound::Outbound;

use super::call_log::{Asker, Call, Outcome, log, log_entry, write_log_entry};
use super::caller::{redacted_error, secrets_of};
use super::confirmation::Confirmation;
use super::confirmations::Claimed;
use super::{Answer, Caller, LIST_PRODUCTS, Proposal, Shop, Tool, code, order, redacted, reply};
use crate::base::random_id;
use crate::site::Site;

pub const MAX_ARGUMENT_BYTES: usize = 32 * 1024;

/// A site's connector. Its field is private, so nothing outside the gate can call a tool.
pub struct ShopClient(Box<dyn Connector>);

impl ShopClient {
    pub fn new(site: &Site, outbound: &Outbound) -> anyhow::Result<Self> {
        let (endpoint, auth_headers) = (site.settings.actions.endpoint.parse()?, site.auth_headers()?);
        Ok(Self(Box::new(Mcp::new(outbound.clone(), endpoint, auth_headers))))
    }

    pub async fn close_idle(&self, older_than: Duration) {
        self.0.close_idle(older_than).await;
    }
}

pub enum Verdict {
    Answered(Box<Answer>),
    /// Nothing was sent.
    NeedsConfirmation(Proposal),
}

pub async fn request(shop: &Arc<Shop>, caller: &Caller, name: &str, arguments: Value) -> Verdict {
    let refuse = async |code, cause| {
        Verdict::Answered(refuse(shop, caller, name, &arguments, code, cause).await.into())
    };
    let Some(tool) = shop.tools.get(name) else {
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
        return Verdict::Answered(call(shop, caller, tool, Permit::Read(&arguments)).await.0.into());
    }
    match order::check(shop, caller, tool, &arguments).await {
        Ok(proposal) => Verdict::NeedsConfirmation(proposal),
        Err(answer) => Verdict::Answered(answer),
    }
}

/// Proposes a waiting write anew, against the catalogue as it is now. Nothing but the catalogue is called.
pub async fn check_again(
    shop: &Arc<Shop>,
    caller: &Caller,
    tool: &Arc<Tool>,
    write: &Confirmation,
) -> Result<Proposal, Box<Answer>> {
    order::check(shop, caller, tool, &write.arguments).await
}

/// Returns the answer, and the write's row for the call log, which the database may not have taken.
pub async fn send(shop: &Shop, caller: &Caller, tool: &Tool, claimed: Claimed) -> (Answer, Call) {
    let write = claimed.confirmation();
    assert!(
        write.tool == tool.name()
            && write.endpoint == shop.site.settings.actions.endpoint
            && write.binding.credential == caller.binding(&shop.keys).credential,
        "a claim is for one tool, server and shopper"
    );
    call(shop, caller, tool, Permit::Write(claimed)).await
}

/// A fresh product list. The SKU check needs it even while the tool is switched off for shoppers.
pub async fn products(shop: &Shop, caller: &Caller) -> Result<Vec<Listing>, Box<Answer>> {
    let caller = Caller { asker: Asker::Server, ..caller.clone() };
    let none = json!({});
    let cause = match shop.tools.offered(LIST_PRODUCTS).filter(|tool| !tool.ruling.needs_confirmation()) {
        None => "list_products needs confirmation, so the catalogue cannot be read",
        Some(tool) => {
            let (mut answer, _) = call(shop, &caller, tool, Permit::Read(&none)).await;
            match answer.listings.take() {
                _ if !answer.result.ok => return Err(answer.into()),
                Some(listings) => return Ok(listings),
                None => "the result of list_products holds no list of products",
            }
        }
    };
    Err(refuse(shop, &caller, LIST_PRODUCTS, &none, code::NO_CATALOGUE, cause.to_owned()).await.into())
}

/// Logs a call that is not sent, and says so.
pub async fn refuse(
    shop: &Shop,
    caller: &Caller,
    tool: &str,
    arguments: &Value,
    code: &str,
    cause: String,
) -> Answer {
    let strings = shop.site.strings(caller.lang);
    let message = strings.get(&format!("chat.{}", code.to_lowercase()));
    let answer = Answer::error(Outcome::Refused, code, message, cause, strings);
    log(shop, log_entry(&shop.site, caller, tool, arguments), &answer, Duration::ZERO).await;
    answer
}

enum Permit<'a> {
    Read(&'a Value),
    Write(Claimed),
}

async fn call(shop: &Shop, caller: &Caller, tool: &Tool, permit: Permit<'_>) -> (Answer, Call) {
    let client = &shop.connection.as_ref().expect("a site has tools only while actions are on").client.0;
    // Outside a conversation, each visitor still gets a session of their own with the shop.
    let own_session = caller.conversation_id.is_empty().then(|| match (caller.asker, &caller.token) {
        (Asker::PageAgent, None) => random_id(),
        _ => caller.binding(&shop.keys).credential,
    });
    let to_shop = |arguments, key, timeout| webnav_connectors::Call {
        session: own_session.as_ref().unwrap_or(&caller.conversation_id),
        tool: &tool.spec,
        arguments,
        headers: caller.headers(&shop.site, key),
        timeout,
    };
    let started = Instant::now();
    let (entry, written, reply) = match &permit {
        Permit::Read(arguments) => (
            log_entry(&shop.site, caller, tool.name(), arguments),
            None,
            client.read(to_shop(arguments, None, shop.timeouts.read)).await,
        ),
        Permit::Write(claimed) => {
            let write = claimed.confirmation();
            let call = to_shop(&write.arguments, Some(&write.idempotency_key), shop.timeouts.write());
            (write_log_entry(&shop.site, caller, write), Some(&write.arguments), client.write(call).await)
        }
    };
    let took = started.elapsed();
    let answer = reply::read(shop, caller, tool, written, reply);
    let logged = log(shop, entry, &answer, took).await;
    (answer, logged)
}

/// Lists a server's tools, with no auth header value left in what it said.
pub async fn discover(client: &ShopClient, site: &Site, timeout: Duration) -> Result<Discovery, Error> {
    let secrets = secrets_of(site, None);
    let mut discovery = client.0.discover(timeout).await.map_err(|error| redacted_error(error, &secrets))?;
    discovery.server_name = redacted(discovery.server_name, &secrets);
    for tool in &mut discovery.tools {
        tool.title = tool.title.take().map(|title| redacted(title, &secrets));
        tool.description = redacted(std::mem::take(&mut tool.description), &secrets);
        redact(&mut tool.input_schema, &secrets);
    }
    Ok(discovery)
}

/// Puts a failure to list the tools where the merchant looks for errors.
pub async fn log_discovery(shop: &Shop, failure: &Error) {
    let caller = Caller::server();
    let answer = Answer::error(
        Outcome::Failed,
        &failure.code,
        "",
        failure.cause.clone(),
        shop.site.strings(caller.lang),
    );
    log(shop, log_entry(&shop.site, &caller, "tools/list", &json!({})), &answer, Duration::ZERO).await;
}
