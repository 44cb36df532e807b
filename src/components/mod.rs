//! Everything that is drawn.
//!
//! Leptos builds a nested element that is wholly static through `innerHTML`, which Trusted Types forbid.
//! Such an element needs a component of its own, as `Dots` has. The build fails if one slips in.

mod button;
mod card;
mod icon;
mod link;
mod panel;
mod text;
mod transcript;

pub use panel::App;
