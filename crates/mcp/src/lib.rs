//! An MCP client over Streamable HTTP. It knows nothing of shops.
//!
//! [`Client`] speaks to one endpoint through the outbound guard. Every [`Error`] says whether the tool may
//! have run.

mod client;
mod error;
mod events;
mod handshake;
mod limits;
mod message;
mod mirror;
mod schema;
mod sessions;
mod tool;
mod transport;

pub use client::{Call, Client, Discovery};
pub use error::Error;
pub use limits::{
    MAX_DISCOVERY_BYTES, MAX_NESTING, MAX_PAGES, MAX_REPLY_BYTES, MAX_REPLY_VALUES, MAX_SESSIONS, MAX_TOOLS,
};
pub use tool::{Annotations, Tool};
