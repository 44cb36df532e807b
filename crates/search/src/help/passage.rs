//! Splits a page into passages that each answer one thing.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag};

use super::{MAX_TITLE_CHARS, cut, tidy, title_line};

pub const MAX_PASSAGE_CHARS: usize = 900;

/// The level of a line that only looks like a heading: below `######`.
const INFORMAL: usize = 7;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    /// The page's title and the headings above the passage: "Shipping › Abroad".
    pub heading: String,
    pub markdown: String,
}

enum Kind {
    Heading(usize),
    Paragraph,
    Table,
    /// With the offset of each item.
    List(Vec<usize>),
    Fenced,
    Other,
}

struct Block<'a> {
    kind: Kind,
    source: &'a str,
}

/// Splits Markdown or plain text by headings and paragraphs into passages of at most
/// [`MAX_PASSAGE_CHARS`] characters. A long table repeats its header, and a long list is cut between
/// items. Bold lines, questions and, in plain text, short lines that stand alone count as headings.
pub fn passages(title: &str, markdown: &str) -> Vec<Passage> {
    let markdown = self_contained(&tidy(markdown));
    let blocks = with_informal_headings(blocks(&markdown));
    let mut trail = vec![(0, title_line(title))];
    let mut passages = Vec::new();
    let mut sections = blocks.chunk_by(|_, next| !matches!(next.kind, Kind::Heading(_))).peekable();
    while let Some(mut section) = sections.next() {
        let mut pieces = Vec::new();
        if let [Block { kind: Kind::Heading(level), source }, rest @ ..] = section {
            let text = visible_text(source);
            trail.retain(|(above, _)| above < level);
            trail.push((*level, title_line(&text)));
            let leads_on = matches!(sections.peek(), Some([Block { kind: Kind::Heading(next), .. }, ..]) if next > level);
            // Such a heading is itself the message: "Free shipping over $50".
            if (rest.is_empty() && !leads_on) || text.chars().count() > MAX_TITLE_CHARS {
                pieces.push(source.trim_start_matches(['#', ' ']).to_owned());
            }
            section = rest;
        }
        pieces.extend(section.iter().flat_map(Block::pieces));
        let mut names: Vec<_> =
            trail.iter().map(|(_, name)| &**name).filter(|name| !name.is_empty()).collect();
        names.dedup_by(|a, b| a.to_lowercase() == b.to_lowercase());
        let heading = names.join(" › ");
        let packed = cut::pack(pieces.iter().map(|piece| piece.trim()), "\n\n", MAX_PASSAGE_CHARS);
        let filled = packed.into_iter().filter(|markdown| !markdown.trim().is_empty());
        passages.extend(filled.map(|markdown| Passage { heading: heading.clone(), markdown }));
    }
    passages
}

pub(super) fn opening_heading(markdown: &str) -> Option<String> {
    let first = blocks(markdown).into_iter().next()?;
    matches!(first.kind, Kind::Heading(_)).then(|| visible_text(first.source))
}

impl Block<'_> {
    fn pieces(&self) -> Vec<String> {
        match &self.kind {
            _ if self.source.chars().count() <= MAX_PASSAGE_CHARS => vec![self.source.to_owned()],
            Kind::Table => cut::framed(&cut::unpadded(self.source), 2, 0),
            Kind::Fenced => cut::framed(
                self.source,
                1,
                usize::from(self.source.ends_with("```") || self.source.ends_with("~~~")),
            ),
            Kind::List(starts) => {
                let ends = starts.iter().copied().skip(1).chain([self.source.len()]);
                let items = starts.iter().zip(ends).filter_map(|(&start, end)| self.source.get(start..end));
                cut::pack(items.map(str::trim), "\n", MAX_PASSAGE_CHARS)
            }
            _ => vec![self.source.to_owned()],
        }
    }
}

fn parser(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES)
}

