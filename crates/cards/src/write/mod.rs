//! The rules that keep a write's cards true: what is ordered and at what price, whether two writes are the
//! same, and what the shop's answer means.

pub mod order;
mod outcome;
mod quote;
mod sameness;
mod status;
mod withdrawal;

pub use outcome::{WriteOutcome, read_answer};
pub use quote::{Priced, confirmation_card, price_changes};
pub use sameness::canonical;
pub use status::cancels;
pub use withdrawal::asks_to_withdraw;
