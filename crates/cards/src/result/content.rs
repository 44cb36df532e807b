//! MCP's content blocks.

use serde_json::Value;

use super::envelope::{CODE, code_in, is_envelope};
use crate::loose::{self, embedded};

/// The text of a result's blocks, by who may read it.
#[derive(Default)]
pub(super) struct Texts {
    pub for_everyone: Vec<String>,
    pub for_model: Vec<String>,
}

pub(super) fn is_content(content: &Value) -> bool {
    let is_block = |block: &Value| block.is_string() || block.get("type").or(block.get("text")).is_some();
    loose::entries(content).iter().all(is_block)
}

impl Texts {
    /// Pictures and sound have no text.
    pub fn read(content: Value) -> Texts {
        let mut texts = Texts::default();
        let blocks = match content {
            Value::Array(blocks) => blocks,
            lone => vec![lone],
        };
        for block in blocks {
            let list = if is_for_model(&block) { &mut texts.for_model } else { &mut texts.for_everyone };
            list.extend(text(block));
        }
        texts
    }

    /// Whether `structuredContent` only wraps what the model alone may read. Python's SDKs copy whatever a
    /// tool returns there, blocks included.
    pub fn hides(&self, structured: &Value) -> bool {
        if self.for_model.is_empty() {
            return false;
        }
        let is_hidden = |copy: &Value| {
            is_for_model(copy)
                || copy.as_str().is_some_and(|copy| self.for_model.iter().any(|text| text == copy))
        };
        loose::entries(structured.get("result").unwrap_or(structured)).iter().any(is_hidden)
    }
}

fn is_for_model(block: &Value) -> bool {
    let audience = loose::entries(&block["annotations"]["audience"]);
    !audience.is_empty() && !audience.iter().any(|role| role == "user")
}

fn text(mut block: Value) -> Option<String> {
    let place = ["/text", "/resource/text"].into_iter().find(|place| block.pointer(place).is_some());
    match place.and_then(|place| block.pointer_mut(place)).map(Value::take) {
        Some(Value::String(text)) => Some(text),
        Some(Value::Null) => None,
        Some(json) => Some(json.to_string()),
        None => block.as_str().map(str::to_owned),
    }
}

/// Sorts text blocks into JSON and prose.
pub(super) fn sort_blocks(blocks: Vec<String>, is_error: bool) -> (Vec<Value>, Vec<String>) {
    let (mut json, mut prose) = (Vec::new(), Vec::new());
    for text in blocks {
        // Python's SDK puts "Error executing tool NAME: " before what a tool raised.
        let raised = || embedded(&text[text.find('{')?..]).filter(|it| code_in(it, CODE).is_some());
        match embedded(&text).or_else(|| is_error.then(raised)?) {
            Some(value) => json.push(value),
            None if text.trim().is_empty() => {}
            None => prose.push(text.trim().to_owned()),
        }
    }
    // Python's SDK also sends a list as one block for each entry.
    let is_list = json.len() > 1 && !json.iter().any(|it| is_envelope(it) || code_in(it, CODE).is_some());
    (if is_list { vec![Value::Array(json)] } else { json }, prose)
}
