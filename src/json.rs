//! JSON through the browser's own parser, so that the wasm carries none.

use js_sys::{JSON, Object, Reflect};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use webnav_protocol::{FromJson, Json};

pub struct Parsed(pub JsValue);

impl Parsed {
    fn at(&self, key: JsValue) -> Option<Self> {
        // `Reflect.get` would throw, which is slow.
        let object = self.0.is_object().then_some(&self.0)?;
        Reflect::get(object, &key).ok().filter(|value| !value.is_null_or_undefined()).map(Parsed)
    }
}

impl Json for Parsed {
    fn member(&self, name: &str) -> Option<Self> {
        self.at(name.into())
    }

    fn item(&self, index: usize) -> Option<Self> {
        self.at((index as u32).into())
    }

    fn text(&self) -> Option<String> {
        self.0.as_string()
    }

    fn number(&self) -> Option<u32> {
        self.0.as_f64().map(|number| number as u32)
    }

    fn flag(&self) -> Option<bool> {
        self.0.as_bool()
    }
}

pub fn parse<T: FromJson>(text: &str) -> Option<T> {
    T::from_json(&Parsed(JSON::parse(text).ok()?))
}

pub fn stringify(value: &impl Serialize) -> String {
    let text = serde_wasm_bindgen::to_value(value).ok().and_then(|value| JSON::stringify(&value).ok());
    text.and_then(|text| text.as_string()).unwrap_or_default()
}

/// A plain object of strings, as events hand to the page.
pub fn object(members: &[(&str, &str)]) -> JsValue {
    let object = Object::new();
    for &(name, value) in members {
        _ = Reflect::set(&object, &name.into(), &value.into());
    }
    object.into()
}
