//! Visiting agents: WebMCP tools in the page, and the signed muretai channel that they hand off to.

pub mod handoff;
pub mod hosted;
pub mod page;
mod routes;
pub mod settings;

pub use routes::routes;

use crate::clock::{self, SECOND};

/// The time as muretai counts it.
pub fn seconds() -> i64 {
    clock::now() / SECOND
}
