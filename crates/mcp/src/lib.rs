//! An MCP client over Streamable HTTP, and the guard that every outbound request passes.
//!
//! [`Outbound`] decides where a request may go. [`Client`] speaks to one MCP endpoint through it.
//! Every [`Error`] says whether the tool may have run.

mod client;
mod error;
mod events;
mod guard;
mod handshake;
mod limits;
mod message;
mod mirror;
mod sessions;
mod tool;
mod transport;

pub use client::{Call, Client, Discovery};
pub use error::Error;
pub use guard::{GuardPolicy, Outbound, Reserved, classify, machine_tls, read_up_to};
pub use limits::{
    MAX_DISCOVERY_BYTES, MAX_NESTING, MAX_PAGES, MAX_REPLY_BYTES, MAX_REPLY_VALUES, MAX_SESSIONS, MAX_TOOLS,
};
pub use tool::{Annotations, Tool};
