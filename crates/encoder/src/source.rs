//! Where a model comes from.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Error, Result, bail};

/// Apache-2.0, 220 MB.
pub const DEFAULT_MODEL: &str = "ibm-granite/granite-embedding-97m-multilingual-r2";

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Off,
    /// A name on the Hugging Face hub, as `owner/model`.
    Hub(String),
    Folder(PathBuf),
}

impl Default for Source {
    fn default() -> Self {
        Self::Hub(DEFAULT_MODEL.to_owned())
    }
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_name = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if ["off", "false", "no", "0"].contains(&&*text.to_lowercase()) {
            Ok(Self::Off)
        } else if PathBuf::from(text).is_dir() {
            Ok(Self::Folder(text.into()))
        } else if text.split_once('/').is_some_and(|(owner, model)| is_name(owner) && is_name(model)) {
            Ok(Self::Hub(text.to_owned()))
        } else {
            bail!("expected off, a folder that exists, or a model's name such as {DEFAULT_MODEL}")
        }
    }
}
