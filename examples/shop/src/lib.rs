//! Fellwick, a demo shop: a storefront that embeds the widget, and the MCP endpoint behind it.

mod agent_proxy;
mod catalogue;
mod help;
mod identity;
mod ledger;
mod mcp;
mod order;
mod pages;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::{Router, routing::post};
pub use help::{HelpPage, help_pages};

use crate::{
    identity::{Purpose, Signer},
    ledger::Ledger,
    order::Order,
};

pub const NAME: &str = "Fellwick";
pub const ACCENT: &str = "#27513f";
pub const GREETING: &str =
    "Hello. I can help you choose kit, place an order, track a parcel or send one back.";
/// Questions that keyword search over the products and help pages answers.
pub const STARTERS: &[&str] =
    &["Do you have a waterproof jacket?", "How long does shipping take?", "What is the return policy?"];
pub const CURRENCY: &str = "USD";
pub const CONTACT_PATH: &str = "/help/contact";
pub const LOGO_PATH: &str = "/logo.svg";

#[derive(Clone)]
pub struct Config {
    /// The shop's own origin, such as `http://localhost:4000`.
    pub public_url: String,
    /// The Webnav server that pages load the widget from.
    pub webnav_url: String,
    /// Signs cookies, user tokens and payment links.
    pub secret: String,
    /// When set, `/mcp` requires it as a Bearer token and takes `X-Webnav-Agent-DID` as a customer.
    pub mcp_auth_token: Option<String>,
    /// Without `mcp_auth_token`, `/mcp` is open. It then trusts the DID only on a request with this
    /// Bearer token.
    pub vouching_token: Option<String>,
    /// The site's muretai door on the Webnav server, where `{host}` stands for the request's host.
    /// When unset, the shop serves no card and no door.
    pub agent_upstream: Option<String>,
}

struct Shop {
    config: Config,
    signer: Signer,
    ledger: Mutex<Ledger>,
}

impl Shop {
    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.config.public_url)
    }

    /// Whoever has the link may pay, because an agent's owner has no session in the shop.
    fn pay_path(&self, order: &Order) -> String {
        format!("/pay/{}?key={}", order.id(), self.signer.sign(Purpose::PayLink, &pay_subject(order)))
    }
}

/// Order numbers start again when the shop restarts, so an old link must not fit a new order.
fn pay_subject(order: &Order) -> String {
    format!("{} {}", order.number, order.placed)
}

/// The whole shop, with an empty ledger.
///
/// # Panics
///
/// If an address in `config` is not a URL.
pub fn router(mut config: Config) -> Router {
    for url in [&mut config.public_url, &mut config.webnav_url] {
        url.truncate(url.trim_end_matches('/').len());
    }
    config.mcp_auth_token.take_if(|token| token.is_empty());
    let door = config.agent_upstream.as_deref().map(agent_proxy::router).unwrap_or_default();
    let shop = Arc::new(Shop { signer: Signer::new(&config.secret), config, ledger: Mutex::default() });
    pages::router(&shop.config).route("/mcp", post(mcp::endpoint)).with_state(shop).merge(door)
}
