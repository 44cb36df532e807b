//! Conversations: turns that change them, and streams that follow them.

mod action;
mod basket;
mod confirming;
mod follow;
mod forms;
mod lobby;
mod memory;
mod menu;
mod recovery;
mod request;
mod room;
mod tools;
mod turn;

pub use action::Action;
pub use follow::Follower;
pub use lobby::Lobby;
pub use memory::Memory;
pub use menu::{menu, tool_button};
pub use recovery::watch_turns;
pub use request::{Request, Started, handle, receive, start};
pub use room::Rooms;
pub use tools::{Asked, Shown, ask, show};
pub use turn::{Turn, Visit, paragraph};
