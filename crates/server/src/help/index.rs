//! A site's help pages, cut into passages and indexed for search.

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::OnceCell;
use webnav_search::{Document, Hit, Index, passages};

use super::{HelpPage, pages};
use crate::db::Db;
use crate::site::{PerSite, Site};

const INTRODUCTION_CHARS: usize = 120;

/// Each site's index, built when it is first searched.
pub struct HelpIndexes {
    db: Db,
    built: PerSite<OnceCell<Arc<Help>>>,
}

impl HelpIndexes {
    pub fn new(db: Db) -> Self {
        Self { db, built: PerSite::default() }
    }

    pub async fn of(&self, site: &Site) -> Result<Arc<Help>> {
        let build = || async {
            let pages = pages::list(&self.db, &site.id).await?;
            Ok(tokio::task::spawn_blocking(move || Arc::new(Help::new(&pages))).await?)
        };
        self.built.get_or_make(site, |_| Ok(OnceCell::new()))?.get_or_try_init(build).await.cloned()
    }

    pub fn keep_only(&self, site_ids: &[String]) {
        self.built.keep_only(site_ids);
    }
}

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
    fn new(pages: &[HelpPage]) -> Self {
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
        let text = |(position, excerpt): (usize, &Excerpt)| {
            let has_more =
                excerpts.get(position + 1).is_some_and(|next| next.page_title == excerpt.page_title);
            match excerpt.heading.rsplit_once(" › ") {
                // The headings above are shared with other passages, so they say less than its own.
                Some((above, own)) => (own.to_owned(), format!("{above}\n{}", excerpt.markdown)),
                // The line under a page's title would otherwise answer every question on the page's topic.
                None if has_more && excerpt.markdown.chars().count() <= INTRODUCTION_CHARS => {
                    (String::new(), excerpt.markdown.clone())
                }
                None => (excerpt.heading.clone(), excerpt.markdown.clone()),
            }
        };
        let texts: Vec<_> = excerpts.iter().enumerate().map(text).collect();
        let documents = texts.iter().map(|(title, body)| Document { key: "", title, body });
        Self { index: Index::build(documents), excerpts }
    }

    pub fn search(&self, query: &str, limit: usize) -> Vec<(&Excerpt, Hit)> {
        self.index.search(query, limit).into_iter().map(|hit| (&self.excerpts[hit.position], hit)).collect()
    }
}
