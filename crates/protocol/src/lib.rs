//! Wire types shared by the Webnav widget and server. No I/O, no floats, no maps.
//!
//! Every member that holds its default is left out of the JSON, and unknown members are ignored, so a
//! widget and a server from different releases still understand each other.

mod card;
mod chat;
mod read;
mod site;
mod text;

pub use card::{Button, Card, Choice, Field, Input, InputKind, Line, Product, Step, Submit, Tone};
pub use chat::{ChatRequest, Completed, Entry, Event, Lead, Patch, Refusal, Speaker, State, code};
pub use read::{FromJson, Json};
pub use site::{AgentTool, Pair, Preview, SiteProfile};
pub use text::{Mark, Tag};

/// The longest message that a shopper may send, in characters.
pub const MAX_MESSAGE_CHARS: usize = 4000;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares a struct whose members are all optional on the wire.
macro_rules! wire_struct {
    ($(#[$doc:meta])* $name:ident { $($(#[$member_doc:meta])* $member:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub struct $name {
            $(
                $(#[$member_doc])*
                #[serde(skip_serializing_if = "crate::is_default")]
                pub $member: $type,
            )*
        }

        impl crate::FromJson for $name {
            fn from_json(json: &impl crate::Json) -> Option<Self> {
                Some(Self { $($member: json.get(stringify!($member)),)* })
            }
        }
    };
}
use wire_struct;
