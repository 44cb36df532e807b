//! MCP's content blocks.

use serde_json::Value;

use super::envelope::{CODE, code_in, is_envelope};
use crate::link;
use crate::loose::{self, embedded};

/// A block that holds no text.
#[derive(Clone, Debug, PartialEq)]
pub enum Attachment {
    /// `name` may be empty.
    Link { name: String, url: String },
    /// A picture, a sound or a file that no web address leads to. This holds the block's type.
    Unshown(&'static str),
}

const ATTACHED: [&str; 4] = ["resource_link", "resource", "image", "audio"];

/// The text of a result's blocks, by who may read it, and what came beside the text.
#[derive(Default)]
pub(super) struct Texts {
    pub for_everyone: Vec<String>,
    pub for_model: Vec<String>,
    pub attachments: Vec<Attachment>,
}

pub(super) fn is_content(content: &Value) -> bool {
    let is_block = |block: &Value| block.is_string() || block.get("type").or(block.get("text")).is_some();
    loose::entries(content).iter().all(is_block)
}

impl Texts {
    pub fn read(content: Value) -> Texts {
        let mut texts = Texts::default();
        let blocks = match content {
            Value::Array(blocks) => blocks,
            lone => vec![lone],
        };
        for block in blocks {
            match (is_for_model(&block), attachment(&block)) {
                (true, Some(Attachment::Link { name, url })) => texts.for_model.push(format!("{name} {url}")),
                (true, _) => texts.for_model.extend(text(block)),
                (false, Some(attachment)) => texts.attachments.push(attachment),
                (false, None) => texts.for_everyone.extend(text(block)),
            }
        }
        texts
    }

    /// Whether `structuredContent` only wraps attachments, or what the model alone may read. Python's SDKs copy whatever a
    /// tool returns there, blocks included.
    pub fn hides(&self, structured: &Value) -> bool {
        if self.for_model.is_empty() && self.attachments.is_empty() {
            return false;
        }
        let is_hidden = |copy: &Value| {
            is_for_model(copy)
                || attachment(copy).is_some_and(|copy| self.attachments.contains(&copy))
                || copy.as_str().is_some_and(|copy| self.for_model.iter().any(|text| text == copy))
        };
        loose::entries(structured.get("result").unwrap_or(structured)).iter().any(is_hidden)
    }
}

fn is_for_model(block: &Value) -> bool {
    let audience = loose::entries(&block["annotations"]["audience"]);
    !audience.is_empty() && !audience.iter().any(|role| role == "user")
}

fn attachment(block: &Value) -> Option<Attachment> {
    let kind = ATTACHED.into_iter().find(|kind| block["type"] == *kind)?;
    let resource = block.get("resource").unwrap_or(block);
    if resource.get("text").is_some() {
        return None;
    }
    Some(match resource["uri"].as_str().and_then(link::checked) {
        Some(url) => Attachment::Link { name: loose::text(resource, &["title", "name"]), url },
        None => Attachment::Unshown(kind),
    })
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
