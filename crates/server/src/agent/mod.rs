//! Visiting agents: WebMCP tools in the page, and the signed muretai channel that they hand off to.

mod admissions;
pub mod card_checks;
pub mod check;
pub mod client;
mod command;
pub mod correspondents;
mod delegations;
mod door;
pub mod handoff;
pub mod hosted;
pub mod page;
pub mod proxy_lines;
pub mod quarantine;
pub mod receipts;
mod routes;
mod sender;
mod text_reply;
mod turn;

pub use self::routes::routes;
pub use self::sender::conversation_id;
use crate::base::clock::{self, SECOND};

/// The time as muretai counts it.
pub fn seconds() -> i64 {
    clock::now() / SECOND
}
