//! ModernBERT: rotary positions, gated layers, and attention that is local in most layers.

use anyhow::Result;
use serde::Deserialize;

use super::attention::Attention;
use super::layers::{Activation, LayerNorm, Linear, add};
use super::weights::{Table, Weights};

/// What ModernBERT adds to `config.json`.
#[derive(Deserialize)]
#[serde(default)]
pub(super) struct Config {
    global_attn_every_n_layers: usize,
    global_rope_theta: f32,
    local_rope_theta: f32,
    local_attention: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            global_attn_every_n_layers: 3,
            global_rope_theta: 160_000.0,
            local_rope_theta: 10_000.0,
            local_attention: 128,
        }
    }
}

pub(crate) struct ModernBert {
    tokens: Table,
    first_norm: LayerNorm,
    layers: Vec<Layer>,
    last_norm: LayerNorm,
    activation: Activation,
    wide: usize,
}

struct Layer {
    /// The first layer has none.
    attention_norm: Option<LayerNorm>,
    query_key_value: Linear,
    /// How fast each pair of a head's dimensions turns from one token to the next.
    frequencies: Vec<f32>,
    attention: Attention,
    attended: Linear,
    norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
}

impl ModernBert {
    pub(super) fn load(config: &super::Config, weights: &Weights) -> Result<Self> {
        let layers = (0..config.num_hidden_layers).map(|number| Layer::load(config, weights, number));
        Ok(Self {
            tokens: weights.table("embeddings.tok_embeddings.weight", config.hidden_size)?,
            first_norm: LayerNorm::load(weights, "embeddings.norm", config)?,
            layers: layers.collect::<Result<_>>()?,
            last_norm: LayerNorm::load(weights, "final_norm", config)?,
            activation: config.hidden_act,
            wide: config.intermediate_size,
        })
    }

    pub(super) fn run(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let mut state = self.first_norm.apply(self.tokens.rows(tokens.iter().map(|&token| token as usize))?);
        for layer in &self.layers {
            let attended = layer.attend(state.clone())?;
            state = add(state, &attended);
            let [mut wide, gates] = split(&layer.widen.apply(&layer.norm.apply(state.clone()))?, self.wide);
            self.activation.apply(&mut wide);
            wide.iter_mut().zip(gates).for_each(|(value, gate)| *value *= gate);
            state = add(state, &layer.narrow.apply(&wide)?);
        }
        Ok(self.last_norm.apply(state))
    }
}

impl Layer {
    fn load(config: &super::Config, weights: &Weights, number: usize) -> Result<Self> {
        let (width, wide, heads) = (config.hidden_size, config.intermediate_size, config.num_attention_heads);
        let (theta, reach) = if number.is_multiple_of(config.modern.global_attn_every_n_layers) {
            (config.modern.global_rope_theta, usize::MAX)
        } else {
            (config.modern.local_rope_theta, config.modern.local_attention / 2)
        };
        let pairs = width / heads / 2;
        let name = |part| format!("layers.{number}.{part}");
        Ok(Self {
            attention_norm: (number > 0)
                .then(|| LayerNorm::load(weights, &name("attn_norm"), config))
                .transpose()?,
            query_key_value: Linear::load(weights, &name("attn.Wqkv"), width, 3 * width)?,
            frequencies: (0..pairs).map(|pair| theta.powf(-(pair as f32) / pairs as f32)).collect(),
            attention: Attention { width, heads, reach },
            attended: Linear::load(weights, &name("attn.Wo"), width, width)?,
            norm: LayerNorm::load(weights, &name("mlp_norm"), config)?,
            widen: Linear::load(weights, &name("mlp.Wi"), width, 2 * wide)?,
            narrow: Linear::load(weights, &name("mlp.Wo"), wide, width)?,
        })
    }

    fn attend(&self, mut state: Vec<f32>) -> Result<Vec<f32>> {
        if let Some(norm) = &self.attention_norm {
            state = norm.apply(state);
        }
        let width = self.attention.width;
        let [mut queries, mut keys, values] = split(&self.query_key_value.apply(&state)?, width);
        for (position, (query, key)) in queries.chunks_mut(width).zip(keys.chunks_mut(width)).enumerate() {
            let turns: Vec<_> = self.frequencies.iter().map(|it| (it * position as f32).sin_cos()).collect();
            rotate(query, &turns);
            rotate(key, &turns);
        }
        self.attended.apply(&self.attention.apply(&queries, &keys, &values)?)
    }
}

fn rotate(row: &mut [f32], turns: &[(f32, f32)]) {
    for head in row.chunks_mut(2 * turns.len()) {
        let (first_half, second_half) = head.split_at_mut(turns.len());
        for ((x, y), (sin, cos)) in first_half.iter_mut().zip(second_half).zip(turns) {
            (*x, *y) = (*x * cos - *y * sin, *y * cos + *x * sin);
        }
    }
}

/// Separates states that one matrix has made side by side.
fn split<const PARTS: usize>(state: &[f32], width: usize) -> [Vec<f32>; PARTS] {
    std::array::from_fn(|part| state.chunks(width).skip(part).step_by(PARTS).collect::<Vec<_>>().concat())
}
