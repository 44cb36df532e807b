//! Anthropic's Messages API.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Prompt, Text, Wire, text, to_json};
use crate::calls::CallDelta;
use crate::draft::Draft;
use crate::history::Step;
use crate::thought::Thought;
use crate::tools::Arguments;
use crate::{Error, ToolSpec, refusal};

pub(super) fn declare(tools: &[ToolSpec]) -> Value {
    let declare = |ToolSpec { name, description, schema }: &ToolSpec| json!({ "name": name, "description": description, "input_schema": schema });
    let mut declarations: Vec<_> = tools.iter().map(declare).collect();
    if let Some(last) = declarations.last_mut() {
        last["cache_control"] = json!(CACHE);
    }
    declarations.into()
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    max_tokens: u32,
    #[serde(flatten)]
    thinking: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[Block<'a>; 1]>,
    messages: Vec<Turn<'a>>,
}

#[derive(Serialize)]
struct Kind {
    r#type: &'static str,
}

/// Asks for the prompt to be cached up to here.
const CACHE: Kind = Kind { r#type: "ephemeral" };

#[derive(Serialize)]
struct Turn<'a> {
    role: &'static str,
    content: Vec<Block<'a>>,
}

#[derive(Serialize)]
struct Block<'a> {
    #[serde(flatten)]
    content: Content<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<Kind>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Content<'a> {
    Text {
        text: &'a str,
    },
    ToolUse {
        id: &'a str,
        name: &'a str,
        input: &'a Arguments<'a>,
    },
    ToolResult {
        tool_use_id: &'a str,
        content: &'a str,
    },
    #[serde(untagged)]
    Thought(Thought),
}

pub(super) fn body(prompt: &Prompt) -> String {
    let mut messages: Vec<Turn> = Vec::with_capacity(prompt.steps.len() * 2);
    let mut add = |role, content| {
        let block = Block { content, cache_control: None };
        match messages.last_mut() {
            Some(turn) if turn.role == role => turn.content.push(block),
            _ => messages.push(Turn { role, content: vec![block] }),
        }
    };
    for (at, step) in prompt.steps.iter().enumerate() {
        match step {
            Step::User(text) => add("user", Content::Text { text }),
            Step::Assistant { text, calls } => {
                let mut said = (!text.is_empty()).then_some(Content::Text { text });
                for call in calls {
                    if prompt.sends_back_thoughts_of(at) {
                        call.signature
                            .thinking_blocks()
                            .for_each(|it| add("assistant", Content::Thought(it)));
                    }
                    let called = Content::ToolUse { id: &call.id, name: &call.name, input: &call.arguments };
                    if let Some(said) = said.take() {
                        add("assistant", said);
                    }
                    add("assistant", called);
                }
                if let Some(said) = said {
                    add("assistant", said);
                }
                for call in calls {
                    add("user", Content::ToolResult { tool_use_id: &call.id, content: call.result() });
                }
            }
        }
    }
    if let Some(last) = messages.last_mut().and_then(|turn| turn.content.last_mut()) {
        last.cache_control = Some(CACHE);
    }
    let system = Block { content: Content::Text { text: prompt.system }, cache_control: Some(CACHE) };
    let past_tools = if prompt.tools.is_none() { declare_past_tools(prompt.steps) } else { None };
    to_json(&Body {
        model: prompt.model,
        stream: true,
        max_tokens: prompt.max_output_tokens,
        thinking: prompt.thinking,
        tools: prompt.tools.or(past_tools.as_deref()),
        tool_choice: past_tools.is_some().then_some(Kind { r#type: "none" }),
        system: (!prompt.system.is_empty()).then_some([system]),
        messages,
    })
}

/// A history with calls may be refused unless tools are declared, even when none is on offer.
fn declare_past_tools(steps: &[Step]) -> Option<Box<RawValue>> {
    let calls = steps.iter().flat_map(|step| match step {
        Step::Assistant { calls, .. } => calls.as_slice(),
        Step::User(_) => &[],
    });
    let names: BTreeSet<&str> = calls.map(|call| &*call.name).collect();
    let tools = names.into_iter().map(|name| ToolSpec {
        name: name.to_owned(),
        description: "Not available now.".into(),
        schema: json!({ "type": "object" }),
    });
    let tools: Vec<_> = tools.collect();
    (!tools.is_empty()).then(|| Wire::Anthropic.declare(&tools))
}

/// One struct holds every kind of event, because serde would buffer a tagged enum before reading it.
#[derive(Deserialize)]
struct Frame<'a> {
    #[serde(borrow)]
    r#type: Option<Text<'a>>,
    index: Option<i64>,
    message: Option<Opening>,
    content_block: Option<NewBlock<'a>>,
    delta: Option<Delta<'a>>,
    usage: Option<Usage>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Opening {
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct NewBlock<'a> {
    #[serde(borrow)]
    r#type: Text<'a>,
    text: Option<Text<'a>>,
    id: Option<Text<'a>>,
    name: Option<Text<'a>>,
    input: Option<&'a RawValue>,
    thinking: Option<Text<'a>>,
    signature: Option<Text<'a>>,
    data: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    #[serde(borrow)]
    text: Option<Text<'a>>,
    partial_json: Option<Text<'a>>,
    thinking: Option<Text<'a>>,
    signature: Option<Text<'a>>,
    stop_reason: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

pub(super) fn read(frame: &str, draft: &mut Draft) -> Result<(), Error> {
    let Frame { r#type, index, message, content_block, delta, usage, error } = serde_json::from_str(frame)?;
    if let Some(error) = error {
        return Err(refusal::in_stream(&error));
    }
    // Counts are cumulative, and `input_tokens` leaves out the tokens read from or written to the cache.
    if let Some(usage) = usage.or(message.and_then(|opening| opening.usage)) {
        let input = [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
        draft.input_tokens = input.into_iter().flatten().fold(0, u64::saturating_add).max(draft.input_tokens);
        draft.output_tokens = usage.output_tokens.unwrap_or(draft.output_tokens);
    }
    if let Some(block) = content_block {
        match &*block.r#type.0 {
            "thinking" => {
                draft.start_thought(Thought::Thinking { thinking: String::new(), signature: String::new() });
                draft.think(text(&block.thinking), text(&block.signature))?;
            }
            "redacted_thinking" => {
                draft.start_thought(Thought::RedactedThinking { data: String::new() });
                draft.think(text(&block.data), "")?;
            }
            "tool_use" => {
                let arguments = block.input.map(RawValue::get).filter(|&input| input != "{}").unwrap_or("");
                let (id, name) = (text(&block.id), text(&block.name));
                draft.start_call(CallDelta { index, id, name, arguments, signature: None })?;
            }
            _ => draft.write(text(&block.text))?,
        }
    }
    if let Some(delta) = delta {
        draft.write(text(&delta.text))?;
        draft.think(text(&delta.thinking), text(&delta.signature))?;
        if let Some(Text(arguments)) = &delta.partial_json {
            draft.continue_call(CallDelta { index, arguments, ..CallDelta::default() })?;
        }
        if let Some(Text(reason)) = &delta.stop_reason {
            draft.stop(reason, matches!(&**reason, "end_turn" | "tool_use" | "stop_sequence"));
        }
    }
    if text(&r#type) == "message_stop" {
        draft.close();
    }
    Ok(())
}
