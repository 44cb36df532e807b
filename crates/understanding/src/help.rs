//! A shop's help pages, cut into passages and indexed by their words, topics and vectors.

use std::sync::OnceLock;

use webnav_encoder::Vector;
use webnav_search::{Document, Index, passages};

use crate::phrases::Text;
use crate::topics::{Cues, Shares, Topics};

const INTRODUCTION_CHARS: usize = 120;
/// A passage's topic is read from its start.
const CUED_CHARS: usize = 200;

pub struct Help {
    excerpts: Vec<Excerpt>,
    pub(crate) index: Index,
    /// Each passage's topics, by its cues alone.
    pub(crate) topics: Vec<Shares>,
    /// Each passage's vector, and its topics by cues and meaning.
    pub(crate) meanings: OnceLock<Vec<(Vector, Shares)>>,
}

/// A passage, with the page that it is from.
pub struct Excerpt {
    pub page_title: String,
    pub url: String,
    /// With the headings above it, as in "Returns › Exchanges".
    pub heading: String,
    pub markdown: String,
    /// The line under a page's title would answer every question on the page's topic if it had that title.
    is_introduction: bool,
    cues: [Cues; 2],
}

impl Excerpt {
    /// Without the headings above it, which other passages share.
    pub fn own_heading(&self) -> &str {
        own_heading(&self.heading)
    }

    pub(crate) fn title(&self) -> &str {
        if self.is_introduction { "" } else { self.own_heading() }
    }

    fn topics(&self, meaning: Option<(&Topics, &[Vector; 2])>) -> Shares {
        let [heading, text] = [0, 1]
            .map(|at| Shares::new(&self.cues[at], meaning.map(|(topics, vectors)| (topics, &vectors[at]))));
        Shares::of_passage(if self.is_introduction { &text } else { &heading }, &text)
    }
}

fn own_heading(heading: &str) -> &str {
    heading.rsplit_once(" › ").map_or(heading, |(_, own)| own)
}

impl Help {
    /// Takes each page's title, address and Markdown. Blocks while it indexes.
    pub fn new<'a>(pages: impl IntoIterator<Item = (&'a str, &'a str, &'a str)>) -> Self {
        let mut excerpts = Vec::new();
        for (title, url, markdown) in pages {
            let mut passages = passages(title, markdown).into_iter().peekable();
            while let Some(passage) = passages.next() {
                let (heading, markdown) = (own_heading(&passage.heading), &passage.markdown);
                let is_introduction = heading == passage.heading
                    && passages.peek().is_some()
                    && markdown.chars().count() <= INTRODUCTION_CHARS;
                let start: String = markdown.chars().take(CUED_CHARS).collect();
                excerpts.push(Excerpt {
                    cues: [heading, &start].map(|text| Cues::of(&Text::new(text))),
                    page_title: title.to_owned(),
                    url: url.to_owned(),
                    heading: passage.heading,
                    markdown: passage.markdown,
                    is_introduction,
                });
            }
        }
        let body = |excerpt: &Excerpt| {
            let above = excerpt.heading.strip_suffix(excerpt.own_heading()).unwrap_or_default();
            format!("{above}\n{}", excerpt.markdown)
        };
        let bodies: Vec<_> = excerpts.iter().map(body).collect();
        let documents = excerpts.iter().zip(&bodies).map(|(excerpt, body)| Document {
            key: "",
            title: excerpt.title(),
            body,
        });
        Self {
            index: Index::build(documents),
            topics: excerpts.iter().map(|excerpt| excerpt.topics(None)).collect(),
            meanings: OnceLock::new(),
            excerpts,
        }
    }

    pub fn excerpts(&self) -> &[Excerpt] {
        &self.excerpts
    }

    /// The texts whose vectors [`Help::set_vectors`] takes, in this order.
    pub fn texts_to_encode(&self) -> Vec<String> {
        let texts = |excerpt: &Excerpt| {
            [
                excerpt.own_heading().to_owned(),
                format!("{}\n{}", excerpt.title(), excerpt.markdown).trim().to_owned(),
            ]
        };
        self.excerpts.iter().flat_map(texts).collect()
    }

    pub fn set_vectors(&self, vectors: &[Vector], topics: &Topics) {
        assert_eq!(vectors.len(), self.excerpts.len() * 2);
        let meaning = |(excerpt, pair): (&Excerpt, &[Vector; 2])| {
            (pair[1].clone(), excerpt.topics(Some((topics, pair))))
        };
        self.meanings.get_or_init(|| self.excerpts.iter().zip(vectors.as_chunks().0).map(meaning).collect());
    }

    pub fn has_vectors(&self) -> bool {
        self.meanings.get().is_some()
    }
}
