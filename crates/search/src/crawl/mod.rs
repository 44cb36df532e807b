//! Collects a site's help pages.

mod address;
mod claims;
mod findings;
mod frontier;
mod placeholder;
mod report;
mod response;
mod single;
mod sitemap;
mod visitor;
mod walk;

use std::time::Duration;

use url::Url;

pub use self::claims::Claim;
pub use self::findings::{Changes, Findings, Outcome};
pub use self::report::{Example, Reason, Skipped};
pub use self::single::read_address;
pub use self::walk::crawl;

/// The name that robots.txt and robots tags can address. Put it in the `User-Agent` header too.
pub const ROBOTS_AGENT: &str = "Webnav";
pub const MAX_CRAWL_PAGES: usize = 100;
/// Redirects, retries, sitemaps and robots.txt all count as requests.
pub const MAX_CRAWL_REQUESTS: usize = 300;
/// The limit for all responses together.
pub const MAX_CRAWL_BYTES: usize = 64 << 20;
pub const MAX_CRAWL_TIME: Duration = Duration::from_secs(180);
/// A longer page or sitemap is read up to here.
pub const MAX_RESPONSE_BYTES: usize = 2 << 20;
pub const MAX_REQUEST_TIME: Duration = Duration::from_secs(15);
pub const MAX_SITEMAPS: usize = 10;
/// The limit for the Markdown of all pages, which every server holds in memory and indexes.
pub const MAX_CRAWL_TEXT_BYTES: usize = 10 << 20;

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
    /// Addresses that did not answer, and stored pages that could not be read for another cause.
    pub failed: usize,
}
