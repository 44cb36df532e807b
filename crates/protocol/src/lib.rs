//! Wire types shared by the Webnav widget and server. No I/O, no floats, no maps.
//!
//! A page may stay open while its server is upgraded. So a member that holds its default is left out of the
//! JSON, an unknown member is ignored, and an unknown name reads as its enum's plainest variant.

mod card;
mod chat;
mod site;
mod text;
mod wire_struct;

pub use card::{Button, Card, Choice, Field, Input, InputKind, Line, Product, Step, Submit, Tone};
pub use chat::{ChatRequest, Completed, Entry, Event, Lead, Patch, Refusal, Speaker, State, code};
pub use site::{AgentTool, Pair, Preview, SiteProfile};
pub use text::{Mark, Tag};
pub use wire_struct::{WireStruct, is_default, read_struct, read_value};

/// The longest message that a shopper may send, in characters.
pub const MAX_MESSAGE_CHARS: usize = 4000;
