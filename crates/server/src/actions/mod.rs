//! Actions: everything between asking for a tool and showing what it answered.

mod answer;
mod bulk;
mod call_log;
pub mod confirmation;
pub mod gate;
mod order;
pub mod policy;
mod proposal;
mod reply;

pub use answer::{Answer, code};
pub use proposal::{Priced, Proposal};

pub const IDEMPOTENCY_HEADER: &str = "idempotency-key";
/// Carries the verified DID of an agent on the signed channel.
pub const AGENT_HEADER: &str = "x-webnav-agent-did";
