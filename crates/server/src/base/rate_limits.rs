//! Rate limits for each shopper and each client address. Every server counts for itself.

use std::hash::Hash;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::Once;

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use super::{ClientAddress, Config};

/// What a request costs. A typed message may reach the model, so it costs more than a press.
#[derive(Clone, Copy)]
pub enum Cost {
    Look = 1,
    Choice = 2,
    Message = 10,
    /// A person has to read it.
    Lead = 60,
}

/// Cost each minute: 20 messages or 100 presses.
const PER_SHOPPER: u32 = 200;
/// Several shoppers can share an office's or a mobile network's address.
const PER_ADDRESS: u32 = 3 * PER_SHOPPER;
const PER_FORWARDER: u32 = 10 * PER_ADDRESS;

/// Says which limit refused a request.
pub struct OverLimit(pub &'static str);

pub struct RateLimits {
    enabled: bool,
    shoppers: DefaultKeyedRateLimiter<String>,
    addresses: DefaultKeyedRateLimiter<(Option<IpAddr>, IpAddr)>,
    forwarders: DefaultKeyedRateLimiter<IpAddr>,
    guest_agents: DefaultKeyedRateLimiter<String>,
    proxy_advice: Once,
}

impl RateLimits {
    pub fn new(config: &Config) -> Self {
        Self {
            enabled: config.rate_limits,
            shoppers: per_minute(PER_SHOPPER),
            addresses: per_minute(PER_ADDRESS),
            forwarders: per_minute(PER_FORWARDER),
            guest_agents: per_minute(PER_ADDRESS),
            proxy_advice: Once::new(),
        }
    }

    pub fn admit_shopper(&self, conversation_id: &str, cost: Cost) -> Result<(), OverLimit> {
        self.admit(
            &self.shoppers,
            &conversation_id.to_owned(),
            cost,
            "too many requests in this conversation",
        )
    }

    /// Agents in guests' pages have no conversation or token to be counted by, so all those of a site share one limit.
    pub fn admit_guest_agent(&self, site_id: &str) -> Result<(), OverLimit> {
        self.admit(&self.guest_agents, &site_id.to_owned(), Cost::Look, "too many calls by guests' agents")
    }

    pub fn admit_address(&self, address: ClientAddress, cost: Cost) -> Result<(), OverLimit> {
        let from = "too many requests from this address";
        if self.enabled && !matches!(address, ClientAddress::Known(_)) {
            self.proxy_advice.call_once(|| {
                tracing::warn!(
                    "requests come through a proxy or from this network, so shoppers' addresses are unknown: to limit \
                     by address, set WEBNAV_TRUSTED_PROXIES to the proxy's address and have it send X-Forwarded-For"
                );
            });
        }
        match address {
            ClientAddress::Known(client) => self.admit(&self.addresses, &(None, client), cost, from),
            ClientAddress::Claimed { peer, client } => {
                self.admit(&self.addresses, &(Some(peer), client), cost, from)?;
                self.admit(&self.forwarders, &peer, cost, from)
            }
            ClientAddress::Hidden => Ok(()),
        }
    }

    fn admit<K: Hash + Eq + Clone>(
        &self,
        limiter: &DefaultKeyedRateLimiter<K>,
        key: &K,
        cost: Cost,
        detail: &'static str,
    ) -> Result<(), OverLimit> {
        let cost = NonZeroU32::new(cost as u32).expect("every cost is positive");
        let is_admitted = !self.enabled || matches!(limiter.check_key_n(key, cost), Ok(Ok(())));
        if is_admitted { Ok(()) } else { Err(OverLimit(detail)) }
    }

    pub fn forget_idle(&self) {
        self.shoppers.retain_recent();
        self.addresses.retain_recent();
        self.forwarders.retain_recent();
        self.guest_agents.retain_recent();
    }
}

fn per_minute<K: Hash + Eq + Clone>(cost: u32) -> DefaultKeyedRateLimiter<K> {
    RateLimiter::keyed(Quota::per_minute(NonZeroU32::new(cost).expect("every limit is positive")))
}
