//! Which addresses may reach a shopper's page.

use linkify::{LinkFinder, LinkKind};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;
use webnav_protocol::Mark;

use crate::strings::replace;

/// Signed payment addresses run to a few thousand bytes.
pub const MAX_BYTES: usize = 8192;

const ALL_BUT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The address, if it is a `/path` or an http, https, mailto or tel URL. A URL comes back as browsers
/// would spell it, so that the page cannot read it differently.
pub fn checked(address: &str) -> Option<String> {
    let address = address.trim();
    // Browsers skip tabs and line ends and read `\` as `/`, which would turn `/\host` into `//host`.
    let before_query = address.split(['?', '#']).next()?;
    if address.len() > MAX_BYTES || address.contains(char::is_control) || before_query.contains('\\') {
        return None;
    }
    if let Some(path) = address.strip_prefix('/') {
        return (!path.starts_with('/')).then(|| address.to_owned());
    }
    let url = Url::parse(address).ok()?;
    let allowed = match url.scheme() {
        // `https://shop.example@other.example` only looks like the shop.
        "http" | "https" => url.username().is_empty() && url.password().is_none(),
        "mailto" | "tel" => url.cannot_be_a_base() && url.as_str().len() > url.scheme().len() + 1,
        _ => false,
    };
    (allowed && url.as_str().len() <= MAX_BYTES).then(|| url.into())
}

/// As [`checked`], for an address that is fetched.
pub fn image(address: &str) -> Option<String> {
    checked(address).filter(|address| address.starts_with('/') || address.starts_with("http"))
}

/// Replaces `{value}` and `{label}`, percent-encoded, and checks the outcome. A template that is only
/// `{value}` takes the value as the whole address.
pub fn filled(template: &str, value: &str, label: &str) -> Option<String> {
    if template.trim() == "{value}" {
        return checked(value);
    }
    let [value, label] = [value, label].map(|text| utf8_percent_encode(text, ALL_BUT_UNRESERVED).to_string());
    checked(&replace(template, &[("value", &value), ("label", &label)]))
}

/// Text as it was written, with its web and email addresses as links.
pub fn linked(written: &str) -> Vec<Mark> {
    let mut finder = LinkFinder::new();
    finder.url_must_have_scheme(false).url_can_be_iri(false);
    let mut marks = Vec::new();
    for span in finder.spans(written) {
        let text = span.as_str();
        let address = match span.kind() {
            Some(LinkKind::Email) => checked(&format!("mailto:{text}")),
            Some(_) if text.contains("://") => checked(text),
            // "Thanks.Your order" is no address, so one without a scheme must look like one in another way.
            Some(_) if text.starts_with("www.") || text.contains('/') => checked(&format!("https://{text}")),
            _ => None,
        };
        match (address, marks.last_mut()) {
            (Some(url), _) => marks.extend([Mark::Link(url), Mark::Text(text.to_owned()), Mark::Close]),
            (None, Some(Mark::Text(last))) => last.push_str(text),
            (None, _) => marks.push(Mark::Text(text.to_owned())),
        }
    }
    marks
}
