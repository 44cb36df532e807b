//! Help pages, and the questions that they did not answer.

use anyhow::Result;

use super::conversations::Conversation;
use super::{Statement, Store, named, sites, sql};
use crate::clock::{self, Millis};

named! {
    Source {
        Written = "written",
        Crawled = "crawled",
        /// A crawled page that the merchant deleted. Its row keeps the next crawl from bringing it back.
        Excluded = "excluded",
    }
}

pub struct HelpPage {
    pub id: String,
    pub source: Source,
    /// Where shoppers can read it; may be empty.
    pub url: String,
    pub title: String,
    pub markdown: String,
}

impl Store {
    pub async fn help_pages(&self, site_id: &str) -> Result<Vec<HelpPage>> {
        let rows = self.rows::<(String, String, String, String, String)>(sql!(
            "SELECT id, source, url, title, markdown FROM help_pages
             WHERE site_id = $1 AND source <> 'excluded' ORDER BY source DESC, title, id",
            site_id
        ));
        rows.await?
            .into_iter()
            .map(|(id, source, url, title, markdown)| {
                Ok(HelpPage { id, source: source.parse()?, url, title, markdown })
            })
            .collect()
    }

    /// Adds pages, or replaces those with the same ids.
    pub async fn put_help_pages(&self, site_id: &str, pages: &[HelpPage]) -> Result<()> {
        let puts = pages.iter().map(|page| put(site_id, page, clock::now()));
        self.write_durably([sites::touch(site_id)].into_iter().chain(puts).collect()).await.map(drop)
    }

    pub async fn remove_help_page(&self, site_id: &str, id: &str) -> Result<()> {
        let statements = vec![
            sites::touch(site_id),
            sql!("DELETE FROM help_pages WHERE site_id = $1 AND id = $2 AND source = 'written'", site_id, id),
            sql!(
                "UPDATE help_pages SET source = 'excluded', markdown = '' WHERE site_id = $1 AND id = $2",
                site_id,
                id
            ),
        ];
        self.write_durably(statements).await.map(drop)
    }
}

/// A crawled page replaces only a crawled one, never what the merchant has edited or deleted.
pub(super) fn put(site_id: &str, page: &HelpPage, now: Millis) -> Statement {
    sql!(
        "INSERT INTO help_pages (site_id, id, source, url, title, markdown, updated_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (site_id, id) DO UPDATE SET source = $3, url = $4, title = $5, markdown = $6, updated_at = $7
         WHERE $3 = 'written' OR help_pages.source = 'crawled'",
        site_id,
        &page.id,
        page.source.name(),
        &page.url,
        &page.title,
        &page.markdown,
        now,
    )
}

pub fn record_unanswered(conversation: &Conversation, question: &str, now: Millis) -> Statement {
    sql!(
        "INSERT INTO unanswered (conversation_id, turn, site_id, question, at) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT DO NOTHING",
        &conversation.id,
        conversation.turn,
        &conversation.site_id,
        question,
        now,
    )
}
