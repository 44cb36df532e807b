//! State that only the screen needs.

mod log;
mod panel;
mod transcript;

pub use log::{Log, entry_id};
pub use panel::{Notice, Panel};
pub use transcript::{Row, Transcript};
