//! Collects a site's help pages.

mod frontier;
mod sitemap;
mod visitor;

use std::collections::HashSet;
use std::time::Duration;

use tokio::task::spawn_blocking;
use url::Url;

use self::frontier::Frontier;
use self::visitor::{Miss, Visitor};
use crate::help::Page;
use crate::help::html::{self, HtmlPage};

/// The name that robots.txt and robots tags can address. Put it in the `User-Agent` header too.
pub const ROBOTS_AGENT: &str = "Webnav";
pub const MAX_CRAWL_PAGES: usize = 100;
/// Redirects, retries, sitemaps and robots.txt count.
pub const MAX_CRAWL_REQUESTS: usize = 300;
/// Of all responses together.
pub const MAX_CRAWL_BYTES: usize = 64 << 20;
pub const MAX_CRAWL_TIME: Duration = Duration::from_secs(180);
/// Of a longer page or sitemap, the start is read.
pub const MAX_RESPONSE_BYTES: usize = 2 << 20;
pub const MAX_REQUEST_TIME: Duration = Duration::from_secs(15);
pub const MAX_SITEMAPS: usize = 10;
/// Of one page's Markdown. Every page is held in memory and indexed.
pub const MAX_PAGE_TEXT_BYTES: usize = 100 << 10;

pub trait Fetch: Sync {
    /// Makes one GET and follows no redirect. A body longer than `max_bytes` is cut there, and any
    /// status is `Ok`. An error names the cause, for the merchant.
    fn get(&self, url: &Url, max_bytes: usize) -> impl Future<Output = Result<Fetched, String>> + Send;
}

#[derive(Clone, Debug, Default)]
pub struct Fetched {
    pub status: u16,
    pub location: Option<String>,
    pub content_type: Option<String>,
    /// The `X-Robots-Tag` headers, joined with commas.
    pub robots_tag: Option<String>,
    pub body: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// Pages kept so far.
    pub pages: usize,
    /// Addresses found and not yet visited. Above zero at the end, a bound was reached.
    pub waiting: usize,
    /// Addresses that failed twice (no answer, 429, 5xx). Their pages may still exist.
    pub failed: usize,
}

/// Reads the pages on `origins`, found through sitemaps and through links from the front pages, one
/// request at a time. Pages about shipping, returns, sizes and the like come first.
///
/// Reaching a bound ends the crawl with what it has. It is an error, with the cause, when no page
/// was kept or more failed than were kept, so that a site's bad hour does not replace a good crawl.
pub async fn crawl(
    fetcher: &impl Fetch,
    origins: &[Url],
    mut progress: impl FnMut(Progress) + Send,
) -> Result<Vec<Page>, String> {
    let mut crawl = Crawl {
        visitor: Visitor::new(fetcher, origins),
        frontier: Frontier::default(),
        pages: Vec::new(),
        texts: HashSet::new(),
        failures: Vec::new(),
        first_absence: None,
    };
    let sitemaps = crawl.open(origins).await;
    crawl.read_sitemaps(sitemaps).await;
    while crawl.pages.len() < MAX_CRAWL_PAGES
        && !crawl.visitor.is_spent()
        && let Some(url) = crawl.frontier.next()
    {
        match crawl.visit(url).await {
            Ok(page) => crawl.pages.push(page),
            Err(Miss::Failed(cause)) => crawl.failures.push(cause),
            Err(Miss::Absent(cause)) => crawl.first_absence = crawl.first_absence.or(Some(cause)),
        }
        progress(Progress {
            pages: crawl.pages.len(),
            waiting: crawl.frontier.waiting(),
            failed: crawl.failures.len(),
        });
    }
    if crawl.pages.len() >= crawl.failures.len().max(1) {
        return Ok(crawl.pages);
    }
    let cause = crawl.failures.into_iter().next().or(crawl.first_absence);
    Err(format!("The site could not be read: {}.", cause.as_deref().unwrap_or("no page was reached")))
}

struct Crawl<'a, F> {
    visitor: Visitor<'a, F>,
    frontier: Frontier,
    pages: Vec<Page>,
    texts: HashSet<String>,
    failures: Vec<String>,
    first_absence: Option<String>,
}

