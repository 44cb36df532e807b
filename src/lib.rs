//! The Webnav chat widget. The loader in `www/` makes a frame and calls [`start`], which fills the frame.
//!
//! Components send messages to the [`Chat`]. It runs the session's reducer and hands the commands that
//! result to the runtime, which talks to the browser and changes the signals that components read.

pub mod browser;
mod calls;
mod chat;
mod components;
mod runtime;
mod site;
mod state;
mod view;

use leptos::mount::mount_to_renderer;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use crate::browser::shell::Shell;
pub use crate::chat::Chat;
use crate::components::App;

/// Returns the function through which the loader passes the page's calls and other tabs' notes.
#[wasm_bindgen]
pub fn start(shell: Shell) -> JsValue {
    let chat = mount(shell);
    let call = move |name: String, first, second| calls::answer(chat, &name, first, second);
    Closure::<dyn Fn(String, JsValue, JsValue) -> JsValue>::new(call).into_js_value()
}

/// Fills the loader's frame until its signal is aborted, which drops every node, signal, timer and stream.
pub fn mount(shell: Shell) -> Chat {
    let owner = Owner::new();
    let (chat, mounted) = owner.with(|| {
        let chat = Chat::new(shell.clone());
        provide_context(chat);
        (chat, mount_to_renderer(&shell.part(".body"), App))
    });
    shell.on_end(move || {
        drop(mounted);
        owner.unset_with_forced_cleanup();
    });
    chat
}
