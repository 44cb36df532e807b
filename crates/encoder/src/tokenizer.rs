//! Text to tokens, by a model's `tokenizer.json`. kitoken does it in a fifth of the memory of `tokenizers`.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use kitoken::{Definition, Kitoken};
use serde::Deserialize;
use serde_json::value::RawValue;

/// The rest of a text is not read. This bounds the time that one text takes.
const MAX_TOKENS: usize = 128;
const MAX_CHARS: usize = 1_000;

pub(crate) struct Tokenizer {
    kitoken: Kitoken,
    /// The marks that the model expects around a text.
    first: u32,
    last: u32,
}

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    model: Vocabulary<'a>,
    post_processor: Template,
}

#[derive(Deserialize)]
struct Vocabulary<'a> {
    #[serde(borrow)]
    merges: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Template {
    single: Vec<Piece>,
    special_tokens: HashMap<String, Mark>,
}

#[derive(Deserialize)]
enum Piece {
    SpecialToken { id: String },
    Sequence {},
}

#[derive(Deserialize)]
struct Mark {
    ids: [u32; 1],
}

impl Tokenizer {
    pub fn load(path: &Path) -> Result<Self> {
        let mut json = fs::read_to_string(path)?;
        let File { model, post_processor: template } = serde_json::from_str(&json)?;
        let mark = |piece: Option<&Piece>| match piece? {
            Piece::SpecialToken { id } => Some(template.special_tokens.get(id)?.ids[0]),
            Piece::Sequence {} => None,
        };
        let marks = mark(template.single.first()).zip(mark(template.single.last()));
        let (first, last) = marks.context("it has no marks for the start and the end of a text")?;
        // Byte-pair tokens are numbered in the order of their merges, so the list of merges adds nothing.
        // Parsing it would take more memory than all the rest of the server.
        if let Some(merges) = model.merges.map(RawValue::get) {
            let start = merges.as_ptr().addr() - json.as_ptr().addr();
            json.replace_range(start..start + merges.len(), "[]");
            json.shrink_to_fit();
        }
        let definition = Definition::from_tokenizers_slice(json.as_bytes())?;
        drop(json);
        Ok(Self { kitoken: Kitoken::from_definition(definition)?, first, last })
    }

    pub fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        let end = text.char_indices().nth(MAX_CHARS).map_or(text.len(), |(at, _)| at);
        let tokens = self.kitoken.encode(&text[..end], false)?.into_iter().take(MAX_TOKENS - 2);
        Ok([self.first].into_iter().chain(tokens).chain([self.last]).collect())
    }
}
