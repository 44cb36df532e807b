//! Streaming, tool-calling clients for OpenAI and its imitators, Anthropic, Gemini and Ollama.
//!
//! The five wires are spoken directly, on reqwest and sse-core, and a token is read into borrowed structs.
//! genai 0.7.2 drops tool-call deltas that have no `index`, merges calls that share one and empties
//! arguments sent as an object, all inside a private decoder. The types of async-openai 0.43 refuse an
//! event of a kind that they do not know, so each kind that OpenAI adds would fail replies.
//!
//! ```no_run
//! use webnav_model::{Chunk, Message, Model, Request, Settings, Tools};
//!
//! # async fn greet(tls: rustls::ClientConfig) -> Result<(), webnav_model::Error> {
//! let model = Model::new(&Settings::new("ollama:qwen3"), tls)?;
//! let messages = [Message::User("Hello".into())];
//! let request = Request { system: "Be brief.", messages: &messages, tools: &Tools::default() };
//! let mut reply = model.reply(request).await?;
//! while let Chunk::Text(text) = reply.next().await? {
//!     print!("{text}");
//! }
//! # Ok(())
//! # }
//! ```

mod arguments;
mod budget;
mod calls;
mod check;
mod dialect;
mod draft;
mod endpoint;
mod error;
mod frames;
mod history;
mod message;
mod model;
mod names;
mod refusal;
mod reply;
mod schema;
mod speech;
mod thinking;
mod thought;
mod tools;
mod wire;

pub use budget::{estimate_tokens, trim};
pub use error::Error;
pub use message::{Message, ToolCall};
pub use model::{Model, Request, Settings};
pub use reply::{Chunk, Reply};
pub use secrecy::SecretString;
pub use thinking::Thinking;
pub use tools::{ToolSpec, Tools};

/// The most tokens that a provider is asked to write in one reply, unless its [`Thinking`] is raised.
pub const MAX_OUTPUT_TOKENS: u32 = 4096;

/// The most text and tool calls that one reply may hold, for servers that ignore the token cap.
pub const MAX_OUTPUT_BYTES: usize = 256 * 1024;
