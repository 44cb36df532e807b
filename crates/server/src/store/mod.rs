//! Everything that is stored, in SQLite or PostgreSQL. Each query is written once, for both.

pub mod activity;
pub mod agents;
pub mod backup;
pub mod call_log;
pub mod calls;
pub mod card_checks;
pub mod confirmations;
mod connection;
pub mod conversations;
pub mod crawls;
mod database;
mod delegations;
pub mod deliveries;
pub mod door;
pub mod entries;
pub mod help;
mod history;
pub mod inbox;
mod location;
mod merchant;
mod migrations;
mod postgres;
pub mod receipts;
mod remnants;
mod retention;
pub mod sites;
mod sqlite;
mod statement;
pub mod threads;
pub mod token_use;

pub use database::Store;
pub use location::Location;
pub use statement::Statement;
use statement::{named, sql};
