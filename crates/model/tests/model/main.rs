//! The crate through its public API, against a server on loopback.

mod anthropic;
mod budget;
mod gemini;
mod history;
mod mock;
mod ollama;
mod openai;
mod settings;
mod streaming;
mod tools;
