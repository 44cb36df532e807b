//! Drives the real `webnav` binary, with a real database, against a mock shop and a scripted model.
//!
//! With `WEBNAV_TEST_POSTGRES` set to a server's URL, each test gets a database of its own there.

mod support;

mod agents;
mod dashboard_access;
mod guided_purchase;
mod leads;
mod person;
mod takeover;
mod two_servers;
mod webhook;
