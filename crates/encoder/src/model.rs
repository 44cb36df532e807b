//! A loaded model: text to tokens, tokens through the network, and the result pooled into one vector.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::Vector;
use crate::hub::hex;
use crate::network::{Config, Network};
use crate::tokenizer::Tokenizer;

const CONFIG: &str = "config.json";
const POOLING: &str = "1_Pooling/config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
pub(crate) const FILES: [&str; 4] = [CONFIG, POOLING, TOKENIZER, WEIGHTS];

pub struct Model {
    tokenizer: Tokenizer,
    network: Network,
    takes_first_token: bool,
    pub(crate) width: usize,
    /// Tells this model's vectors from another's.
    pub(crate) fingerprint: String,
}

#[derive(Deserialize)]
struct Pooling {
    #[serde(default)]
    pooling_mode_cls_token: bool,
    #[serde(default)]
    pooling_mode_mean_tokens: bool,
}

impl Model {
    /// Reads the model in `folder`. Blocks for about a second.
    pub fn load(folder: &Path) -> Result<Self> {
        let config: Config = read_json(&folder.join(CONFIG))?;
        let pooling: Pooling = read_json(&folder.join(POOLING))?;
        ensure!(
            pooling.pooling_mode_cls_token != pooling.pooling_mode_mean_tokens,
            "{POOLING} must ask for the first token or for the mean"
        );
        let tokenizer =
            Tokenizer::load(&folder.join(TOKENIZER)).with_context(|| cannot_read(folder, TOKENIZER))?;
        let network =
            Network::load(&config, &folder.join(WEIGHTS)).with_context(|| cannot_read(folder, WEIGHTS))?;
        let takes_first_token = pooling.pooling_mode_cls_token;
        let mut model = Self {
            tokenizer,
            network,
            takes_first_token,
            width: config.hidden_size,
            fingerprint: String::new(),
        };
        // Any change to the weights, the tokens or our arithmetic changes this vector.
        let sample = model.encode("Wool socks, 2 pairs. 羊毛襪 جوارب")?;
        let bytes: Vec<_> = sample.steps().iter().map(|step| step.cast_unsigned()).collect();
        model.fingerprint = hex(&Sha256::digest(bytes)[..8]);
        Ok(model)
    }

    /// Blocks for about half a millisecond a token.
    pub fn encode(&self, text: &str) -> Result<Vector> {
        let states = self.network.run(&self.tokens(text)?)?;
        let mut pooled = states[..self.width].to_vec();
        if !self.takes_first_token {
            for state in states.chunks(self.width).skip(1) {
                pooled.iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
            }
        }
        Ok(Vector::new(&pooled))
    }

    pub fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        self.tokenizer.tokens(text)
    }
}

fn cannot_read(folder: &Path, file: &str) -> String {
    format!("cannot read {}", folder.join(file).display())
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}
