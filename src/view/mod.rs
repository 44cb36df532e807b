//! How `view!` becomes DOM nodes. Components import this module's names in place of `leptos::prelude`.
//!
//! Leptos normally gives every piece of markup a type of its own, and compiles code to build, patch and drop
//! each of them. That would nearly double the widget's download. Here `view!` builds each element at once,
//! and the reactive owner holds its listeners and effects until the component is cleaned up.

mod flow;
mod html;
mod markup;

pub use leptos::prelude::{
    CollectView, Get, IntoView, Read, ReadUntracked, RwSignal, Set, Write, document, event_target,
    event_target_value, expect_context, on_cleanup, provide_context, use_context, window,
};
pub use leptos::{component, either::Either, view};

pub use self::flow::{Derived, Each, Redrawn, When, With};
pub use self::html::{Html, effect, keep};
pub use self::markup::Markup;
