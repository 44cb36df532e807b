//! What a button asks the server to do.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use webnav_protocol::{Button, Pair};

/// It travels as the opaque `action` of a button. A browser can forge any of these, so none grants more than a visitor has anyway.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ButtonCommand {
    /// Shows a tool's form with `values` filled in, or asks for the tool if it takes no arguments.
    Open {
        tool: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        values: Vec<Pair>,
    },
    Submit {
        tool: String,
    },
    AddRow {
        tool: String,
        list: String,
    },
    Call {
        tool: String,
        arguments: Value,
    },
    Browse {
        from: usize,
    },
    Add {
        sku: String,
    },
    /// SKUs with their quantities, as a message asked for them.
    AddAll {
        items: Vec<(String, u32)>,
    },
    Quantity {
        sku: String,
        change: i32,
    },
    Basket,
    Checkout,
    Confirm(String),
    Cancel(String),
    /// Proposes a settled confirmation's write anew.
    Again(String),
    /// Carries on with the call that met a login card.
    Resume,
    /// Quotes the help passage under `heading` whose Markdown starts with `start`.
    Passage {
        heading: String,
        start: String,
    },
    /// Answers the last message again.
    Retry,
    /// Shows the shop's contact details and the form that reaches a person.
    Person,
    SendToPerson,
    LeavePerson,
}

impl ButtonCommand {
    pub fn encode(&self) -> String {
        serde_json::to_string(self).expect("a command is plain data")
    }

    pub fn button(&self, label: &str) -> Button {
        Button { label: label.to_owned(), action: self.encode(), ..Button::default() }
    }

    pub fn primary(&self, label: &str) -> Button {
        Button { primary: true, ..self.button(label) }
    }
}
