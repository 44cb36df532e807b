//! Gemini's `streamGenerateContent`.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Prompt, Text, arguments_text, text, to_json};
use crate::calls::CallDelta;
use crate::draft::Draft;
use crate::history::Step;
use crate::tools::Arguments;
use crate::{Error, ToolSpec, refusal};

/// Gemini wants a signature on the first call of each step. This is Google's stand-in for calls
/// that Gemini did not make, such as a button's.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

/// `parametersJsonSchema` takes JSON Schema, where `parameters` takes a narrow dialect of OpenAPI.
pub(super) fn declare(tools: &[ToolSpec]) -> Value {
    let declare = |ToolSpec { name, description, schema }: &ToolSpec| {
        let description = if description.is_empty() { name } else { description };
        json!({ "name": name, "description": description, "parametersJsonSchema": schema })
    };
    json!([{ "functionDeclarations": tools.iter().map(declare).collect::<Value>() }])
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    generation_config: GenerationConfig<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_instruction: Option<Instruction<'a>>,
    contents: Vec<Turn<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct GenerationConfig<'a> {
    max_output_tokens: u32,
    #[serde(flatten)]
    thinking: Option<&'a Value>,
}

#[derive(Serialize)]
struct Instruction<'a> {
    parts: [Part<'a>; 1],
}

#[derive(Serialize)]
struct Turn<'a> {
    role: &'static str,
    parts: Vec<Part<'a>>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Part<'a> {
    Text {
        text: &'a str,
    },
    Call {
        function_call: PastCall<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        thought_signature: Option<&'a str>,
    },
    Result {
        function_response: PastResult<'a>,
    },
}

#[derive(Serialize)]
struct PastCall<'a> {
    id: &'a str,
    name: &'a str,
    args: &'a Arguments<'a>,
}

#[derive(Serialize)]
struct PastResult<'a> {
    id: &'a str,
    name: &'a str,
    response: Output<'a>,
}

#[derive(Serialize)]
struct Output<'a> {
    output: &'a str,
}

pub(super) fn body(prompt: &Prompt) -> String {
    let mut contents = Vec::with_capacity(prompt.steps.len() * 2);
    for step in prompt.steps {
        match step {
            Step::User(text) => contents.push(Turn { role: "user", parts: vec![Part::Text { text }] }),
            Step::Assistant { text, calls } => {
                let said = (!text.is_empty()).then_some(Part::Text { text });
                let called = calls.iter().enumerate().map(|(at, call)| Part::Call {
                    function_call: PastCall { id: &call.id, name: &call.name, args: &call.arguments },
                    thought_signature: call.signature.gemini().or((at == 0).then_some(NO_SIGNATURE)),
                });
                contents.push(Turn { role: "model", parts: said.into_iter().chain(called).collect() });
                let results = calls.iter().map(|call| {
                    let response = Output { output: call.result() };
                    Part::Result {
                        function_response: PastResult { id: &call.id, name: &call.name, response },
                    }
                });
                if !calls.is_empty() {
                    contents.push(Turn { role: "user", parts: results.collect() });
                }
            }
        }
    }
    let instruction = Instruction { parts: [Part::Text { text: prompt.system }] };
    to_json(&Body {
        generation_config: GenerationConfig {
            max_output_tokens: prompt.max_output_tokens,
            thinking: prompt.thinking,
        },
        tools: prompt.tools,
        system_instruction: (!prompt.system.is_empty()).then_some(instruction),
        contents,
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame<'a> {
    #[serde(borrow, default)]
    candidates: Vec<Candidate<'a>>,
    prompt_feedback: Option<Feedback>,
    usage_metadata: Option<Usage>,
    error: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate<'a> {
    #[serde(borrow)]
    content: Option<Content<'a>>,
    finish_reason: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct Content<'a> {
    #[serde(borrow, default)]
    parts: Vec<NewPart<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NewPart<'a> {
    #[serde(borrow)]
    text: Option<Text<'a>>,
    thought: Option<bool>,
    function_call: Option<NewCall<'a>>,
    thought_signature: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct NewCall<'a> {
    #[serde(borrow)]
    id: Option<Text<'a>>,
    name: Option<Text<'a>>,
    args: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Feedback {
    block_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Usage {
    prompt_token_count: u64,
    candidates_token_count: u64,
    thoughts_token_count: u64,
}

pub(super) fn read(frame: &str, draft: &mut Draft) -> Result<(), Error> {
    let Frame { candidates, prompt_feedback, usage_metadata, error } = serde_json::from_str(frame)?;
    if let Some(error) = error {
        return Err(refusal::in_stream(&error));
    }
    if let Some(reason) = prompt_feedback.and_then(|feedback| feedback.block_reason) {
        return Err(Error::Stopped(reason));
    }
    if let Some(usage) = usage_metadata {
        draft.input_tokens = usage.prompt_token_count;
        draft.output_tokens = usage.candidates_token_count.saturating_add(usage.thoughts_token_count);
    }
    let Some(candidate) = candidates.first() else { return Ok(()) };
    for part in candidate.content.iter().flat_map(|content| &content.parts) {
        if part.thought == Some(true) {
            draft.pass_over(text(&part.text))?;
        } else {
            draft.write(text(&part.text))?;
        }
        if let Some(call) = &part.function_call {
            draft.start_call(CallDelta {
                index: None,
                id: text(&call.id),
                name: text(&call.name),
                arguments: &arguments_text(call.args)?,
                signature: part.thought_signature.as_ref().map(|signature| &*signature.0),
            })?;
        }
    }
    match text(&candidate.finish_reason) {
        "" => {}
        reason @ ("MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL") => {
            return Err(Error::BadCall(reason.into()));
        }
        reason => draft.stop(reason, reason == "STOP"),
    }
    Ok(())
}
