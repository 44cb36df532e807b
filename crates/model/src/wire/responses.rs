//! OpenAI's Responses API. Nothing is stored at the provider, so each request carries the whole history.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Prompt, Text, text, to_json};
use crate::calls::CallDelta;
use crate::dialect::Quirk;
use crate::draft::Draft;
use crate::history::Step;
use crate::thought::Thought;
use crate::{Error, ToolSpec, refusal};

/// This API is strict unless told otherwise, and strict mode makes every optional argument required.
pub(super) fn declare(ToolSpec { name, description, schema }: &ToolSpec) -> Value {
    json!({ "type": "function", "name": name, "description": description, "parameters": schema, "strict": false })
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    store: bool,
    max_output_tokens: u32,
    #[serde(flatten)]
    thinking: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "str::is_empty")]
    instructions: &'a str,
    input: Vec<Item<'a>>,
}

/// Items have no `id`, because the provider would look an id up among the items that it has stored.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'static str,
        content: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        phase: Option<&'static str>,
    },
    Reasoning {
        encrypted_content: String,
        summary: [(); 0],
    },
    FunctionCall {
        call_id: &'a str,
        name: &'a str,
        arguments: String,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: &'a str,
    },
}

pub(super) fn body(prompt: &Prompt) -> String {
    let mut input = Vec::with_capacity(prompt.steps.len() * 2);
    for (at, step) in prompt.steps.iter().enumerate() {
        let (text, calls) = match step {
            Step::User(content) => {
                input.push(Item::Message { role: "user", content, phase: None });
                continue;
            }
            Step::Assistant { text, calls } => (text, calls),
        };
        if prompt.sends_back_thoughts_of(at) {
            let thoughts = calls.iter().flat_map(|call| call.signature.encrypted());
            input
                .extend(thoughts.map(|encrypted_content| Item::Reasoning { encrypted_content, summary: [] }));
        }
        if !text.is_empty() {
            let phase = if calls.is_empty() { "final_answer" } else { "commentary" };
            let phase = (!prompt.dialect.has(Quirk::NoPhase)).then_some(phase);
            input.push(Item::Message { role: "assistant", content: text, phase });
        }
        input.extend(calls.iter().map(|call| Item::FunctionCall {
            call_id: &call.id,
            name: &call.name,
            arguments: to_json(&call.arguments),
        }));
        input.extend(
            calls.iter().map(|call| Item::FunctionCallOutput { call_id: &call.id, output: call.result() }),
        );
    }
    to_json(&Body {
        model: prompt.model,
        stream: true,
        store: false,
        max_output_tokens: prompt.max_output_tokens,
        thinking: prompt.thinking,
        tools: prompt.tools,
        instructions: prompt.system,
        input,
    })
}

/// One struct holds every kind of event, because serde would buffer a tagged enum before reading it.
#[derive(Deserialize)]
struct Frame<'a> {
    #[serde(borrow)]
    r#type: Option<Text<'a>>,
    delta: Option<Text<'a>>,
    item: Option<NewItem<'a>>,
    response: Option<Outcome>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct NewItem<'a> {
    #[serde(borrow)]
    r#type: Text<'a>,
    call_id: Option<Text<'a>>,
    name: Option<Text<'a>>,
    arguments: Option<Text<'a>>,
    encrypted_content: Option<Text<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Outcome {
    usage: Value,
    incomplete_details: Value,
    error: Value,
}

pub(super) fn read(frame: &str, draft: &mut Draft) -> Result<(), Error> {
    let Frame { r#type, delta, item, response, error } = serde_json::from_str(frame)?;
    if let Some(error) = error {
        return Err(refusal::in_stream(&error));
    }
    let outcome = response.unwrap_or_default();
    match (text(&r#type), item) {
        ("response.output_text.delta" | "response.refusal.delta", _) => draft.write(text(&delta))?,
        ("response.output_item.added", Some(item)) if item.r#type.0 == "message" => draft.write("\n\n")?,
        ("response.output_item.done", Some(item)) => read_item(&item, draft)?,
        (event @ ("response.completed" | "response.incomplete"), _) => {
            let reason = outcome.incomplete_details["reason"].as_str().unwrap_or("incomplete");
            draft.stop(reason, event == "response.completed");
            draft.close();
            draft.input_tokens = outcome.usage["input_tokens"].as_u64().unwrap_or(0);
            draft.output_tokens = outcome.usage["output_tokens"].as_u64().unwrap_or(0);
        }
        ("response.failed", _) => return Err(refusal::in_stream(&outcome.error)),
        ("error", _) => return Err(refusal::in_stream(&serde_json::from_str(frame)?)),
        // Other deltas hold thinking, or arguments that the finished item repeats.
        _ => draft.pass_over(text(&delta))?,
    }
    Ok(())
}

fn read_item(item: &NewItem, draft: &mut Draft) -> Result<(), Error> {
    match (&*item.r#type.0, &item.encrypted_content) {
        ("function_call", _) => draft.start_call(CallDelta {
            id: text(&item.call_id),
            name: text(&item.name),
            arguments: text(&item.arguments),
            ..CallDelta::default()
        }),
        ("reasoning", Some(Text(data))) => {
            draft.start_thought(Thought::Encrypted { data: String::new() });
            draft.think(data, "")
        }
        _ => Ok(()),
    }
}
