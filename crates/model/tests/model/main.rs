//! The crate through its public API, against a server on loopback.

mod anthropic;
mod arguments;
mod budget;
mod gemini;
mod history;
mod mock;
mod ollama;
mod openai;
mod responses;
mod retries;
mod settings;
mod streaming;
mod thinking;
mod tools;
