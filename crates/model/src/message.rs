//! What a conversation with a model is made of.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One item of the history, the same for every provider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    User(String),
    Assistant {
        text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        calls: Vec<ToolCall>,
    },
    /// What a tool answered. If no call comes before it, it is sent as the answer to a made-up call.
    Result {
        call_id: String,
        name: String,
        content: String,
    },
}

/// A tool that the model asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// The id is unique within its reply. One is made up if the provider gave none.
    pub id: String,
    /// The tool's real name, or whatever the model wrote if no tool has that name.
    pub name: String,
    /// If the model's arguments are not JSON, this is a string that holds their raw text.
    pub arguments: Value,
    /// Gemini's thought signature, or another provider's reasoning. The provider wants it sent back with
    /// the call, so store it, but show it to nobody.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}
