//! The browser's services, and the loader's. Nothing here draws.

pub mod clock;
pub mod dom;
pub mod json;
pub mod links;
pub mod shell;
pub mod storage;
pub mod transport;

use leptos::prelude::window;
use wasm_bindgen::UnwrapThrowExt;

/// 128 random bits. A first message's id stands for its conversation, so nobody must be able to guess it.
pub fn random_id() -> String {
    let mut bytes = [0; 16];
    window().crypto().and_then(|crypto| crypto.get_random_values_with_u8_array(&mut bytes)).unwrap_throw();
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
