//! Each site's latest crawl. Its row is also the lease that keeps other servers from starting one.

use anyhow::Result;
use webnav_search::{Changes, Progress, Skipped};

use super::{HelpPage, Source, page_id, pages};
use crate::base::clock::{DAY, Millis};
use crate::db::{Db, Statement, sql};
use crate::site;

/// A page that crawls keep missing has probably gone, and its policy with it.
const KEEP_MISSED: Millis = 7 * DAY;

#[derive(Clone)]
pub struct Crawl {
    pub site_id: String,
    pub id: String,
    /// Zero once it has ended.
    pub deadline: Millis,
    pub progress: Progress,
    /// Why it gave no pages; empty if it gave some.
    pub error: String,
    pub skipped: Vec<Skipped>,
    pub started_at: Millis,
    /// When the next one starts.
    pub due_at: Millis,
}

impl Crawl {
    pub fn is_running(&self, now: Millis) -> bool {
        self.deadline > now
    }

    fn update(&self) -> Statement {
        let Progress { pages, waiting, failed } = self.progress;
        sql!(
            "UPDATE crawls SET deadline = $3, pages = $4, waiting = $5, failed = $6, error = $7, due_at = $8,
             skipped = $9 WHERE site_id = $1 AND id = $2",
            &self.site_id,
            &self.id,
            self.deadline,
            pages as i64,
            waiting as i64,
            failed as i64,
            &self.error,
            self.due_at,
            serde_json::json!(self.skipped).to_string(),
        )
        .or_abandon()
    }
}

pub async fn latest(db: &Db, site_id: &str) -> Result<Option<Crawl>> {
    let row = db.row::<(String, i64, i64, i64, i64, String, String, i64, i64)>(sql!(
        "SELECT id, deadline, pages, waiting, failed, error, skipped, started_at, due_at
         FROM crawls WHERE site_id = $1",
        site_id
    ));
    let Some((id, deadline, pages, waiting, failed, error, skipped, started_at, due_at)) = row.await? else {
        return Ok(None);
    };
    let progress = Progress { pages: pages as usize, waiting: waiting as usize, failed: failed as usize };
    let (site_id, skipped) = (site_id.to_owned(), serde_json::from_str(&skipped)?);
    Ok(Some(Crawl { site_id, id, deadline, progress, error, skipped, started_at, due_at }))
}

pub async fn sites_due(db: &Db, now: Millis) -> Result<Vec<String>> {
    let rows = db.rows(sql!("SELECT site_id FROM crawls WHERE due_at <= $1 ORDER BY due_at", now)).await?;
    Ok(rows.into_iter().map(|(id,)| id).collect())
}

/// False while another runs. A refresh also needs an earlier crawl that is still due.
pub async fn claim(db: &Db, crawl: &Crawl, is_refresh: bool) -> Result<bool> {
    let first = sql!(
        "INSERT INTO crawls (site_id, id, deadline, pages, waiting, failed, error, started_at, due_at)
         VALUES ($1, '', 0, 0, 0, 0, '', 0, 0) ON CONFLICT DO NOTHING",
        &crawl.site_id
    );
    let claim = sql!(
        "UPDATE crawls SET id = $2, started_at = $3 WHERE site_id = $1 AND deadline <= $3 AND due_at <= $4",
        &crawl.site_id,
        &crawl.id,
        crawl.started_at,
        if is_refresh { crawl.started_at } else { Millis::MAX },
    );
    let statements = (!is_refresh).then_some(first).into_iter().chain([claim.or_abandon(), crawl.update()]);
    db.write(statements.collect()).await
}

/// False if the crawl has been called off, or another has taken its place.
pub async fn update(db: &Db, crawl: &Crawl) -> Result<bool> {
    db.write(vec![crawl.update()]).await
}

/// Applies a crawl's changes. A missed page goes once it was missed before and is a week old.
pub async fn end(db: &Db, crawl: &Crawl, Changes { pages, gone, missed }: Changes) -> Result<bool> {
    let site_id = &crawl.site_id;
    let mut statements = vec![site::touch(site_id), crawl.update()];
    let read = pages.into_iter().map(|page| HelpPage::read(Source::Crawled, page));
    statements.extend(read.map(|page| pages::put(site_id, &page, crawl.started_at)));
    statements
        .extend(gone.iter().map(|url| pages::delete_unedited(site_id, &page_id(&[url]), Source::Crawled)));
    statements.push(sql!(
        "DELETE FROM help_pages WHERE site_id = $1 AND source = 'crawled' AND problem <> '' AND updated_at < $2",
        site_id,
        crawl.started_at - KEEP_MISSED
    ));
    let note = |(url, cause): &(String, String)| {
        pages::note_problem(site_id, &page_id(&[url]), Source::Crawled, cause)
    };
    statements.extend(missed.iter().map(note));
    db.write(statements).await
}

/// Calls off a running crawl and the refreshes, and deletes all that crawls have brought.
pub async fn forget(db: &Db, site_id: &str) -> Result<()> {
    let statements = vec![
        site::touch(site_id),
        sql!("DELETE FROM crawls WHERE site_id = $1", site_id),
        sql!("DELETE FROM help_pages WHERE site_id = $1 AND source IN ('crawled', 'excluded')", site_id),
    ];
    db.write_durably(statements).await.map(drop)
}
