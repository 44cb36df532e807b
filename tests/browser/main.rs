//! The widget's components in a real browser, through `wasm-pack test`.
#![cfg(target_arch = "wasm32")]

mod cards;
mod links;
mod prose;
mod transcript;
mod widget;
mod wire;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
