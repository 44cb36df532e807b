//! OpenAI's Chat Completions, as OpenAI and its many imitators speak it.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Prompt, Text, arguments_text, text, to_json};
use crate::calls::CallDelta;
use crate::dialect::Quirk;
use crate::draft::Draft;
use crate::history::{Call, Step};
use crate::{Error, ToolSpec, refusal};

/// The reasons for which OpenAI, Mistral and DeepSeek end a reply before the model has finished.
const CUT_SHORT: [&str; 4] = ["length", "content_filter", "model_length", "insufficient_system_resource"];

pub(super) fn declare(ToolSpec { name, description, schema }: &ToolSpec) -> Value {
    json!({ "type": "function", "function": { "name": name, "description": description, "parameters": schema } })
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<StreamOptions>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u32>,
    #[serde(flatten)]
    thinking: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<&'a RawValue>,
    messages: Vec<ChatMessage<'a, String>>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

/// Ollama's messages are these too, with arguments as an object instead of a string.
#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
pub(super) enum ChatMessage<'a, Arguments> {
    System {
        content: &'a str,
    },
    User {
        content: &'a str,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_details: Option<Vec<Value>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<PastCall<'a, Arguments>>,
    },
    Tool {
        tool_call_id: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        tool_name: Option<&'a str>,
        content: &'a str,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub(super) struct PastCall<'a, Arguments> {
    id: &'a str,
    function: PastFunction<'a, Arguments>,
    /// Where Gemini's compatible endpoint keeps the thought signature.
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<Value>,
}

#[derive(Serialize)]
struct PastFunction<'a, Arguments> {
    name: &'a str,
    arguments: Arguments,
}

pub(super) fn messages<'a, Arguments>(
    prompt: &Prompt<'a>,
    arguments: impl Fn(&'a Call) -> Arguments,
    with_tool_names: bool,
) -> Vec<ChatMessage<'a, Arguments>> {
    let mut messages = Vec::with_capacity(prompt.steps.len() * 2);
    if !prompt.system.is_empty() {
        messages.push(ChatMessage::System { content: prompt.system });
    }
    for step in prompt.steps {
        match step {
            Step::User(content) => {
                let follows_result = matches!(messages.last(), Some(ChatMessage::Tool { .. }));
                if follows_result && prompt.dialect.has(Quirk::NoUserAfterResult) {
                    messages.push(ChatMessage::Assistant {
                        content: "…",
                        reasoning_content: None,
                        reasoning_details: None,
                        tool_calls: Vec::new(),
                    });
                }
                messages.push(ChatMessage::User { content });
            }
            Step::Assistant { text, calls } => {
                let tool_calls = calls.iter().map(|call| PastCall {
                    id: &call.id,
                    function: PastFunction { name: &call.name, arguments: arguments(call) },
                    extra_content: call
                        .signature
                        .gemini()
                        .map(|it| json!({ "google": { "thought_signature": it } })),
                });
                let reasoning =
                    || calls.iter().find_map(|call| call.signature.reasoning()).unwrap_or_default();
                messages.push(ChatMessage::Assistant {
                    content: text,
                    reasoning_content: prompt.dialect.has(Quirk::ReasoningSentBack).then(reasoning),
                    reasoning_details: calls.iter().find_map(|call| call.signature.details()),
                    tool_calls: tool_calls.collect(),
                });
                messages.extend(calls.iter().map(|call| ChatMessage::Tool {
                    tool_call_id: &call.id,
                    tool_name: with_tool_names.then_some(&call.name),
                    content: call.result(),
                }));
            }
        }
    }
    messages
}

pub(super) fn body(prompt: &Prompt) -> String {
    let has = |quirk| prompt.dialect.has(quirk);
    to_json(&Body {
        model: prompt.model,
        stream: true,
        stream_options: (!has(Quirk::NoStreamOptions)).then_some(StreamOptions { include_usage: true }),
        max_tokens: (!has(Quirk::MaxCompletionTokens)).then_some(prompt.max_output_tokens),
        max_completion_tokens: has(Quirk::MaxCompletionTokens).then_some(prompt.max_output_tokens),
        thinking: prompt.thinking,
        tools: prompt.tools,
        messages: messages(prompt, |call| to_json(&call.arguments), false),
    })
}

