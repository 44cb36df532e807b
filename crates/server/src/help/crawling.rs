//! Crawls a site for help pages through the outbound guard, when asked and then once a day.

use std::time::Duration;

use anyhow::{Result, ensure};
use http::Method;
use tokio::sync::watch;
use tokio::time::sleep;
use url::Url;
use webnav_outbound::Outbound;
use webnav_search::{Fetch, Fetched, MAX_CRAWL_PAGES, MAX_REQUEST_TIME, Page, Progress};

use super::crawls::{self, Crawl};
use super::written::{count, page_id};
use super::{HelpPage, Source, pages};
use crate::base::clock::{self, DAY, HOUR, Millis, SECOND};
use crate::base::random_id;
use crate::db::Db;
use crate::site::{Site, Sites};

const LEASE: Millis = 20 * SECOND;
const REPORT_EVERY: Duration = Duration::from_secs(1);
/// After a crawl that failed, or whose server went away.
const RETRY_AFTER: Millis = HOUR;
/// A page that incomplete crawls keep missing has probably gone, and its policy with it.
const KEEP_MISSED: Millis = 7 * DAY;
const CALLED_OFF: &str = "the crawl was called off";

struct Guarded<'a>(&'a Outbound);

impl Fetch for Guarded<'_> {
    async fn get(&self, url: &Url, max_bytes: usize) -> Result<Fetched, String> {
        self.read(url, max_bytes).await.map_err(|error| error.explained().trim_end_matches('.').to_owned())
    }
}

impl Guarded<'_> {
    async fn read(&self, url: &Url, max_bytes: usize) -> Result<Fetched, webnav_outbound::Error> {
        let request = self.0.request(Method::GET, url)?.header("accept", "text/html, */*;q=0.8");
        let response = request.timeout(MAX_REQUEST_TIME).send().await?;
        let header = |name| {
            let values = response.headers().get_all(name).iter();
            let values: Vec<_> = values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
            (!values.is_empty()).then(|| values.join(","))
        };
        let fetched = Fetched {
            status: response.status().as_u16(),
            location: header("location"),
            content_type: header("content-type"),
            robots_tag: header("x-robots-tag"),
            body: Vec::new(),
        };
        Ok(Fetched { body: webnav_outbound::read_up_to(response, max_bytes).await?, ..fetched })
    }
}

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
            started_at: now,
            due_at: now + RETRY_AFTER,
        };
        Ok(crawls::claim(&self.db, &crawl, is_refresh).await?.then_some(crawl))
    }

    /// Runs a claimed crawl and returns it as it ended. `report` sees it each second.
    pub async fn run(&self, site: &Site, mut crawl: Crawl, report: impl Fn(&Crawl)) -> Result<Crawl> {
        let origins: Vec<Url> = site.origins.iter().map(|origin| origin.parse()).collect::<Result<_, _>>()?;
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
        let found = tokio::select! {
            found = webnav_search::crawl(&fetcher, &origins, |now| _ = progress.send_replace(now)) => found,
            lost = keep_lease => return lost,
        };
        (crawl.progress, crawl.deadline) = (*progress.borrow(), 0);
        let is_stored = match found {
            Ok(pages) => {
                crawl.due_at = clock::now() + DAY;
                let keep_since =
                    crawl.started_at - if is_incomplete(crawl.progress) { KEEP_MISSED } else { 0 };
                crawls::end(&self.db, &crawl, &self.not_written(site, pages).await?, keep_since).await?
            }
            Err(cause) => {
                crawl.error = cause;
                crawls::update(&self.db, &crawl).await?
            }
        };
        ensure!(is_stored, CALLED_OFF);
        Ok(crawl)
    }

    /// For a crawl that nobody waits for.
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
        Ok(())
    }

    /// What the merchant wrote for an address stands in for the page there.
    async fn not_written(&self, site: &Site, mut pages: Vec<Page>) -> Result<Vec<HelpPage>> {
        for written in
            pages::list(&self.db, &site.id).await?.iter().filter(|page| page.source == Source::Written)
        {
            let is_there = |page: &Page, origin: &str| page.url.strip_prefix(origin) == Some(&written.url);
            pages.retain(|page| {
                page.url != written.url && !site.origins.iter().any(|origin| is_there(page, origin))
            });
        }
        let stored = |Page { url, title, markdown }| HelpPage {
            id: page_id(&[&url]),
            source: Source::Crawled,
            url,
            title,
            markdown,
        };
        Ok(pages.into_iter().map(stored).collect())
    }
}

fn is_incomplete(Progress { pages, waiting, failed }: Progress) -> bool {
    failed > 0 || (waiting > 0 && pages < MAX_CRAWL_PAGES)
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
            "Read {read}. {} did not answer, so missing pages are kept for a week.",
            count(failed, "link")
        )
    } else if waiting > 0 {
        format!("Read {read}, the likeliest help pages first, and stopped at the crawl's limit.")
    } else {
        format!("Read {read}.")
    }
}
