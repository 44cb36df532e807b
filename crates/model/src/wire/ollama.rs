//! Ollama's own chat API, which unlike its OpenAI-compatible one can set the size of the context.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::chat::{ChatMessage, NewCall, messages};
use super::{Prompt, Text, text, to_json};
use crate::draft::Draft;
use crate::tools::Arguments;
use crate::{Error, refusal};

/// Ollama's default can be as low as 4,096, and it drops what does not fit without a word.
const CONTEXT_TOKENS: u32 = 16_384;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(flatten)]
    thinking: Option<&'a Value>,
    options: Options,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<&'a RawValue>,
    messages: Vec<ChatMessage<'a, &'a Arguments<'a>>>,
}

#[derive(Serialize)]
struct Options {
    num_ctx: u32,
    num_predict: u32,
}

pub(super) fn body(prompt: &Prompt) -> String {
    to_json(&Body {
        model: prompt.model,
        stream: true,
        thinking: prompt.thinking,
        options: Options { num_ctx: CONTEXT_TOKENS, num_predict: prompt.max_output_tokens },
        tools: prompt.tools,
        messages: messages(prompt, |call| &call.arguments, true),
    })
}

#[derive(Deserialize)]
struct Frame<'a> {
    #[serde(borrow)]
    message: Option<Delta<'a>>,
    #[serde(default)]
    done: bool,
    done_reason: Option<Text<'a>>,
    prompt_eval_count: Option<u64>,
    eval_count: Option<u64>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    #[serde(borrow)]
    content: Option<Text<'a>>,
    thinking: Option<Text<'a>>,
    tool_calls: Option<Vec<NewCall<'a>>>,
}

pub(super) fn read(frame: &str, draft: &mut Draft) -> Result<(), Error> {
    let frame: Frame = serde_json::from_str(frame)?;
    if let Some(error) = frame.error {
        return Err(refusal::in_stream(&error));
    }
    if let Some(delta) = frame.message {
        draft.pass_over(text(&delta.thinking))?;
        draft.write(text(&delta.content))?;
        for call in delta.tool_calls.iter().flatten() {
            call.add_to(draft, Draft::start_call)?;
        }
    }
    if frame.done {
        let reason = text(&frame.done_reason);
        draft.stop(reason, reason != "length");
        draft.close();
        draft.input_tokens = frame.prompt_eval_count.unwrap_or(0);
        draft.output_tokens = frame.eval_count.unwrap_or(0);
    }
    Ok(())
}
