//! How much a model is asked to think.
//!
//! Each model accepts other settings, and new models appear every month. So each wire has a list of ways
//! to ask, the best first, and a model gets the first that it does not refuse.

use std::str::FromStr;

use serde_json::{Value, json};

use crate::wire::Wire;
use crate::{Error, MAX_OUTPUT_TOKENS};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Thinking {
    /// As little as the model allows, because a shopper is waiting.
    #[default]
    Least,
    Low,
    Medium,
    High,
}

impl FromStr for Thinking {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let known = [Self::Least, Self::Low, Self::Medium, Self::High];
        let named = known.into_iter().find(|thinking| thinking.name().eq_ignore_ascii_case(text.trim()));
        named.ok_or_else(|| Error::Config("expected least, low, medium or high".into()))
    }
}

impl Thinking {
    fn name(self) -> &'static str {
        match self {
            Self::Least => "least",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }

    fn budget_tokens(self) -> u32 {
        match self {
            Self::Least => 0,
            Self::Low => 2048,
            Self::Medium => 4096,
            Self::High => 12_288,
        }
    }

    /// Thinking counts against the cap, so the cap grows with it.
    pub(crate) fn max_output_tokens(self) -> u32 {
        MAX_OUTPUT_TOKENS + self.budget_tokens()
    }

    /// Each way is the members to add to a request. A model that refuses them all is asked for nothing.
    pub(crate) fn ways_to_ask(self, wire: Wire) -> Vec<Value> {
        if self == Self::Least { least(wire) } else { raised(wire, self.name(), self.budget_tokens()) }
    }
}

fn least(wire: Wire) -> Vec<Value> {
    let efforts = ["none", "minimal", "low"];
    match wire {
        Wire::Chat => efforts.map(|effort| json!({ "reasoning_effort": effort })).into(),
        Wire::Responses => efforts.map(|effort| json!({ "reasoning": { "effort": effort } })).into(),
        Wire::Anthropic => vec![
            json!({ "thinking": { "type": "disabled" } }),
            json!({ "thinking": { "type": "between_tools" }, "output_config": { "effort": "low" } }),
            adaptive("low"),
        ],
        Wire::Gemini => vec![
            json!({ "thinkingConfig": { "thinkingLevel": "MINIMAL" } }),
            json!({ "thinkingConfig": { "thinkingBudget": 0 } }),
            json!({ "thinkingConfig": { "thinkingLevel": "LOW", "includeThoughts": true } }),
            json!({ "thinkingConfig": { "thinkingBudget": 128 } }),
        ],
        Wire::Ollama => vec![json!({ "think": false }), json!({ "think": "low" }), json!({ "think": true })],
    }
}

/// Summaries of the thinking are asked for, because they show that the model is still at work.
fn raised(wire: Wire, level: &str, budget: u32) -> Vec<Value> {
    match wire {
        Wire::Chat => vec![json!({ "reasoning_effort": level })],
        Wire::Responses => vec![
            json!({ "reasoning": { "effort": level, "summary": "auto" } }),
            json!({ "reasoning": { "effort": level } }),
        ],
        Wire::Anthropic => {
            vec![adaptive(level), json!({ "thinking": { "type": "enabled", "budget_tokens": budget } })]
        }
        Wire::Gemini => vec![
            json!({ "thinkingConfig": { "thinkingLevel": level.to_uppercase(), "includeThoughts": true } }),
            json!({ "thinkingConfig": { "thinkingBudget": budget, "includeThoughts": true } }),
        ],
        Wire::Ollama => vec![json!({ "think": level }), json!({ "think": true })],
    }
}

fn adaptive(effort: &str) -> Value {
    json!({ "thinking": { "type": "adaptive", "display": "summarized" }, "output_config": { "effort": effort } })
}
