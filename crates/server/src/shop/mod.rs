//! A site's shop: its tools, its catalogue, and the gate that every call to it passes.

mod answer;
pub mod call_log;
mod caller;
mod card_context;
mod catalogue;
pub mod confirmation;
pub mod confirmations;
mod connection;
pub mod doubts;
pub mod gate;
mod order;
pub mod policy;
mod proposal;
mod registry;
mod reply;
mod tool;

use std::sync::Arc;

pub use webnav_cards::write::Priced;
pub use webnav_connectors::{CREATE_ORDER, LIST_PRODUCTS};

pub use self::answer::{Answer, code};
pub use self::caller::{Caller, redacted};
use self::confirmation::Binding;
use self::connection::Connection;
pub use self::proposal::Proposal;
pub use self::registry::Shops;
pub use self::tool::{Tool, Toolbox};
use crate::base::{Keys, ShopTimeouts};
use crate::db::Db;
use crate::site::Site;

/// The shop of one version of a site.
pub struct Shop {
    pub site: Arc<Site>,
    pub tools: Toolbox,
    /// None while actions are off.
    connection: Option<Arc<Connection>>,
    db: Db,
    keys: Keys,
    timeouts: ShopTimeouts,
}

impl Shop {
    pub fn binding(&self, caller: &Caller) -> Binding {
        caller.binding(&self.keys)
    }

    /// The error code of the last attempt to list the tools, if that failed.
    pub fn discovery_error(&self) -> Option<String> {
        self.connection.as_ref()?.discovery_error.read().unwrap().clone()
    }

    /// The error code that keeps the shop's products from being searched, if one does.
    pub fn outage(&self) -> Option<String> {
        let of_catalogue = self.connection.as_ref()?.catalogue_error.read().unwrap().clone();
        // A shop that lists its products only for signed-in shoppers is not down.
        match of_catalogue {
            Some(code) if code != code::AUTH_REQUIRED => Some(code),
            _ if self.site.discovery.is_none() => self.discovery_error(),
            _ => None,
        }
    }

    /// Ends the sessions with the shop that no call has used for this long.
    pub async fn close_idle(&self, older_than: std::time::Duration) {
        if let Some(connection) = &self.connection {
            connection.client.close_idle(older_than).await;
        }
    }
}
