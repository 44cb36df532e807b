//! Who may use the dashboard: accounts, their sessions and one-time links, and attempts to sign in.

pub mod accounts;
pub mod attempts;
pub mod passes;

pub use self::accounts::{Account, Role};
