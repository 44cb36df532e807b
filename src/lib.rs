//! The Webnav chat widget. The loader in `www/` makes the frame and calls [`start`]; this fills the frame.
//!
//! Each mounted widget has a wasm instance of its own, which is dropped whole. So whatever lasts as long as
//! the widget is leaked and shared as `&'static`.

pub mod card;
mod conversation;
pub mod dom;
pub mod identity;
pub mod json;
pub mod link;
mod memory;
mod panel;
pub mod prose;
mod shell;
pub mod transcript;
pub mod transport;
mod widget;

use wasm_bindgen::prelude::*;

/// Returns the function through which the loader passes the page's calls and other tabs' notes.
#[wasm_bindgen]
pub fn start(shell: shell::Shell) -> JsValue {
    let widget = widget::Widget::mount(shell);
    let call = move |name: JsValue, first: JsValue, second: JsValue| {
        widget.call(&name.as_string().unwrap_or_default(), first, second)
    };
    Closure::<dyn Fn(JsValue, JsValue, JsValue) -> JsValue>::new(call).into_js_value()
}
