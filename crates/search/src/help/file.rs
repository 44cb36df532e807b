//! Reads the files that merchants bring.

use super::passage::opening_heading;
use super::{Page, encoding, html, tidy, title_line};

pub const MAX_FILE_BYTES: usize = 1 << 20;

const SIGNATURES: [(&[u8], &str); 4] = [
    (b"%PDF-", "a PDF file"),
    (b"PK\x03\x04", "a Word, Excel or other zipped file"),
    (b"\xd0\xcf\x11\xe0", "a Word or Excel file"),
    (b"{\\rtf", "a rich text (RTF) file"),
];

/// Reads a Markdown, plain text or `.html` file, in any encoding that a browser knows.
///
/// The title is the front matter's, else the heading that opens the page, else the file's name.
/// An error is a sentence for the merchant that names the file, the cause and the fix.
pub fn read_page(file_name: &str, bytes: &[u8]) -> Result<Page, String> {
    let name = file_name.rsplit(['/', '\\']).next().unwrap_or(file_name);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let refuse = |cause: &str| format!("“{name}” {cause}");
    let is_html = matches!(&*extension.to_ascii_lowercase(), "html" | "htm" | "xhtml");
    let text = decode(bytes, is_html).map_err(|cause| refuse(&cause))?;

    let (title, markdown) = if is_html {
        let page = html::read(&text, None).map_err(|cause| refuse(&format!("{cause}.")))?;
        (Some(page.title), page.markdown)
    } else {
        let (title, body) = split_front_matter(&text);
        (title.or_else(|| opening_heading(body)), body.trim().to_owned())
    };
    if markdown.is_empty() {
        return Err(refuse("has no text."));
    }
    let title = title.filter(|title| !title.is_empty()).unwrap_or_else(|| stem.replace(['-', '_'], " "));
    Ok(Page { url: String::new(), title: title_line(&title), markdown })
}

fn decode(bytes: &[u8], is_html: bool) -> Result<String, String> {
    if let Some((_, kind)) = SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)) {
        return Err(format!("is {kind}. Save it as plain text (.txt) or Markdown (.md), or paste its text."));
    }
    if bytes.len() > MAX_FILE_BYTES {
        return Err(format!("is larger than {} MB. Split it into several pages.", MAX_FILE_BYTES >> 20));
    }
    let declared = if is_html { html::declared_encoding(bytes) } else { None };
    let encoding::Decoded { text, malformed_in, is_doubtful } = encoding::decode(bytes, declared);
    if text.contains('\0') {
        return Err("is not a text file. Add plain text (.txt) or Markdown (.md), saved as UTF-8.".into());
    }
    if is_doubtful {
        return Err(
            "is in an encoding that cannot be told for sure. Save it again with the encoding UTF-8.".into()
        );
    }
    let text = tidy(&text);
    if let Some(encoding) = malformed_in {
        let name = encoding.name();
        let line = text.lines().take_while(|line| !line.contains('\u{fffd}')).count() + 1;
        return Err(format!("is not valid {name} (see line {line}). Save it again with the encoding UTF-8."));
    }
    Ok(text)
}

/// The title in YAML or TOML front matter, and the text after it.
fn split_front_matter(text: &str) -> (Option<String>, &str) {
    let mut lines = text.trim_start().split_inclusive('\n');
    let (fence, separator) = match lines.next().map(str::trim_end) {
        Some("---") => ("---", ':'),
        Some("+++") => ("+++", '='),
        _ => return (None, text),
    };
    let fields: Vec<_> = lines.by_ref().take_while(|line| line.trim_end() != fence).collect();
    let body = &text[text.len() - lines.map(str::len).sum::<usize>()..];
    // A page may also open with a rule, and what follows that is text to keep.
    let is_field = |line: &&str| {
        let is_name =
            |name: &str| name.trim_end().chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        line.trim().is_empty()
            || line.starts_with([' ', '\t', '-', '#', '[', ']'])
            || line.split_once(separator).is_some_and(|(name, _)| is_name(name))
    };
    let is_closed = fields.len() + 1 < text.trim_start().lines().count();
    let has_field = fields.iter().any(|line| line.starts_with(char::is_alphabetic));
    if !is_closed || !has_field || !fields.iter().all(is_field) {
        return (None, text);
    }
    let mut values = fields.iter().filter_map(|line| line.split_once(separator));
    let title =
        values.find(|(name, _)| name.trim_end().eq_ignore_ascii_case("title")).map(|(_, value)| value.trim());
    let unquoted = |value: &str| {
        let inner = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        inner.unwrap_or(value).to_owned()
    };
    (title.filter(|value| !value.starts_with(['>', '|'])).map(unquoted), body)
}
