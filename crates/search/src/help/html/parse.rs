//! Parses HTML within a limit on its depth.

use dom_query::Document;
use encoding_rs::Encoding;
use html5ever::TokenizerResult;
use html5ever::tendril::TendrilSink;

/// Parsing time grows with the square of the depth. Browsers flatten pages at about this one.
const MAX_DEPTH: usize = 512;
const CHUNK_BYTES: usize = 8 << 10;

pub(super) fn parse(html: &str) -> Result<Document, String> {
    let mut parser = html5ever::parse_document(Document::default(), Default::default());
    for chunk in chunks(html) {
        parser.process(chunk.into());
        if open_depth(&parser.tokenizer.sink.sink) > MAX_DEPTH {
            return Err(format!("nests elements more than {MAX_DEPTH} deep"));
        }
    }
    Ok(parser.finish())
}

/// The encoding that the parser finds in a `<meta>`, however far down the page it is.
pub(crate) fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let parser = html5ever::parse_document(Document::default(), Default::default());
    for chunk in bytes.chunks(CHUNK_BYTES) {
        parser.input_buffer.push_back(String::from_utf8_lossy(chunk).as_ref().into());
        loop {
            match parser.tokenizer.feed(&parser.input_buffer) {
                TokenizerResult::Done => break,
                TokenizerResult::Script(_) => {}
                TokenizerResult::EncodingIndicator(label) => {
                    if let Some(encoding) = Encoding::for_label(label.as_bytes()) {
                        // A tag that could be read as ASCII is not in UTF-16, whatever it says.
                        return Some(encoding.output_encoding());
                    }
                }
            }
        }
        if open_depth(&parser.tokenizer.sink.sink) > MAX_DEPTH {
            break;
        }
    }
    None
}

fn chunks(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (chunk, rest) = text.split_at(text.ceil_char_boundary(CHUNK_BYTES));
        text = rest;
        (!chunk.is_empty()).then_some(chunk)
    })
}

/// The depth at which the parser is adding: at the end of the tree, or just before an open table.
fn open_depth(document: &Document) -> usize {
    let mut deepest = 0;
    let mut open = vec![(document.root(), 0)];
    while let Some((node, depth)) = open.pop() {
        deepest = deepest.max(depth);
        let last = node.last_child();
        let before_table = last.filter(|last| last.has_name("table")).and_then(|table| table.prev_sibling());
        open.extend(last.into_iter().chain(before_table).map(|child| (child, depth + 1)));
    }
    deepest
}
