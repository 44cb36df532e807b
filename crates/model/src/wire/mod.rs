//! Each provider's requests and frames, and what they have in common.

mod anthropic;
mod chat;
mod gemini;
mod ollama;
mod responses;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::dialect::{Dialect, Quirk};
use crate::draft::Draft;
use crate::history::Step;
use crate::{Error, ToolSpec};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wire {
    /// OpenAI's Chat Completions.
    Chat,
    /// OpenAI's Responses API.
    Responses,
    Anthropic,
    Gemini,
    Ollama,
}

pub(crate) struct Prompt<'a> {
    pub model: &'a str,
    pub system: &'a str,
    pub steps: &'a [Step<'a>],
    pub tools: Option<&'a RawValue>,
    /// The members that ask for more or less thinking.
    pub thinking: Option<&'a Value>,
    pub max_output_tokens: u32,
    pub dialect: Dialect,
}

impl Prompt<'_> {
    /// Sealed thoughts go back only within their own turn, and only while tools are still offered.
    fn sends_back_thoughts_of(&self, step: usize) -> bool {
        let is_in_last_turn = !self.steps[step..].iter().any(|step| matches!(step, Step::User(_)));
        is_in_last_turn && self.tools.is_some() && !self.dialect.has(Quirk::NoPastThoughts)
    }
}

impl Wire {
    pub(crate) const COUNT: usize = 5;

    pub(crate) fn declare(self, tools: &[ToolSpec]) -> Box<RawValue> {
        let declarations = match self {
            Self::Chat | Self::Ollama => tools.iter().map(chat::declare).collect(),
            Self::Responses => tools.iter().map(responses::declare).collect(),
            Self::Anthropic => anthropic::declare(tools),
            Self::Gemini => gemini::declare(tools),
        };
        to_raw_value(&declarations).expect("a JSON value serialises")
    }

    /// The history comes last, so that each request starts with the bytes of the one before.
    pub(crate) fn body(self, prompt: &Prompt) -> String {
        match self {
            Self::Chat => chat::body(prompt),
            Self::Responses => responses::body(prompt),
            Self::Anthropic => anthropic::body(prompt),
            Self::Gemini => gemini::body(prompt),
            Self::Ollama => ollama::body(prompt),
        }
    }

    pub(crate) fn read(self, frame: &str, draft: &mut Draft) -> Result<(), Error> {
        match self {
            Self::Chat => chat::read(frame, draft),
            Self::Responses => responses::read(frame, draft),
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
