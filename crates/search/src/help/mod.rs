//! Help pages: read from files or HTML, and split into passages.

mod cut;
pub(crate) mod encoding;
mod file;
pub(crate) mod html;
mod passage;
mod versions;

use unicode_normalization::UnicodeNormalization;

pub use file::{MAX_FILE_BYTES, read_page};
pub use passage::{MAX_PASSAGE_CHARS, Passage, passages};
pub use versions::{Upload, earlier_versions};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Page {
    /// Empty for a page that came from a file.
    pub url: String,
    pub title: String,
    pub markdown: String,
}

/// Longer titles and headings are not titles, and every passage would repeat them.
const MAX_TITLE_CHARS: usize = 160;

/// `text` on one line, cut to the length of a title.
fn title_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_TITLE_CHARS).collect()
}

/// Evens out what editors and copying vary: line ends, no-break spaces, stray trailing spaces and
/// decomposed accents.
fn tidy(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace(['\r', '\u{b}', '\u{c}', '\u{2028}', '\u{2029}'], "\n");
    let text: String = text.replace('\u{a0}', " ").nfc().collect();
    // Two spaces are Markdown's line break.
    let lines = text.split('\n').map(|line| if line.ends_with("  ") { line } else { line.trim_end() });
    lines.collect::<Vec<_>>().join("\n")
}
