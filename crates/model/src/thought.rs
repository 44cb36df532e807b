//! The reasoning behind a call, which some providers want back beside it.
//!
//! It travels in [`ToolCall::signature`](crate::ToolCall::signature): Gemini's signature as it came,
//! which is base64, and anyone else's thoughts as a JSON list. Each wire sends back only its own
//! kind, so a stored conversation outlives a change of provider.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// `Thinking` and `RedactedThinking` serialise as Anthropic's content blocks.
#[derive(Deserialize, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Thought {
    Thinking {
        thinking: String,
        signature: String,
    },
    RedactedThinking {
        data: String,
    },
    /// The `reasoning_content` of DeepSeek and others.
    Reasoning {
        text: String,
    },
    /// A reasoning item of OpenAI's Responses API.
    Encrypted {
        data: String,
    },
    /// The encrypted `reasoning_details` of OpenRouter.
    Details {
        items: Vec<Value>,
    },
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Signature<'a>(pub Option<&'a str>);

impl<'a> Signature<'a> {
    pub(crate) fn of(thoughts: &[Thought]) -> Option<String> {
        if thoughts.is_empty() { None } else { serde_json::to_string(thoughts).ok() }
    }

    pub(crate) fn gemini(self) -> Option<&'a str> {
        self.0.filter(|signature| !signature.starts_with('['))
    }

    pub(crate) fn thinking_blocks(self) -> impl Iterator<Item = Thought> {
        self.thoughts()
            .filter(|thought| matches!(thought, Thought::Thinking { .. } | Thought::RedactedThinking { .. }))
    }

    pub(crate) fn reasoning(self) -> Option<String> {
        self.thoughts().find_map(|thought| match thought {
            Thought::Reasoning { text } => Some(text),
            _ => None,
        })
    }

    pub(crate) fn encrypted(self) -> impl Iterator<Item = String> {
        self.thoughts().filter_map(|thought| match thought {
            Thought::Encrypted { data } => Some(data),
            _ => None,
        })
    }

    pub(crate) fn details(self) -> Option<Vec<Value>> {
        self.thoughts().find_map(|thought| match thought {
            Thought::Details { items } => Some(items),
            _ => None,
        })
    }

    fn thoughts(self) -> std::vec::IntoIter<Thought> {
        self.0.and_then(|json| serde_json::from_str::<Vec<_>>(json).ok()).unwrap_or_default().into_iter()
    }
}
