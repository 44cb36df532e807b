//! Reads an HTML page as a visitor sees it: its main content as Markdown, and its links.

mod clutter;
mod element;
mod faq;
mod figures;
mod folds;
mod hidden;
mod kind;
mod linked_data;
mod parse;
mod style;
mod tables;

use dom_query::{Document, Selection};
use url::Url;

pub(crate) use self::kind::{Kind, Sign};
use self::linked_data::LinkedData;
pub(crate) use self::parse::declared_encoding;
use self::parse::parse;
use super::title_line;

/// Each answer in JSON-LD is parsed as a page of its own.
const MAX_LINKED_ANSWERS: usize = 300;

#[derive(Default)]
pub(crate) struct HtmlPage {
    pub title: String,
    pub markdown: String,
    /// Each link's address and text, from the whole page.
    pub links: Vec<(Url, String)>,
    /// The content of its robots tags.
    pub robots: String,
    pub sign: Option<Sign>,
}

pub(crate) fn read(html: &str, url: Option<&Url>) -> Result<HtmlPage, String> {
    let document = parse(html)?;
    let declared_base = document.select_single("base[href]").attr("href");
    let base = declared_base.and_then(|href| Url::options().base_url(url).parse(&href).ok());
    let base = base.as_ref().or(url);
    let robots = document.select(&format!("meta[name=robots i], meta[name={} i]", crate::ROBOTS_AGENT));
    let robots = robots.iter().map(|meta| format!("{},", meta.attr_or("content", ""))).collect();
    let data = LinkedData::read(&document);
    let sign = kind::sign(&document, &data);
    let links = resolve_links(&document, base);

    kind::remove_tiles(&document, url.is_some_and(|url| url.path() == "/"));
    let content = visible_content(&document);
    let titles = [content.select_single("h1"), document.select_single("title")];
    let title = titles.iter().map(|title| title_line(&title.text())).find(|title| !title.is_empty());
    let markdown = faq::complete(&markdown(&content), &linked_answers(&data, base));
    Ok(HtmlPage { title: title.unwrap_or_default(), markdown, links, robots, sign })
}

fn visible_content(document: &Document) -> Selection<'_> {
    hidden::remove(document);
    folds::name_tabs(document);
    let content = clutter::main_content(document);
    folds::mark_questions(&content);
    content.select("button").remove();
    content.nodes().iter().for_each(figures::rewrite);
    tables::straighten(&content);
    content
}

fn markdown(content: &Selection) -> String {
    content.nodes().first().map(|node| node.md(None).trim().to_owned()).unwrap_or_default()
}

fn linked_answers(data: &LinkedData, base: Option<&Url>) -> Vec<faq::Answer> {
    let read = |html| {
        let document = parse(html).ok()?;
        resolve_links(&document, base);
        Some(markdown(&visible_content(&document))).filter(|markdown| !markdown.is_empty())
    };
    let answer = |(question, answer)| {
        Some(faq::Answer { question: title_line(&read(question)?), markdown: read(answer)? })
    };
    data.questions().take(MAX_LINKED_ANSWERS).filter_map(answer).collect()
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
