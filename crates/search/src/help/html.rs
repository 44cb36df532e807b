//! Reads the main content and the links of an HTML page.

use dom_query::{Document, Selection};
use html5ever::tendril::TendrilSink;
use url::Url;

use super::title_line;

/// Parsing time grows with the square of the depth. Browsers flatten pages at about this one.
const MAX_DEPTH: usize = 512;

const NEVER_CONTENT: &str = "script, style, noscript, template, svg, canvas, iframe, object, img, picture, video, \
    audio, input, select, textarea, nav, footer, dialog, [role=navigation], [role=banner], [role=contentinfo], \
    [role=search], [role=dialog], [role=alertdialog], [role=complementary]";
/// What surrounds the content of a page that does not mark its content.
const SURROUNDINGS: &str = "header:not(article *, section *), aside, #header, #footer, #sidebar, #nav, #menu, \
    div.header, div.footer, div.sidebar, .site-header, .site-footer, .navbar, .breadcrumb, .breadcrumbs";
/// The questions of a folding FAQ.
const QUESTIONS: &str = "summary, dt, button[aria-expanded], button[aria-controls]";

#[derive(Default)]
pub(crate) struct HtmlPage {
    pub title: String,
    pub markdown: String,
    /// Each link's address and text, from the whole page.
    pub links: Vec<(Url, String)>,
    /// The content of its robots tags.
    pub robots: String,
}

pub(crate) fn read(html: &str, url: Option<&Url>) -> Result<HtmlPage, String> {
    let document = parse(html)?;
    let declared_base = document.select_single("base[href]").attr("href");
    let base = declared_base.and_then(|href| Url::options().base_url(url).parse(&href).ok());
    let links = resolve_links(&document, base.as_ref().or(url));
    let robots = document.select(&format!("meta[name=robots i], meta[name={} i]", crate::ROBOTS_AGENT));
    let robots = robots.iter().map(|meta| format!("{},", meta.attr_or("content", ""))).collect();

    document.select(NEVER_CONTENT).remove();
    let content = main_content(&document);
    content.select(QUESTIONS).iter().for_each(|question| mark_question(&question));
    content.select("button").remove();
    let titles = [content.select_single("h1"), document.select_single("title")];
    let title = titles.iter().map(|title| title_line(&title.text())).find(|title| !title.is_empty());
    let markdown = content.nodes().first().map(|node| node.md(None).trim().to_owned());
    Ok(HtmlPage { title: title.unwrap_or_default(), markdown: markdown.unwrap_or_default(), links, robots })
}

fn parse(mut html: &str) -> Result<Document, String> {
    let mut parser = html5ever::parse_document(Document::default(), Default::default());
    while !html.is_empty() {
        let (chunk, rest) = html.split_at(html.ceil_char_boundary(8 << 10));
        parser.process(chunk.into());
        if open_depth(&parser.tokenizer.sink.sink) > MAX_DEPTH {
            return Err(format!("nests elements more than {MAX_DEPTH} deep"));
        }
        html = rest;
    }
    Ok(parser.finish())
}

/// How deep the parser stands. It adds at the end of the tree, or just before an open table.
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

/// Makes links absolute, turns those that lead nowhere into text, and lists those to follow.
fn resolve_links(document: &Document, base: Option<&Url>) -> Vec<(Url, String)> {
    let mut links = Vec::new();
    for link in document.select("a").iter() {
        let href = link.attr("href").filter(|href| !href.starts_with('#'));
        let url = href.and_then(|href| Url::options().base_url(base).parse(&href).ok());
        let Some(url) = url.filter(|url| matches!(url.scheme(), "http" | "https" | "mailto" | "tel")) else {
            link.rename("span");
            continue;
        };
        let text = title_line(&link.text());
        link.set_attr("href", url.as_str());
        if text.is_empty() {
            link.rename("span");
        }
        if !link.attr_or("rel", "").to_ascii_lowercase().contains("nofollow") {
            links.push((url, text));
        }
    }
    links
}

fn main_content(document: &Document) -> Selection<'_> {
    let mut marked = document.select("main, [role=main]").iter();
    marked.find(|main| !main.text().trim().is_empty()).unwrap_or_else(|| {
        document.select(SURROUNDINGS).filter(":not(html, body)").remove();
        document.select_single("body")
    })
}

fn mark_question(question: &Selection) {
    const HEADINGS: &str = "h1, h2, h3, h4, h5, h6";
    let is_heading_already = question.parent().is(HEADINGS) || question.select_single(HEADINGS).exists();
    question.rename(if is_heading_already { "span" } else { "h6" });
}
