//! Help pages, and the questions that they did not answer.

use anyhow::Result;

use super::conversations::Conversation;
use super::{Statement, Store, named, sites, sql};
use crate::clock::Millis;

named! {
    Source {
        Written = "written",
        Crawled = "crawled",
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
            "SELECT id, source, url, title, markdown FROM help_pages WHERE site_id = $1 ORDER BY title, id",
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
        let puts = pages.iter().map(|page| put(site_id, page));
        self.write(puts.chain([sites::touch(site_id)]).collect()).await.map(drop)
    }
}

fn put(site_id: &str, page: &HelpPage) -> Statement {
    sql!(
        "INSERT INTO help_pages (site_id, id, source, url, title, markdown) VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (site_id, id) DO UPDATE SET source = $3, url = $4, title = $5, markdown = $6",
        site_id,
        &page.id,
        page.source.name(),
        &page.url,
        &page.title,
        &page.markdown,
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
