//! The Webnav server. docs/architecture.md is its map.
//!
//! The modules stand in layers, and each imports only those listed after it. A test holds them to that.

// Wiring: the only places that know every part.
pub mod cli;

mod server;

// The three entrances, and the state that their handlers share.
pub mod admin;

mod agent;

mod api;

mod app;

// A message or a press goes to its feature.
mod dispatch;

mod assistant;

mod checkout;

mod inbox;

// What the features stand on.
mod conversation;

mod shop;

mod button;

mod help;

mod site;

mod staff;

mod outbox;

mod db;

mod base;
