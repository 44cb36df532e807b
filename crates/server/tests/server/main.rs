//! Drives the real `webnav` binary, with a real database, against a mock shop and a scripted model.
//!
//! With `WEBNAV_TEST_POSTGRES` set to a server's URL, each test gets a database of its own there.
//! The tests that work only on PostgreSQL are ignored, so add `--include-ignored` to run them too.

mod support;

mod agents;
mod backups;
mod briefing;
mod catalogue_freshness;
mod chat_api;
mod confirmation;
mod confirmation_sequences;
mod crashes;
mod crawling;
mod dashboard_access;
mod dashboard_actions;
mod dashboard_records;
mod dashboard_settings;
mod error_codes;
mod exposure;
mod fixture;
mod guided_meaning;
mod guided_purchase;
mod guided_search;
mod help_pages;
mod identity;
mod layers;
mod leads;
mod limits;
mod mail;
mod misled_model;
mod model_check;
mod model_trouble;
mod monitoring;
mod opening;
mod order_promises;
mod outages;
mod overview;
mod person;
mod probe;
mod rate_limits;
mod real_servers;
mod repeats;
mod retention;
mod slow_clients;
mod staff;
mod stopping;
mod takeover;
mod threads;
mod two_servers;
mod unknown_outcome;
mod webhook;
mod with_model;
mod write_answers;
