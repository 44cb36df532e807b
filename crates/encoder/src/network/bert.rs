//! BERT and XLM-RoBERTa, which differ only in where they start to count positions.

use anyhow::Result;

use super::attention::Attention;
use super::layers::{Activation, LayerNorm, Linear, add};
use super::weights::{Table, Weights};
use super::{Architecture, Config};

pub(crate) struct Bert {
    tokens: Table,
    positions: Table,
    token_types: Table,
    first_position: usize,
    norm: LayerNorm,
    layers: Vec<Layer>,
    attention: Attention,
    activation: Activation,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    norm: LayerNorm,
}

impl Bert {
    pub(super) fn load(config: &Config, weights: &Weights) -> Result<Self> {
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let layer = |number| {
            let name = |part| format!("encoder.layer.{number}.{part}");
            Ok(Layer {
                query: Linear::load(weights, &name("attention.self.query"), width, width)?,
                key: Linear::load(weights, &name("attention.self.key"), width, width)?,
                value: Linear::load(weights, &name("attention.self.value"), width, width)?,
                attended: Linear::load(weights, &name("attention.output.dense"), width, width)?,
                attended_norm: LayerNorm::load(weights, &name("attention.output.LayerNorm"), config)?,
                widen: Linear::load(weights, &name("intermediate.dense"), width, wide)?,
                narrow: Linear::load(weights, &name("output.dense"), wide, width)?,
                norm: LayerNorm::load(weights, &name("output.LayerNorm"), config)?,
            })
        };
        Ok(Self {
            tokens: weights.table("embeddings.word_embeddings.weight", width)?,
            positions: weights.table("embeddings.position_embeddings.weight", width)?,
            token_types: weights.table("embeddings.token_type_embeddings.weight", width)?,
            first_position: if config.model_type == Architecture::XlmRoberta { 2 } else { 0 },
            norm: LayerNorm::load(weights, "embeddings.LayerNorm", config)?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            attention: Attention { width, heads: config.num_attention_heads, reach: usize::MAX },
            activation: config.hidden_act,
        })
    }

    pub(super) fn run(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let mut state = self.tokens.rows(tokens.iter().map(|&token| token as usize))?;
        state = add(state, &self.positions.rows((self.first_position..).take(tokens.len()))?);
        state = self.norm.apply(add(state, &self.token_types.rows(tokens.iter().map(|_| 0))?));
        for layer in &self.layers {
            let (queries, keys) = (layer.query.apply(&state)?, layer.key.apply(&state)?);
            let attended = self.attention.apply(&queries, &keys, &layer.value.apply(&state)?)?;
            state = layer.attended_norm.apply(add(state, &layer.attended.apply(&attended)?));
            let mut wide = layer.widen.apply(&state)?;
            self.activation.apply(&mut wide);
            state = layer.norm.apply(add(state, &layer.narrow.apply(&wide)?));
        }
        Ok(state)
    }
}