#[derive(Deserialize)]
struct Frame<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<Usage>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    delta: Option<Delta<'a>>,
    /// In place of `delta`, from a server that does not stream.
    message: Option<Box<Delta<'a>>>,
    finish_reason: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    /// A string, or from Mistral's reasoning models a list of parts.
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    refusal: Option<Text<'a>>,
    reasoning_content: Option<Text<'a>>,
    /// The name that vLLM, Groq and OpenRouter give to thinking.
    reasoning: Option<&'a RawValue>,
    reasoning_details: Option<Vec<Value>>,
    tool_calls: Option<Vec<NewCall<'a>>>,
}

#[derive(Deserialize)]
struct Part<'a> {
    #[serde(borrow)]
    text: Option<Text<'a>>,
    thinking: Option<&'a RawValue>,
}

#[derive(Deserialize)]
pub(super) struct NewCall<'a> {
    index: Option<i64>,
    #[serde(borrow)]
    id: Option<Text<'a>>,
    function: Option<NewFunction<'a>>,
    extra_content: Option<Value>,
}

#[derive(Deserialize)]
struct NewFunction<'a> {
    #[serde(borrow)]
    name: Option<Text<'a>>,
    arguments: Option<&'a RawValue>,
}

impl NewCall<'_> {
    pub(super) fn add_to(
        &self,
        draft: &mut Draft,
        add: fn(&mut Draft, CallDelta) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let function = self.function.as_ref();
        let delta = CallDelta {
            index: self.index,
            id: text(&self.id),
            name: function.map_or("", |function| text(&function.name)),
            arguments: &arguments_text(function.and_then(|function| function.arguments))?,
            signature: self.extra_content.as_ref().and_then(|it| it["google"]["thought_signature"].as_str()),
        };
        add(draft, delta)
    }
}

#[derive(Deserialize)]
struct Usage {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    total_tokens: Option<u64>,
}

pub(super) fn read(frame: &str, draft: &mut Draft) -> Result<(), Error> {
    if frame == "[DONE]" {
        draft.close();
        return Ok(());
    }
    let Frame { choices, usage, error } = serde_json::from_str(frame)?;
    if let Some(error) = error {
        return Err(refusal::in_stream(&error));
    }
    if let Some(usage) = usage {
        draft.input_tokens = usage.prompt_tokens.unwrap_or(0);
        // Some servers count reasoning in the total only.
        let rest = usage.total_tokens.unwrap_or(0).saturating_sub(draft.input_tokens);
        draft.output_tokens = usage.completion_tokens.unwrap_or(0).max(rest);
    }
    let Some(choice) = choices.as_ref().and_then(|choices| choices.first()) else { return Ok(()) };
    if let Some(delta) = choice.delta.as_ref().or(choice.message.as_deref()) {
        draft.think(text(&delta.reasoning_content), "")?;
        draft.pass_over(delta.reasoning.map_or("", |it| it.get().trim_matches('"')))?;
        for detail in
            delta.reasoning_details.iter().flatten().filter(|it| it["type"] == "reasoning.encrypted")
        {
            draft.keep_detail(detail)?;
        }
        match delta.content.map(RawValue::get) {
            Some(parts) if parts.starts_with('[') => {
                for part in serde_json::from_str::<Vec<Part>>(parts)? {
                    draft.pass_over(part.thinking.map_or("", RawValue::get))?;
                    draft.write(text(&part.text))?;
                }
            }
            Some(string) => draft.write(&serde_json::from_str::<Text>(string)?.0)?,
            None => draft.write(text(&delta.refusal))?,
        }
        for call in delta.tool_calls.iter().flatten() {
            call.add_to(draft, Draft::continue_call)?;
        }
    }
    match text(&choice.finish_reason) {
        "" => {}
        "error" => return Err(Error::Truncated),
        // Gemini's compatible endpoint passes its own reason on.
        reason if reason.contains("MALFORMED_FUNCTION_CALL") => return Err(Error::BadCall(reason.into())),
        reason => draft.stop(reason, !CUT_SHORT.contains(&reason)),
    }
    Ok(())
}
