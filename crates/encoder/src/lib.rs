//! A local text encoder: texts that mean the same get similar vectors, whatever their language.
//!
//! [`Encoder`] is what a server holds. It fetches the model, loads it at the first search, and works
//! on threads of its own. [`Model`] is the blocking core, which reads BERT, XLM-RoBERTa and ModernBERT
//! models in the layout of sentence-transformers.
//!
//! The layers' weights are held as 8-bit integers, and the token table, which is most of a multilingual
//! model, stays on disk. That is why the few lines that join rten's kernels are ours: a general runtime
//! holds the whole model as floats, in ten times the memory.

mod encoder;
mod hub;
mod model;
mod network;
mod source;
mod status;
mod store;
mod tokenizer;
mod vector;

pub use encoder::{Encoder, MAX_WAITING_MESSAGES};
pub use hub::Hub;
pub use model::Model;
pub use source::{DEFAULT_MODEL, Source};
pub use status::Status;
pub use vector::Vector;
