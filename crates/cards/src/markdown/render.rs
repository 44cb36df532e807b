//! Parsing a whole text.

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag as Element, TagEnd};
use webnav_protocol::{Mark, Tag};

use crate::link;

/// Deeper elements are left out and their text is kept.
const MAX_DEPTH: usize = 16;
/// A noncharacter, which Unicode keeps for use inside programs.
const PAD: char = '\u{fdd0}';
const FIRST_CJK: char = '\u{2e80}';

pub(super) fn parser(source: &str) -> Parser<'_> {
    Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
}

/// Every element is closed. HTML and unsafe links stay text, and no picture is ever loaded.
pub fn render(source: &str) -> Vec<Mark> {
    let mut writer = Writer::default();
    let padded = with_stars_padded(source);
    for event in parser(padded.as_deref().unwrap_or(source)) {
        match event {
            Event::Start(element) => writer.start(element),
            Event::End(element) => writer.end(element),
            Event::Text(text) if writer.literal > 0 => writer.text.push_str(&text),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => writer.lines(&text),
            Event::Code(code) => {
                writer.whole([Mark::Open(Tag::Code), Mark::Text(code.into_string()), Mark::Close])
            }
            Event::SoftBreak | Event::HardBreak => writer.line_break(),
            Event::Rule => writer.whole([Mark::Open(Tag::Hr), Mark::Close]),
            _ => {}
        }
    }
    if padded.is_some() {
        for mark in &mut writer.marks {
            if let Mark::Text(text) = mark {
                text.retain(|letter| letter != PAD);
            }
        }
    }
    writer.marks
}

/// CommonMark wants a space beside `**價格：**100`, which Chinese, Japanese and Korean never write. A pad
/// between the punctuation and the stars lets them pair.
fn with_stars_padded(source: &str) -> Option<String> {
    let is_punctuation = |it: char| !it.is_alphanumeric() && !it.is_whitespace() && !"*\\".contains(it);
    let (mut padded, mut copied) = (String::new(), 0);
    for (at, stars) in source.match_indices("**") {
        let end = at + stars.len();
        let Some((before, after)) = source[..at].chars().next_back().zip(source[end..].chars().next()) else {
            continue;
        };
        let place = match before.max(after) >= FIRST_CJK {
            true if is_punctuation(before) && after.is_alphanumeric() => at,
            true if before.is_alphanumeric() && is_punctuation(after) => end,
            _ => continue,
        };
        padded.push_str(&source[copied..place]);
        padded.push(PAD);
        copied = place;
    }
    (copied > 0).then(|| padded + &source[copied..])
}

/// An element that the parser has opened.
struct Open {
    /// How many marks it opened.
    marks: usize,
    is_item: bool,
    is_link: bool,
}

#[derive(Default)]
struct Writer {
    marks: Vec<Mark>,
    /// Text that waits for its end, because the parser splits it anywhere, also inside an address.
    text: String,
    open: Vec<Open>,
    depth: usize,
    /// How many links and code blocks are open.
    links: usize,
    literal: usize,
    in_table: bool,
    in_table_head: bool,
    /// A line of HTML has ended.
    break_due: bool,
    /// The last thing was a paragraph directly inside a list item.
    after_item_text: bool,
}

