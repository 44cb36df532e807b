//! A site's help pages, cut into passages and indexed for search.

use webnav_search::{Document, Hit, Index, passages};

use crate::store::help::HelpPage;

pub struct Help {
    excerpts: Vec<Excerpt>,
    index: Index,
}

pub struct Excerpt {
    pub page_title: String,
    pub url: String,
    pub heading: String,
    pub markdown: String,
}

impl Help {
    pub(super) fn new(pages: &[HelpPage]) -> Self {
        let excerpts: Vec<_> = pages
            .iter()
            .flat_map(|page| {
                passages(&page.title, &page.markdown).into_iter().map(|passage| Excerpt {
                    page_title: page.title.clone(),
                    url: page.url.clone(),
                    heading: passage.heading,
                    markdown: passage.markdown,
                })
            })
            .collect();
        let documents = excerpts.iter().map(|excerpt| Document {
            key: "",
            title: &excerpt.heading,
            body: &excerpt.markdown,
        });
        Self { index: Index::build(documents), excerpts }
    }

    pub fn search(&self, query: &str, limit: usize) -> Vec<(&Excerpt, Hit)> {
        self.index.search(query, limit).into_iter().map(|hit| (&self.excerpts[hit.position], hit)).collect()
    }
}
