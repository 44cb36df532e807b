//! The ways to reach a shop. Each is a [`Connector`], which offers tools and runs them.
//!
//! Tools and their results are described as MCP describes them, whatever the shop itself speaks. A connector
//! decides nothing about confirmation, cards or logs: the server's gate does.

pub mod bulk;
mod mcp;

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::Value;
pub use webnav_mcp::{Annotations, Call, Discovery, Tool};

pub use crate::mcp::Mcp;

pub const LIST_PRODUCTS: &str = "list_products";
pub const CREATE_ORDER: &str = "create_order";
/// The tools that Webnav knows by name. They are made for shoppers, and each has a default card.
pub const STANDARD_TOOLS: [&str; 5] =
    [LIST_PRODUCTS, "query_order", "query_logistics", CREATE_ORDER, "create_refund"];

pub type Pending<'a, T> = BoxFuture<'a, Result<T, Error>>;

pub trait Connector: Send + Sync {
    /// Asks the shop which tools it has.
    fn discover(&self, timeout: Duration) -> Pending<'_, Discovery>;

    /// Runs a tool that changes nothing, so the request may be repeated.
    fn read<'a>(&'a self, call: Call<'a>) -> Pending<'a, Value>;

    /// Runs a tool at most once. After a failure, [`Error::may_have_run`] must be true unless the shop
    /// certainly did nothing.
    fn write<'a>(&'a self, call: Call<'a>) -> Pending<'a, Value>;

    /// Lets go of what no call has used for this long.
    fn close_idle(&self, older_than: Duration) -> BoxFuture<'_, ()>;
}

/// A call that got no result from the shop.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    /// The `error_code` for the call log and the shopper.
    pub code: String,
    pub cause: String,
    /// What the merchant should change, where the connector can tell.
    pub fix: Option<String>,
    /// The call left and no clear refusal came back, so its outcome is unknown.
    pub may_have_run: bool,
}

/// Whether an error code stands for trouble in reaching or running the shop, which may pass. Any other code
/// is the shop's own decision, and asking again would not change it.
pub fn is_transient(code: &str) -> bool {
    code.starts_with(mcp::CODE_PREFIX)
}
