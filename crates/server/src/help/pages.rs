//! Help pages as they are stored.

use anyhow::Result;
use sha2::{Digest, Sha256};
use webnav_search::{Claim, Page};

use crate::base::clock::{self, Millis};
use crate::db::{Db, Statement, named, sql};
use crate::site;

named! {
    Source {
        Written = "written",
        /// Read from an address that the merchant gave, and again each day.
        Added = "added",
        Crawled = "crawled",
        /// A page of the site that the merchant deleted. Its row keeps a crawl from bringing it back.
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
    /// The path of the file that it came from; may be empty.
    pub file: String,
    /// Why it could not be read from the site at the last try; empty if it could.
    pub problem: String,
}

impl HelpPage {
    pub fn new(id: String, source: Source, Page { url, title, markdown }: Page) -> Self {
        Self { id, source, url, title, markdown, file: String::new(), problem: String::new() }
    }

    /// A page that was read from the site, whose address is its identity.
    pub(super) fn read(source: Source, page: Page) -> Self {
        Self::new(page_id(&[&page.url]), source, page)
    }

    pub(super) fn content(&self) -> Page {
        Page { url: self.url.clone(), title: self.title.clone(), markdown: self.markdown.clone() }
    }
}

/// An id that is short enough to type in a command.
pub fn page_id(identity: &[&str]) -> String {
    Sha256::digest(identity.join("\n"))[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The pages in use, the merchant's own first.
pub async fn list(db: &Db, site_id: &str) -> Result<Vec<HelpPage>> {
    let rows = db.rows::<(String, String, String, String, String, String, String)>(sql!(
        "SELECT id, source, url, title, markdown, file, problem FROM help_pages
         WHERE site_id = $1 AND source <> 'excluded' ORDER BY source = 'crawled', title, id",
        site_id
    ));
    rows.await?
        .into_iter()
        .map(|(id, source, url, title, markdown, file, problem)| {
            Ok(HelpPage { id, source: source.parse()?, url, title, markdown, file, problem })
        })
        .collect()
}

pub async fn any(db: &Db, site_id: &str) -> Result<bool> {
    let any = sql!("SELECT id FROM help_pages WHERE site_id = $1 AND source <> 'excluded' LIMIT 1", site_id);
    Ok(db.row::<(String,)>(any).await?.is_some())
}

/// The title and the address of each page of the site that the merchant deleted.
pub async fn deleted(db: &Db, site_id: &str) -> Result<Vec<(String, String)>> {
    db.rows(sql!(
        "SELECT title, read_from FROM help_pages WHERE site_id = $1 AND source = 'excluded' ORDER BY title, id",
        site_id
    ))
    .await
}

/// The addresses of the pages that the merchant has written, added, edited or deleted.
pub(super) async fn claims(db: &Db, site_id: &str) -> Result<Vec<Claim>> {
    let rows = db.rows::<(String, String)>(sql!(
        "SELECT CASE source WHEN 'written' THEN url ELSE '' END, read_from FROM help_pages
         WHERE site_id = $1 AND source <> 'crawled'",
        site_id
    ));
    Ok(rows
        .await?
        .into_iter()
        .flat_map(|(url, read_from)| [Claim::Written(url), Claim::Read(read_from)])
        .collect())
}

/// Adds `pages` or replaces those with their ids, and deletes the `displaced` ones.
pub async fn put_all(db: &Db, site_id: &str, pages: &[HelpPage], displaced: &[&HelpPage]) -> Result<()> {
    let mut statements = vec![site::touch(site_id)];
    statements.extend(displaced.iter().map(|page| delete_unedited(site_id, &page.id, page.source)));
    statements.extend(pages.iter().map(|page| put(site_id, page, clock::now())));
    db.write_durably(statements).await.map(drop)
}

pub async fn remove(db: &Db, site_id: &str, id: &str) -> Result<()> {
    let statements = vec![
        site::touch(site_id),
        sql!("DELETE FROM help_pages WHERE site_id = $1 AND id = $2 AND read_from = ''", site_id, id),
        sql!(
            "UPDATE help_pages SET source = 'excluded', markdown = '' WHERE site_id = $1 AND id = $2",
            site_id,
            id
        ),
    ];
    db.write_durably(statements).await.map(drop)
}

/// A crawled page replaces only a crawled one, never what the merchant has edited or deleted.
/// An edit keeps the address or the file that the page came from.
pub(super) fn put(site_id: &str, page: &HelpPage, now: Millis) -> Statement {
    sql!(
        "INSERT INTO help_pages (site_id, id, source, url, title, markdown, updated_at, read_from, file)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
         ON CONFLICT (site_id, id) DO UPDATE SET source = $3, url = $4, title = $5, markdown = $6, updated_at = $7,
             file = COALESCE(NULLIF($9, ''), help_pages.file), problem = ''
         WHERE $3 <> 'crawled' OR help_pages.source = 'crawled'",
        site_id,
        &page.id,
        page.source.name(),
        &page.url,
        &page.title,
        &page.markdown,
        now,
        if page.source == Source::Written { "" } else { &page.url },
        &page.file,
    )
}

pub(super) fn note_problem(site_id: &str, id: &str, source: Source, problem: &str) -> Statement {
    sql!(
        "UPDATE help_pages SET problem = $4 WHERE site_id = $1 AND id = $2 AND source = $3",
        site_id,
        id,
        source.name(),
        problem
    )
}

/// Deletes a page, unless its source has changed since it was listed.
pub(super) fn delete_unedited(site_id: &str, id: &str, source: Source) -> Statement {
    sql!("DELETE FROM help_pages WHERE site_id = $1 AND id = $2 AND source = $3", site_id, id, source.name())
}
