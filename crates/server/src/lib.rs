//! The Webnav server. docs/architecture.md is its map.

mod actions;
pub mod admin;
mod agent;
mod api;
mod app;
mod assets;
mod assistant;
pub mod cli;
mod clock;
mod config;
mod conversation;
mod encoding;
mod inbox;
mod keys;
mod operations;
mod server;
mod site;
mod store;
