//! Help pages: read from files or HTML, and split into passages.

mod cut;
mod file;
pub(crate) mod html;
mod passage;

pub use file::{MAX_FILE_BYTES, read_page};
pub use passage::{MAX_PASSAGE_CHARS, Passage, passages};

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

fn unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
