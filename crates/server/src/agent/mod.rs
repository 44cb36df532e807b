//! Visiting agents: WebMCP tools in the page, and the signed muretai channel that they hand off to.

pub mod check;
mod command;
mod door;
pub mod handoff;
pub mod hosted;
pub mod page;
pub mod proxy_lines;
pub mod quarantine;
mod routes;
pub mod settings;
mod talk;
pub mod visiting;
mod visitor;
mod wording;

pub use routes::routes;
pub use visitor::conversation_id;

use crate::clock::{self, SECOND};

/// The time as muretai counts it.
pub fn seconds() -> i64 {
    clock::now() / SECOND
}
