//! Makes every request of a crawl, so that none leaves the origins, robots.txt or the bounds.

use std::collections::HashMap;
use std::time::Duration;

use texting_robots::Robot;
use tokio::time::{Instant, sleep_until, timeout_at};
use url::{Origin, Url};

use super::{
    Fetch, Fetched, MAX_CRAWL_BYTES, MAX_CRAWL_REQUESTS, MAX_CRAWL_TIME, MAX_REQUEST_TIME,
    MAX_RESPONSE_BYTES, ROBOTS_AGENT,
};
use crate::help::{encoding, html};

const MAX_REDIRECTS: usize = 5;
/// RFC 9309 asks crawlers to read at least 500 KiB.
const MAX_ROBOTS_BYTES: usize = 512 << 10;
const PAUSE_BEFORE_RETRY: Duration = Duration::from_secs(2);

/// Why an address gave no page, as a sentence without its full stop.
pub(super) enum Miss {
    /// There is nothing there for us.
    Absent(String),
    /// There may be: the site did not answer properly.
    Failed(String),
}

pub(super) struct Visitor<'a, F> {
    fetcher: &'a F,
    /// The origins that may be visited, with their robots.txt once it is read.
    origins: HashMap<Origin, Option<Robot>>,
    deadline: Instant,
    last_request: Instant,
    requests: usize,
    bytes: usize,
}

impl<'a, F: Fetch> Visitor<'a, F> {
    pub fn new(fetcher: &'a F, origins: &[Url]) -> Self {
        let now = Instant::now();
        let origins = origins.iter().map(|url| (url.origin(), None)).collect();
        Self { fetcher, origins, deadline: now + MAX_CRAWL_TIME, last_request: now, requests: 0, bytes: 0 }
    }

    pub fn is_spent(&self) -> bool {
        self.requests >= MAX_CRAWL_REQUESTS
            || self.bytes >= MAX_CRAWL_BYTES
            || Instant::now() >= self.deadline
    }

    /// Opens the origin of `front_page` to visits, and returns the sitemaps that its robots.txt names.
    pub async fn read_robots(&mut self, front_page: &Url) -> Result<Vec<Url>, String> {
        let url = front_page.join("/robots.txt").map_err(|error| format!("{front_page}: {error}"))?;
        let text = match self.follow(url.clone(), true, |_| true).await {
            Ok((_, response)) => response.text(),
            Err(Miss::Absent(_)) => String::new(),
            Err(Miss::Failed(cause)) => return Err(cause),
        };
        let robot =
            Robot::new(ROBOTS_AGENT, text.as_bytes()).map_err(|_| format!("{url} cannot be understood"))?;
        let sitemaps = robot.sitemaps.iter().filter_map(|sitemap| url.join(sitemap).ok()).collect();
        self.origins.insert(url.origin(), Some(robot));
        Ok(sitemaps)
    }

    pub fn may_visit(&self, url: &Url) -> bool {
        self.check(url, false).is_ok()
    }

    /// The answer at `url` and its final address. `is_new` is asked about each redirect's target.
    pub async fn get(&mut self, url: Url, is_new: impl FnMut(&Url) -> bool) -> Result<(Url, Fetched), Miss> {
        self.follow(url, false, is_new).await
    }

    fn check(&self, url: &Url, for_robots: bool) -> Result<(), &'static str> {
        let is_plain =
            matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none();
        match self.origins.get(&url.origin()).filter(|_| is_plain) {
            None => Err("is not one of the site's origins"),
            Some(_) if for_robots => Ok(()),
            Some(Some(robot)) if robot.allowed(url.as_str()) => Ok(()),
            Some(Some(_)) => Err("is closed to crawlers by robots.txt"),
            Some(None) => Err("has no readable robots.txt"),
        }
    }

    async fn follow(
        &mut self,
        start: Url,
        for_robots: bool,
        mut is_new: impl FnMut(&Url) -> bool,
    ) -> Result<(Url, Fetched), Miss> {
        let max_bytes = if for_robots { MAX_ROBOTS_BYTES } else { MAX_RESPONSE_BYTES };
        // Rules that exist but are out of reach are not the same as no rules.
        let miss = if for_robots { Miss::Failed } else { Miss::Absent };
        let mut url = start.clone();
        for redirects in 0..=MAX_REDIRECTS {
            self.check(&url, for_robots).map_err(|cause| match redirects {
                0 => miss(format!("{url} {cause}")),
                _ => miss(format!("{start} redirects to {url}, which {cause}")),
            })?;
            let mut answer = self.request(&url, max_bytes, Duration::ZERO).await;
            if answer.is_err() && !self.is_spent() {
                answer = self.request(&url, max_bytes, PAUSE_BEFORE_RETRY).await;
            }
            let response = answer.map_err(|cause| Miss::Failed(format!("{url} {cause}")))?;
            match (response.status, response.location.as_deref().map(|location| url.join(location))) {
                (200..300, _) => return Ok((url, response)),
                (300..400, Some(Ok(target))) => url = target,
                (status, _) => return Err(Miss::Absent(format!("{url} answered with status {status}"))),
            }
            url.set_fragment(None);
            if !is_new(&url) {
                return Err(miss(format!("{start} redirects to {url}, which was already visited")));
            }
        }
        Err(miss(format!("{start} redirects more than {MAX_REDIRECTS} times")))
    }

    async fn request(&mut self, url: &Url, max_bytes: usize, pause: Duration) -> Result<Fetched, String> {
        let crawl_delay =
            self.origins.get(&url.origin()).and_then(|robot| robot.as_ref()?.delay).unwrap_or(0.0);
        let pause =
            Duration::try_from_secs_f32(crawl_delay).unwrap_or(MAX_CRAWL_TIME).clamp(pause, MAX_CRAWL_TIME);
        sleep_until(self.deadline.min(self.last_request + pause)).await;
        if self.is_spent() {
            return Err("was not reached within the crawl's limits".into());
        }
        self.requests += 1;
        let max_bytes = max_bytes.min(MAX_CRAWL_BYTES - self.bytes);
        let deadline = self.deadline.min(Instant::now() + MAX_REQUEST_TIME);
        let answer = timeout_at(deadline, self.fetcher.get(url, max_bytes)).await;
        self.last_request = Instant::now();
        let answer = answer.map_err(|_| "did not answer in time")?;
        let mut response = answer.map_err(|cause| format!("could not be fetched: {cause}"))?;
        response.body.truncate(max_bytes);
        self.bytes += response.body.len();
        match response.status {
            status @ (429 | 500..) => Err(format!("answered with status {status}")),
            _ => Ok(response),
        }
    }
}

impl Fetched {
    pub(super) fn text(&self) -> String {
        let declared = encoding::of_content_type(self.content_type.as_deref());
        encoding::decode(&self.body, declared.or_else(|| html::declared_encoding(&self.body))).text
    }
}