impl Writer {
    fn start(&mut self, element: Element) {
        self.flush();
        let in_item = self.open.last().is_some_and(|open| open.is_item);
        let follows_text = std::mem::take(&mut self.after_item_text);
        let is_item = element == Element::Item;
        let marks = match element {
            // One blank line makes a whole list loose. Drawing both kinds alike keeps sent items valid.
            Element::Paragraph if in_item => {
                if follows_text {
                    self.line_break();
                }
                vec![]
            }
            Element::Paragraph | Element::HtmlBlock => vec![Mark::Open(Tag::P)],
            Element::Heading { .. } => vec![Mark::Open(Tag::H3)],
            Element::BlockQuote(_) => vec![Mark::Open(Tag::Blockquote)],
            Element::CodeBlock(_) => {
                self.literal += 1;
                vec![Mark::Open(Tag::Pre), Mark::Open(Tag::Code)]
            }
            Element::List(Some(first)) => vec![Mark::List(first.try_into().unwrap_or(1))],
            Element::List(None) => vec![Mark::Open(Tag::Ul)],
            Element::Item => vec![Mark::Open(Tag::Li)],
            Element::Table(_) => {
                self.in_table = true;
                vec![Mark::Open(Tag::Table)]
            }
            Element::TableHead | Element::TableRow => {
                self.in_table_head = element == Element::TableHead;
                vec![Mark::Open(Tag::Tr)]
            }
            Element::TableCell => vec![Mark::Open(if self.in_table_head { Tag::Th } else { Tag::Td })],
            Element::Emphasis => vec![Mark::Open(Tag::Em)],
            Element::Strong => vec![Mark::Open(Tag::Strong)],
            Element::Strikethrough => vec![Mark::Open(Tag::Del)],
            Element::Link { link_type, dest_url, .. } | Element::Image { link_type, dest_url, .. } => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                match link::checked(&format!("{scheme}{dest_url}").replace(PAD, "")) {
                    Some(url) if self.links == 0 => vec![Mark::Link(url)],
                    _ => vec![],
                }
            }
            _ => vec![],
        };
        let marks = if self.depth < MAX_DEPTH { marks } else { vec![] };
        let is_link = matches!(marks.first(), Some(Mark::Link(_)));
        self.links += usize::from(is_link);
        self.depth += marks.len();
        self.open.push(Open { marks: marks.len(), is_item, is_link });
        self.marks.extend(marks);
    }

    fn end(&mut self, element: TagEnd) {
        self.flush();
        let Some(open) = self.open.pop() else { return };
        // A picture without alternative text would be a link that nobody can see.
        if let (true, Some(Mark::Link(url))) = (open.is_link, self.marks.last()) {
            self.marks.push(Mark::Text(url.clone()));
        }
        self.links -= usize::from(open.is_link);
        self.literal -= usize::from(element == TagEnd::CodeBlock);
        self.depth -= open.marks;
        self.in_table &= element != TagEnd::Table;
        self.break_due &= element != TagEnd::HtmlBlock;
        self.after_item_text = element == TagEnd::Paragraph && open.marks == 0;
        self.marks.extend(std::iter::repeat_n(Mark::Close, open.marks));
    }

    fn lines(&mut self, text: &str) {
        // Models break lines in table cells this way, since Markdown has no other.
        if self.in_table && ["<br>", "<br/>", "<br />"].contains(&text) {
            return self.line_break();
        }
        for line in text.split_inclusive('\n') {
            if std::mem::replace(&mut self.break_due, line.ends_with('\n')) {
                self.line_break();
            }
            self.text.push_str(line.trim_end_matches(['\r', '\n']));
        }
    }

    fn line_break(&mut self) {
        self.whole([Mark::Open(Tag::Br), Mark::Close]);
    }

    fn whole<const N: usize>(&mut self, marks: [Mark; N]) {
        self.flush();
        self.after_item_text = false;
        self.marks.extend(marks);
    }

    /// Writes the waiting text, with its bare addresses as links.
    fn flush(&mut self) {
        let text = std::mem::take(&mut self.text);
        let mut written = 0;
        if self.links + self.literal == 0 && text.contains("://") {
            let mut finder = LinkFinder::new();
            // Chinese and Japanese put no space after an address, so one ends with its ASCII.
            finder.kinds(&[LinkKind::Url]).url_can_be_iri(false);
            for found in finder.links(&text) {
                let Some(url) = link::checked(found.as_str()) else { continue };
                self.push_text(&text[written..found.start()]);
                self.marks.extend([Mark::Link(url), Mark::Text(found.as_str().to_owned()), Mark::Close]);
                written = found.end();
            }
        }
        self.push_text(&text[written..]);
    }

    fn push_text(&mut self, text: &str) {
        match self.marks.last_mut() {
            _ if text.is_empty() => {}
            Some(Mark::Text(last)) => last.push_str(text),
            _ => self.marks.push(Mark::Text(text.to_owned())),
        }
    }
}
