//! The transformer. A text's state is a flat list of floats, one row for each token.

mod attention;
mod bert;
mod layers;
mod modern_bert;
mod weights;

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;

use self::bert::Bert;
use self::layers::Activation;
use self::modern_bert::ModernBert;
use self::weights::Weights;

/// A model's `config.json`.
#[derive(Deserialize)]
pub(crate) struct Config {
    model_type: Architecture,
    pub hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    #[serde(alias = "hidden_activation")]
    hidden_act: Activation,
    layer_norm_eps: Option<f32>,
    #[serde(flatten)]
    modern: modern_bert::Config,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
enum Architecture {
    #[serde(rename = "bert")]
    Bert,
    #[serde(rename = "xlm-roberta")]
    XlmRoberta,
    #[serde(rename = "modernbert")]
    ModernBert,
}

pub(crate) enum Network {
    Bert(Bert),
    ModernBert(ModernBert),
}

impl Network {
    pub fn load(config: &Config, path: &Path) -> Result<Self> {
        ensure!(
            config.hidden_size > 0 && config.hidden_size.is_multiple_of(2 * config.num_attention_heads),
            "hidden_size does not divide among the attention heads"
        );
        let weights = Weights::open(path)?;
        Ok(match config.model_type {
            Architecture::Bert | Architecture::XlmRoberta => Self::Bert(Bert::load(config, &weights)?),
            Architecture::ModernBert => Self::ModernBert(ModernBert::load(config, &weights)?),
        })
    }

    pub fn run(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        match self {
            Self::Bert(network) => network.run(tokens),
            Self::ModernBert(network) => network.run(tokens),
        }
    }
}