fn blocks(markdown: &str) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block> = Vec::new();
    let (mut depth, mut block_start) = (0, 0);
    for (event, range) in parser(markdown).into_offset_iter() {
        match &event {
            Event::Start(tag) if depth == 0 => {
                let kind = match tag {
                    Tag::Heading { level, .. } => Kind::Heading(*level as usize),
                    Tag::Paragraph => Kind::Paragraph,
                    Tag::Table(_) => Kind::Table,
                    Tag::List(_) => Kind::List(Vec::new()),
                    Tag::CodeBlock(CodeBlockKind::Fenced(_)) => Kind::Fenced,
                    _ => Kind::Other,
                };
                block_start = range.start;
                blocks.push(Block { kind, source: markdown[range].trim_end() });
            }
            Event::Start(Tag::Item) if depth == 1 => {
                if let Some(Block { kind: Kind::List(starts), .. }) = blocks.last_mut() {
                    starts.push(range.start.saturating_sub(block_start));
                }
            }
            _ => {}
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    blocks
}

fn with_informal_headings(blocks: Vec<Block>) -> Vec<Block> {
    let is_plain_text = !blocks.iter().any(|block| matches!(block.kind, Kind::Heading(_)));
    let mut marked: Vec<Block> = Vec::with_capacity(blocks.len());
    // Backwards, because a line is a heading only if text follows it.
    for block in blocks.into_iter().rev() {
        let (line, rest) = block.source.split_once('\n').unwrap_or((block.source, ""));
        let text_follows =
            !rest.is_empty() || marked.last().is_some_and(|next| !matches!(next.kind, Kind::Heading(_)));
        if matches!(block.kind, Kind::Paragraph)
            && text_follows
            && looks_like_heading(line.trim(), is_plain_text && rest.is_empty())
        {
            marked.extend((!rest.is_empty()).then_some(Block { kind: Kind::Paragraph, source: rest }));
            marked.push(Block { kind: Kind::Heading(INFORMAL), source: line });
        } else {
            marked.push(block);
        }
    }
    marked.reverse();
    marked
}

fn looks_like_heading(line: &str, alone_in_plain_text: bool) -> bool {
    let length = line.chars().count();
    let bold = line
        .strip_prefix("**")
        .and_then(|line| line.strip_suffix("**"))
        .filter(|inner| !inner.contains("**"));
    let text = bold.unwrap_or(line);
    // "Phone: 555 0100" and "Free over $50" are answers.
    let is_label = length <= 60
        && text.ends_with(char::is_alphabetic)
        && !text.contains(|c: char| c.is_numeric() || ":：@.,，".contains(c));
    let is_capitals = text.contains(char::is_uppercase) && !text.contains(char::is_lowercase);
    let is_question = length <= MAX_TITLE_CHARS && text.ends_with(['?', '？', '؟']);
    !text.contains("](")
        && (is_question || (is_label && (bold.is_some() || is_capitals || alone_in_plain_text)))
}

fn visible_text(markdown: &str) -> String {
    let pieces = parser(markdown.trim()).filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(text.into_string()),
        Event::SoftBreak | Event::HardBreak => Some(" ".to_owned()),
        _ => None,
    });
    pieces.collect()
}

/// Writes reference links inline, since their definitions would land in another passage, and removes
/// comments, which the merchant did not mean for shoppers.
fn self_contained(markdown: &str) -> String {
    let mut result = String::with_capacity(markdown.len());
    let mut copied = 0;
    for (event, range) in parser(markdown).into_offset_iter() {
        let source = &markdown[range.clone()];
        let replacement = match event {
            _ if range.start < copied => continue,
            Event::Start(Tag::Link { link_type, dest_url, .. }) => match link_type {
                LinkType::Reference => format!("{}(<{dest_url}>)", &source[..source.rfind('[').unwrap_or(0)]),
                LinkType::Collapsed | LinkType::Shortcut => {
                    format!("{}(<{dest_url}>)", source.trim_end_matches("[]"))
                }
                _ => continue,
            },
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) if source.contains("<!--") => {
                let mut parts = source.split("<!--");
                let before = parts.next();
                before.into_iter().chain(parts.filter_map(|part| Some(part.split_once("-->")?.1))).collect()
            }
            _ => continue,
        };
        result.extend([&markdown[copied..range.start], &replacement]);
        copied = range.end + if markdown[range.end..].starts_with("[]") { 2 } else { 0 };
    }
    result + &markdown[copied..]
}
