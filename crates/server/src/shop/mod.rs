//! A site's shop: its tools, its catalogue, and the gate that every call to it passes.

mod answer;
pub mod call_log;
mod caller;
mod card_context;
mod catalogue;
pub mod confirmation;
pub mod confirmations;
mod connection;
pub mod gate;
mod order;
pub mod policy;
mod proposal;
mod registry;
mod reply;
mod tool;

use std::sync::Arc;

pub use webnav_connectors::{CREATE_ORDER, LIST_PRODUCTS};

pub use self::answer::{Answer, code};
pub use self::caller::{Caller, redacted};
pub use self::catalogue::Catalogue;
use self::confirmation::Binding;
use self::connection::Connection;
pub use self::proposal::{Priced, Proposal};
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

    /// Ends the sessions with the shop that no call has used for this long.
    pub async fn close_idle(&self, older_than: std::time::Duration) {
        if let Some(connection) = &self.connection {
            connection.client.close_idle(older_than).await;
        }
    }
}
