//! A tool as `tools/list` describes it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::schema;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub title: Option<String>,
    pub description: String,
    pub input_schema: Value,
    pub annotations: Annotations,
}

/// What the server claims about a tool. `None` where it says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Annotations {
    #[serde(rename = "readOnlyHint", skip_serializing_if = "Option::is_none")]
    pub read_only: Option<bool>,
    #[serde(rename = "destructiveHint", skip_serializing_if = "Option::is_none")]
    pub destructive: Option<bool>,
    #[serde(rename = "idempotentHint", skip_serializing_if = "Option::is_none")]
    pub idempotent: Option<bool>,
    #[serde(rename = "openWorldHint", skip_serializing_if = "Option::is_none")]
    pub open_world: Option<bool>,
}

impl Tool {
    /// Only the name is required. None too for a tool that we cannot call: one that is only for the server's
    /// own MCP app, or that runs only as a task.
    pub(crate) fn from_listing(listing: &Value) -> Option<Self> {
        let visibility = listing["_meta"]["ui"]["visibility"].as_array();
        let is_for_app = visibility.is_some_and(|callers| !callers.iter().any(|caller| caller == "model"));
        if is_for_app || listing["execution"]["taskSupport"] == "required" {
            return None;
        }
        let mut input_schema = match &listing["inputSchema"] {
            schema @ Value::Object(_) => schema.clone(),
            _ => json!({"type": "object", "properties": {}}),
        };
        schema::mend(&mut input_schema);
        let text = |value: &Value| value.as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned);
        let hints = &listing["annotations"];
        let hint = |name| hints[name].as_bool().or_else(|| hints[name].as_str()?.to_lowercase().parse().ok());
        Some(Self {
            name: text(&listing["name"])?,
            title: text(&listing["title"]).or_else(|| text(&hints["title"])),
            description: text(&listing["description"]).unwrap_or_default(),
            input_schema,
            annotations: Annotations {
                read_only: hint("readOnlyHint"),
                destructive: hint("destructiveHint"),
                idempotent: hint("idempotentHint"),
                open_world: hint("openWorldHint"),
            },
        })
    }
}
