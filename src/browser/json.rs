//! JSON through the browser's own parser, so that the wasm carries none.

use js_sys::{JSON, Object, Reflect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;

pub fn read<T: DeserializeOwned>(value: JsValue) -> Option<T> {
    serde_wasm_bindgen::from_value(value).ok()
}

pub fn write(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_or_default()
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Option<T> {
    read(JSON::parse(text).ok()?)
}

pub fn stringify(value: &impl Serialize) -> String {
    JSON::stringify(&write(value)).ok().and_then(|text| text.as_string()).unwrap_or_default()
}

/// The name that the wire gives a variant.
pub fn name_of(variant: &impl Serialize) -> String {
    write(variant).as_string().unwrap_or_default()
}

/// A member of an object that the page made. Anything but a string counts as empty.
pub fn text_member(object: &JsValue, name: &str) -> String {
    Reflect::get(object, &name.into()).ok().and_then(|member| member.as_string()).unwrap_or_default()
}

/// A plain object of strings, as events hand to the page.
pub fn object(members: &[(&str, &str)]) -> JsValue {
    let object = Object::new();
    for &(name, value) in members {
        _ = Reflect::set(&object, &name.into(), &value.into());
    }
    object.into()
}
