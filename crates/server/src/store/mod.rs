//! Everything that is stored, in SQLite or PostgreSQL. Each query is written once, for both.

pub mod calls;
pub mod confirmations;
pub mod conversations;
mod database;
pub mod deliveries;
pub mod entries;
pub mod help;
pub mod inbox;
mod merchant;
mod opening;
pub mod sites;
mod statement;
pub mod token_use;

pub use database::Store;
pub use statement::Statement;
use statement::{named, sql};
