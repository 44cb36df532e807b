//! Formatted text as a flat list, so that a streaming reply is patched by its end alone.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Text(String),
    /// Opens an element, which a later `Close` ends. Void elements are closed too.
    Open(Tag),
    /// Opens a numbered list at this number.
    List(u32),
    /// Opens a link. A `/path` is prefixed with `data-base-url`.
    Link(String),
    /// Closes at the end of the text may be left out.
    Close,
}

/// Named as the HTML elements that they become.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tag {
    H3,
    Ul,
    Li,
    Blockquote,
    Pre,
    Code,
    Em,
    Strong,
    Del,
    Table,
    Tr,
    Th,
    Td,
    Br,
    Hr,
    #[serde(other)]
    P,
}