impl<F: Fetch> Crawl<'_, F> {
    /// Reads each origin's robots.txt, and returns the sitemaps to try.
    async fn open(&mut self, origins: &[Url]) -> Vec<Url> {
        let mut sitemaps = Vec::new();
        for front_page in origins.iter().filter_map(|origin| origin.join("/").ok()) {
            match self.visitor.read_robots(&front_page).await {
                Ok(named) => {
                    let before = sitemaps.len();
                    sitemaps.extend(
                        named
                            .into_iter()
                            .filter(|url| origins.iter().any(|own| own.origin() == url.origin())),
                    );
                    if sitemaps.len() == before {
                        sitemaps.extend(front_page.join("/sitemap.xml"));
                    }
                    self.frontier.add_front_page(front_page);
                }
                Err(cause) => self.failures.push(cause),
            }
        }
        sitemaps
    }

    /// Sitemaps only add to what links find, so one that fails is no failure of the crawl.
    async fn read_sitemaps(&mut self, mut waiting: Vec<Url>) {
        let mut read = Vec::new();
        while read.len() < MAX_SITEMAPS {
            waiting.retain(|url| !read.contains(url) && self.visitor.may_visit(url));
            // Shops split sitemaps by kind, and may have hundreds for products.
            let Some(url) = waiting
                .iter()
                .min_by_key(|url| (!url.path().contains("page"), url.path().contains("product")))
                .cloned()
            else {
                break;
            };
            read.push(url.clone());
            if let Ok((url, response)) = self.visitor.get(url, |_| true).await {
                let sitemap = sitemap::read(&response.text(), &url);
                waiting.extend(sitemap.sitemaps);
                self.queue(sitemap.pages.into_iter().map(|url| (url, String::new()))).await;
            }
        }
    }

    async fn queue(&mut self, links: impl IntoIterator<Item = (Url, String)>) {
        for (url, text) in links {
            if self.visitor.may_visit(&url) {
                self.frontier.add(url, &text);
            }
            // A sitemap lists up to 50,000 addresses, and shoppers share this thread.
            tokio::task::coop::consume_budget().await;
        }
    }

    async fn visit(&mut self, url: Url) -> Result<Page, Miss> {
        let (url, response) = self.visitor.get(url, |target| self.frontier.visit(target)).await?;
        let absent = |cause: &str| Miss::Absent(format!("{url} {cause}"));
        if response.content_type.as_ref().is_some_and(|kind| !kind.to_ascii_lowercase().contains("html")) {
            return Err(absent("is not an HTML page"));
        }
        let header = response.robots_tag.clone().unwrap_or_default();
        let base = url.clone();
        let read = spawn_blocking(move || html::read(&response.text(), Some(&base))).await;
        let HtmlPage { title, mut markdown, links, robots, .. } =
            read.map_err(|_| absent("could not be parsed"))?.map_err(|cause| absent(&cause))?;

        let forbids = |rule| [&header, &robots].into_iter().any(|rules| forbids(rules, rule));
        if !forbids("nofollow") {
            self.queue(links).await;
        }
        if forbids("noindex") {
            return Err(absent("is marked noindex"));
        }
        markdown.truncate(markdown.floor_char_boundary(MAX_PAGE_TEXT_BYTES));
        if markdown.is_empty() {
            return Err(absent("has no text without JavaScript"));
        }
        // A shop's other origins serve the same pages, each with links to itself.
        if !self.texts.insert(markdown.replace(&url.origin().ascii_serialization(), "")) {
            return Err(absent("repeats another page"));
        }
        let title = if title.is_empty() { url.path().to_owned() } else { title };
        Ok(Page { url: url.into(), title, markdown })
    }
}

/// Whether robots `rules` such as "noindex, follow" or "otherbot: none" put `rule` on us.
fn forbids(rules: &str, rule: &str) -> bool {
    rules.to_ascii_lowercase().split(',').any(|entry| {
        let (agent, entry) = entry.split_once(':').unwrap_or((ROBOTS_AGENT, entry));
        agent.trim().eq_ignore_ascii_case(ROBOTS_AGENT)
            && entry.split_whitespace().any(|word| word == rule || word == "none")
    })
}
