//! Real names of tools and arguments, and the spellings that every provider accepts.

use std::borrow::Cow;
use std::collections::HashMap;

const MAX_NAME_BYTES: usize = 64;

pub(crate) fn is_safe_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// Gemini wants a letter or an underscore first.
fn has_safe_start(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

fn is_safe(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES && has_safe_start(name) && name.chars().all(is_safe_char)
}

/// A one-to-one map between real names and safe ones. A name that is safe already keeps its spelling.
#[derive(Debug, Default)]
pub(crate) struct Names {
    safe_of: HashMap<String, String>,
    real_of: HashMap<String, String>,
}

impl Names {
    pub(crate) fn new<'a>(real: impl Iterator<Item = &'a str>) -> Self {
        let (safe, unsafe_): (Vec<_>, Vec<_>) = real.partition(|name| is_safe(name));
        let mut names = Self::default();
        for real in safe.into_iter().chain(unsafe_) {
            let safe = names.safe(real).into_owned();
            names.safe_of.insert(real.to_owned(), safe.clone());
            names.real_of.insert(safe, real.to_owned());
        }
        names
    }

    /// A name that is not in the map, such as that of a removed tool, gets a spelling that no other name has.
    pub(crate) fn safe(&self, real: &str) -> Cow<'_, str> {
        if let Some(safe) = self.safe_of.get(real) {
            return Cow::Borrowed(safe);
        }
        let mut stem: String = real.chars().map(|c| if is_safe_char(c) { c } else { '_' }).collect();
        if !has_safe_start(&stem) {
            stem.insert(0, '_');
        }
        stem.truncate(MAX_NAME_BYTES);
        let mut name = stem.clone();
        let mut number = self.real_of.len();
        while self.real_of.contains_key(&name) {
            let suffix = format!("_{number}");
            name = format!("{}{suffix}", &stem[..stem.len().min(MAX_NAME_BYTES - suffix.len())]);
            number += 1;
        }
        Cow::Owned(name)
    }

    pub(crate) fn real<'a>(&'a self, safe: &'a str) -> &'a str {
        self.real_of.get(safe).map_or(safe, String::as_str)
    }

    pub(crate) fn renames_any(&self) -> bool {
        self.safe_of.iter().any(|(real, safe)| real != safe)
    }
}
