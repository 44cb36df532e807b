//! The widget's parts in a real browser, through `wasm-pack test`.
#![cfg(target_arch = "wasm32")]

mod cards;
mod identity;
mod links;
mod prose;
mod stage;
mod transcript;
mod wire;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
