//! Everything that is stored, in SQLite or PostgreSQL. Each query is written once, for both.

pub mod calls;
pub mod confirmations;
pub mod conversations;
mod database;
pub mod entries;
pub mod help;
mod merchant;
mod opening;
pub mod sites;
mod statement;
pub mod token_use;

pub use database::Store;
pub use statement::Statement;
use statement::{named, sql};
