//! Crawls a site for help pages through the outbound guard, when asked and then once a day.

use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::sync::watch;
use tokio::time::sleep;
use webnav_outbound::Outbound;
use webnav_search::Progress;

use super::crawls::{self, Crawl};
use super::fetching::{Guarded, origins};
use super::{HelpPage, Source, pages};
use crate::base::clock::{self, DAY, HOUR, Millis, SECOND};
use crate::base::random_id;
use crate::db::Db;
use crate::site::{Site, Sites};

const LEASE: Millis = 20 * SECOND;
const REPORT_EVERY: Duration = Duration::from_secs(1);
/// The wait after a crawl that failed, or whose server went away.
const RETRY_AFTER: Millis = HOUR;
const CALLED_OFF: &str = "the crawl was called off";

#[derive(Clone)]
pub struct Crawler {
    pub db: Db,
    pub sites: Sites,
    pub outbound: Outbound,
}

impl Crawler {
    /// None if a crawl of the site is running, on any server.
    pub async fn claim(&self, site_id: &str, is_refresh: bool) -> Result<Option<Crawl>> {
        let now = clock::now();
        let crawl = Crawl {
            site_id: site_id.to_owned(),
            id: random_id(),
            deadline: now + LEASE,
            progress: Progress::default(),
            error: String::new(),
            skipped: Vec::new(),
            started_at: now,
            due_at: now + RETRY_AFTER,
        };
        Ok(crawls::claim(&self.db, &crawl, is_refresh).await?.then_some(crawl))
    }

    /// Runs a claimed crawl and returns it as it ended. `report` sees it each second.
    pub async fn run(&self, site: &Site, mut crawl: Crawl, report: impl Fn(&Crawl)) -> Result<Crawl> {
        let (origins, mut stored) = (origins(site), pages::list(&self.db, &site.id).await?);
        stored.retain(|page| page.source == Source::Crawled);
        let stored: Vec<_> = stored.iter().map(HelpPage::content).collect();
        let (fetcher, progress) = (Guarded(&self.outbound), watch::Sender::new(Progress::default()));
        let keep_lease = async {
            loop {
                sleep(REPORT_EVERY).await;
                let running =
                    Crawl { progress: *progress.borrow(), deadline: clock::now() + LEASE, ..crawl.clone() };
                ensure!(crawls::update(&self.db, &running).await?, CALLED_OFF);
                report(&running);
            }
        };
        let findings = tokio::select! {
            findings = webnav_search::crawl(&fetcher, &origins, &stored, |now| _ = progress.send_replace(now)) => findings,
            lost = keep_lease => return lost,
        };
        // The claims are read last, because the merchant may have made some during the crawl.
        let claims = pages::claims(&self.db, &site.id).await?;
        let outcome = tokio::task::spawn_blocking(move || findings.outcome(&claims)).await?;
        (crawl.progress, crawl.skipped, crawl.deadline) = (outcome.progress, outcome.skipped, 0);
        let is_stored = match outcome.changes {
            Ok(changes) => {
                crawl.due_at = clock::now() + DAY;
                crawls::end(&self.db, &crawl, changes).await?
            }
            Err(cause) => {
                crawl.error = cause;
                crawls::update(&self.db, &crawl).await?
            }
        };
        ensure!(is_stored, CALLED_OFF);
        Ok(crawl)
    }

    /// Runs a crawl that nobody waits for.
    pub async fn run_logged(&self, site: &Site, crawl: Crawl) {
        match self.run(site, crawl, |_| {}).await {
            Ok(crawl) => tracing::info!(site = site.id, outcome = ?describe(&crawl), "a crawl has ended"),
            Err(error) => tracing::warn!(site = site.id, "a crawl broke off: {error:#}"),
        }
    }

    pub async fn refresh_due(&self) -> Result<()> {
        for id in crawls::sites_due(&self.db, clock::now()).await? {
            if let Some(site) = self.sites.get(&id).await?
                && let Some(crawl) = self.claim(&id, true).await?
            {
                self.run_logged(&site, crawl).await;
            }
        }
        self.refresh_added().await
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// How a crawl stands, for the merchant.
pub fn describe(crawl: &Crawl) -> String {
    let Progress { pages, waiting, failed } = crawl.progress;
    let read = count(pages, "page");
    if crawl.is_running(clock::now()) && pages + waiting == 0 {
        "Looking for the site's pages.".to_owned()
    } else if crawl.is_running(clock::now()) {
        format!("Reading the site: {read} so far, {waiting} to go.")
    } else if crawl.deadline > 0 {
        "The crawl was interrupted. The pages are as they were.".to_owned()
    } else if !crawl.error.is_empty() {
        format!("{} The pages are as they were.", crawl.error)
    } else if failed > 0 {
        format!(
            "Read {read}. {} did not answer with a page, so missing pages are kept for a week.",
            count(failed, "link")
        )
    } else if waiting > 0 {
        format!("Read {read}, the likeliest help pages first, and stopped at the crawl's limit.")
    } else {
        format!("Read {read}.")
    }
}
