//! Help pages as they are stored.

use anyhow::Result;

use crate::base::clock::{self, Millis};
use crate::db::{Db, Statement, named, sql};
use crate::site;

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

pub async fn list(db: &Db, site_id: &str) -> Result<Vec<HelpPage>> {
    let rows = db.rows::<(String, String, String, String, String)>(sql!(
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
pub async fn put_all(db: &Db, site_id: &str, pages: &[HelpPage]) -> Result<()> {
    let puts = pages.iter().map(|page| put(site_id, page, clock::now()));
    db.write_durably([site::touch(site_id)].into_iter().chain(puts).collect()).await.map(drop)
}

pub async fn remove(db: &Db, site_id: &str, id: &str) -> Result<()> {
    let statements = vec![
        site::touch(site_id),
        sql!("DELETE FROM help_pages WHERE site_id = $1 AND id = $2 AND source = 'written'", site_id, id),
        sql!(
            "UPDATE help_pages SET source = 'excluded', markdown = '' WHERE site_id = $1 AND id = $2",
            site_id,
            id
        ),
    ];
    db.write_durably(statements).await.map(drop)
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

pub async fn any(db: &Db, site_id: &str) -> Result<bool> {
    let any = sql!("SELECT id FROM help_pages WHERE site_id = $1 LIMIT 1", site_id);
    Ok(db.row::<(String,)>(any).await?.is_some())
}
