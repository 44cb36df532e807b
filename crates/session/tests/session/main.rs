//! The session's rules, each driven by the messages that a browser would send.

mod connection;
mod entries;
mod forms;
mod identity;
mod seeded;
mod tab;
mod tabs;
mod thread;
