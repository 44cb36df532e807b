//! Pure rules that turn tool results, schemas and Markdown into the types of `webnav-protocol`. No I/O.
//!
//! `docs/cards.md` describes the same rules for merchants.

mod draw;
pub mod form;
pub mod link;
mod listing;
mod loose;
pub mod markdown;
pub mod money;
mod names;
mod number;
mod plain;
mod redact;
mod result;
pub mod strings;
mod timestamp;
mod validator;
pub mod write;

pub use draw::{CardContext, Drawn};
pub use listing::{Listing, listings};
pub use money::Price;
pub use names::{humanise, words};
pub use plain::plain_text;
pub use redact::redact;
pub use result::{AUTH_REQUIRED, Attachment, TOOL_ERROR, ToolResult, Verdict};
pub use strings::{Lang, Replacements, Strings};
pub use validator::Validator;
