//! Reads wire types from JSON that the browser has already parsed.
//!
//! The widget uses this in place of the derived `Deserialize`, whose visitors and error texts would be a
//! large part of its download. It also lets an old widget skip what a newer server has added.

use serde::Deserialize;
use serde::de::value::StrDeserializer;

use crate::{Event, InputKind, Mark, Speaker, Tag, Tone};

/// A parsed JSON value.
pub trait Json: Sized {
    fn member(&self, name: &str) -> Option<Self>;
    fn item(&self, index: usize) -> Option<Self>;
    fn text(&self) -> Option<String>;
    fn number(&self) -> Option<u32>;
    fn flag(&self) -> Option<bool>;

    /// A member, or its default when it is missing or of another type.
    fn get<T: FromJson + Default>(&self, name: &str) -> T {
        self.member(name).and_then(|member| T::from_json(&member)).unwrap_or_default()
    }
}

pub trait FromJson: Sized {
    fn from_json(json: &impl Json) -> Option<Self>;
}

impl FromJson for String {
    fn from_json(json: &impl Json) -> Option<Self> {
        json.text()
    }
}

impl FromJson for u32 {
    fn from_json(json: &impl Json) -> Option<Self> {
        json.number()
    }
}

impl FromJson for bool {
    fn from_json(json: &impl Json) -> Option<Self> {
        json.flag()
    }
}

impl<T: FromJson> FromJson for Option<T> {
    fn from_json(json: &impl Json) -> Option<Self> {
        Some(T::from_json(json))
    }
}

impl<T: FromJson> FromJson for Vec<T> {
    fn from_json(json: &impl Json) -> Option<Self> {
        let mut items = Vec::new();
        for item in (0..).map_while(|index| json.item(index)) {
            if let Some(item) = T::from_json(&item) {
                items.push(item);
            }
        }
        Some(items)
    }
}

impl FromJson for Mark {
    fn from_json(json: &impl Json) -> Option<Self> {
        Some(if let Some(name) = json.text() {
            (name == "close").then_some(Mark::Close)?
        } else if let Some(text) = json.member("text") {
            Mark::Text(text.text()?)
        } else if let Some(tag) = json.member("open") {
            // A `Close` follows, so an unknown element still has to open something.
            Mark::Open(Tag::from_json(&tag).unwrap_or(Tag::P))
        } else if let Some(start) = json.member("list") {
            Mark::List(start.number()?)
        } else {
            Mark::Link(json.member("link")?.text()?)
        })
    }
}

impl FromJson for Event {
    fn from_json(json: &impl Json) -> Option<Self> {
        Some(if let Some(patch) = json.member("patch") {
            Event::Patch(FromJson::from_json(&patch)?)
        } else if let Some(entry) = json.member("entry") {
            Event::Entry(Box::new(FromJson::from_json(&entry)?))
        } else if let Some(state) = json.member("state") {
            Event::State(Box::new(FromJson::from_json(&state)?))
        } else {
            Event::Conversation(json.member("conversation")?.text()?)
        })
    }
}

/// Lets the derived code name the variants, without the text of its errors.
#[derive(Debug)]
struct UnknownName;

impl std::fmt::Display for UnknownName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("unknown name")
    }
}

impl std::error::Error for UnknownName {}

impl serde::de::Error for UnknownName {
    fn custom<T>(_: T) -> Self {
        Self
    }
}

macro_rules! by_name {
    ($($type:ty),*) => {$(
        impl FromJson for $type {
            fn from_json(json: &impl Json) -> Option<Self> {
                Self::deserialize(StrDeserializer::<UnknownName>::new(&json.text()?)).ok()
            }
        }
    )*};
}
by_name!(InputKind, Speaker, Tag, Tone);
