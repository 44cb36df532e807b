//! Streaming, tool-calling clients for OpenAI-compatible servers, Anthropic, Gemini and Ollama.
//!
//! The four wires are spoken directly, on reqwest and sse-core. genai 0.7.2 drops tool-call deltas
//! that have no `index`, merges calls that share one and empties arguments sent as an object. It
//! does so in a private stream decoder, so mending that means decoding each frame a second time,
//! and it already builds a JSON tree for every token. Here a token is read into borrowed structs.
//!
//! ```no_run
//! use webnav_model::{Chunk, Message, Model, Request, Tools};
//!
//! # async fn greet(tls: rustls::ClientConfig) -> Result<(), webnav_model::Error> {
//! let model = Model::new("ollama:qwen3", None, None, tls)?;
//! let messages = [Message::User("Hello".into())];
//! let request = Request { system: "Be brief.", messages: &messages, tools: &Tools::default() };
//! let mut reply = model.reply(request).await?;
//! while let Chunk::Text(text) = reply.next().await? {
//!     print!("{text}");
//! }
//! # Ok(())
//! # }
//! ```

mod budget;
mod draft;
mod endpoint;
mod error;
mod frames;
mod history;
mod message;
mod model;
mod names;
mod reply;
mod schema;
mod thought;
mod tools;
mod wire;

pub use budget::{estimate_tokens, trim};
pub use error::Error;
pub use message::{Message, ToolCall};
pub use model::{Model, Request};
pub use reply::{Chunk, Reply};
pub use secrecy::SecretString;
pub use tools::{ToolSpec, Tools};

/// The most tokens that a provider is asked to write in one reply, reasoning included.
pub const MAX_OUTPUT_TOKENS: u32 = 4096;

/// The most text and tool calls that one reply may hold, for servers that ignore the token cap.
pub const MAX_OUTPUT_BYTES: usize = 256 * 1024;
