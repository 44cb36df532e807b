//! Each provider's requests and frames, and what they have in common.

mod anthropic;
mod dialect;
mod gemini;
mod ollama;
mod openai;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::draft::Draft;
use crate::history::Step;
use crate::{Error, ToolSpec};
pub(crate) use dialect::{Dialect, Quirk, Quirks};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Provider {
    OpenAi,
    Anthropic,
    Gemini,
    Ollama,
}

pub(crate) struct Prompt<'a> {
    pub model: &'a str,
    pub system: &'a str,
    pub steps: &'a [Step<'a>],
    pub tools: Option<&'a RawValue>,
    pub quirks: Quirks,
}

impl Provider {
    pub(crate) const ALL: [Self; 4] = [Self::OpenAi, Self::Anthropic, Self::Gemini, Self::Ollama];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
        }
    }

    pub(crate) fn default_url(self) -> &'static str {
        match self {
            Self::OpenAi => "https://api.openai.com",
            Self::Anthropic => "https://api.anthropic.com",
            Self::Gemini => "https://generativelanguage.googleapis.com",
            Self::Ollama => "http://127.0.0.1:11434",
        }
    }

    pub(crate) fn declare(self, tools: &[ToolSpec]) -> Box<RawValue> {
        let declarations = match self {
            Self::OpenAi | Self::Ollama => openai::declare(tools),
            Self::Anthropic => anthropic::declare(tools),
            Self::Gemini => gemini::declare(tools),
        };
        to_raw_value(&declarations).expect("a JSON value serialises")
    }

    /// The history comes last, so that each request starts with the bytes of the one before.
    pub(crate) fn body(self, prompt: &Prompt) -> String {
        match self {
            Self::OpenAi => openai::body(prompt),
            Self::Anthropic => anthropic::body(prompt),
            Self::Gemini => gemini::body(prompt),
            Self::Ollama => ollama::body(prompt),
        }
    }

    pub(crate) fn read(self, frame: &str, draft: &mut Draft) -> Result<(), Error> {
        match self {
            Self::OpenAi => openai::read(frame, draft),
            Self::Anthropic => anthropic::read(frame, draft),
            Self::Gemini => gemini::read(frame, draft),
            Self::Ollama => ollama::read(frame, draft),
        }
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("requests have only string keys")
}

/// A string that borrows from its frame unless it has escapes. A bare `Option<Cow>` always copies.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

fn text<'a>(text: &'a Option<Text>) -> &'a str {
    text.as_ref().map_or("", |text| &text.0)
}

/// Arguments come as JSON text in a string, or as the object itself.
fn arguments_text(arguments: Option<&RawValue>) -> Result<Cow<'_, str>, Error> {
    match arguments.map_or("", RawValue::get) {
        string if string.starts_with('"') => Ok(serde_json::from_str::<Text>(string)?.0),
        json => Ok(json.into()),
    }
}

/// The sentence in an error body, in any of the shapes that servers give it.
pub(crate) fn error_message(body: &Value) -> Option<String> {
    match body {
        Value::String(sentence) => Some(sentence.clone()),
        Value::Array(errors) => error_message(errors.first()?),
        // FastAPI puts the name of the offending member in `loc`, and not in its message.
        _ if body["loc"].is_array() => Some(format!("{} at {}", body["msg"].as_str()?, body["loc"])),
        // OpenRouter's own sentence only says that the provider behind it complained.
        _ if body["metadata"]["raw"].is_string() => error_message(&body["metadata"]["raw"]),
        _ => ["message", "error", "detail"].iter().find_map(|key| error_message(body.get(key)?)),
    }
}

/// An error that came inside a stream, after the status 200.
fn stream_error(error: &Value) -> Error {
    let code = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
    let status = code.filter(|code| (400..600).contains(code)).unwrap_or(match error["type"].as_str() {
        Some("invalid_request_error") => 400,
        Some("rate_limit_error") => 429,
        Some("overloaded_error") => 529,
        _ => 500,
    });
    Error::Provider { status, message: error_message(error).unwrap_or_else(|| "no reason given".into()) }
}
