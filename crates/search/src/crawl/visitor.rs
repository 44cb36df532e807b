//! Makes every request of a crawl, so that none leaves the origins, robots.txt or the bounds.

use std::collections::HashMap;
use std::time::Duration;

use texting_robots::Robot;
use tokio::time::{Instant, sleep_until, timeout_at};
use url::{Origin, Url};

use super::report::{Miss, Reason};
use super::{
    Fetch, Fetched, MAX_CRAWL_BYTES, MAX_CRAWL_REQUESTS, MAX_CRAWL_TIME, MAX_REQUEST_TIME,
    MAX_RESPONSE_BYTES, ROBOTS_AGENT,
};
use crate::help::encoding;

const MAX_REDIRECTS: usize = 5;
/// RFC 9309 asks crawlers to read at least 500 KiB.
const MAX_ROBOTS_BYTES: usize = 512 << 10;
const PAUSE_BEFORE_RETRY: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Reading robots.txt itself.
    Rules,
    Crawl,
    /// Reading a page that the site's owner named, which robots.txt does not govern.
    Owner,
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

    /// Opens an origin to visits by the robots.txt at `url`, and returns the sitemaps that it names.
    pub async fn read_robots(&mut self, url: &Url) -> Result<Vec<Url>, Miss> {
        let text = match self.get(url.clone(), Purpose::Rules, |_| true).await {
            Ok((_, response)) => encoding::decode(&response.body, None).text,
            Err(Miss { reason: Reason::NotFound | Reason::Refused, .. }) => String::new(),
            // Rules that exist but are out of reach are not the same as no rules.
            Err(miss) => return Err(Reason::NoAnswer.because(miss.cause)),
        };
        let robot = Robot::new(ROBOTS_AGENT, text.as_bytes())
            .map_err(|_| Reason::NoAnswer.because("cannot be understood"))?;
        let sitemaps = robot.sitemaps.iter().filter_map(|sitemap| url.join(sitemap).ok()).collect();
        self.origins.insert(url.origin(), Some(robot));
        Ok(sitemaps)
    }

    pub fn check(&self, url: &Url, purpose: Purpose) -> Result<(), Miss> {
        let is_plain =
            matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none();
        match self.origins.get(&url.origin()) {
            Some(_) if is_plain && purpose != Purpose::Crawl => Ok(()),
            Some(Some(robot)) if is_plain && robot.allowed(url.as_str()) => Ok(()),
            Some(Some(_)) if is_plain => {
                Err(Reason::ClosedByRobots.because("is closed to crawlers by robots.txt"))
            }
            Some(None) if is_plain => Err(Reason::NoAnswer.because("has no readable robots.txt")),
            _ => Err(Reason::Elsewhere.because("is not one of the site's origins")),
        }
    }

    /// The answer at `url` and its final address. `follows` is asked before each redirect within the site.
    pub async fn get(
        &mut self,
        mut url: Url,
        purpose: Purpose,
        mut follows: impl FnMut(&Url) -> bool,
    ) -> Result<(Url, Fetched), Miss> {
        let max_bytes = if purpose == Purpose::Rules { MAX_ROBOTS_BYTES } else { MAX_RESPONSE_BYTES };
        for _ in 0..=MAX_REDIRECTS {
            self.check(&url, purpose)?;
            let mut answer = self.request(&url, max_bytes, Duration::ZERO).await;
            if answer.is_err() && !self.is_spent() {
                answer = self.request(&url, max_bytes, PAUSE_BEFORE_RETRY).await;
            }
            let response = answer?;
            let status = response.status;
            let answered = format!("answered with status {status}");
            match (status, response.location.as_deref().map(|location| url.join(location))) {
                (200..300, _) => return Ok((url, response)),
                (300..400, Some(Ok(target))) => url = target,
                (404 | 410, _) => return Err(Reason::NotFound.because(answered)),
                _ => return Err(Reason::Refused.because(answered)),
            }
            url.set_fragment(None);
            if let Err(Miss { reason: Reason::Elsewhere, cause }) = self.check(&url, purpose) {
                return Err(Reason::Elsewhere.because(format!("redirects to {url}, which {cause}")));
            }
            if !follows(&url) {
                return Err(Reason::Repeat.because(format!("redirects to {url}")));
            }
        }
        Err(Reason::NoText.because(format!("redirects more than {MAX_REDIRECTS} times")))
    }

    async fn request(&mut self, url: &Url, max_bytes: usize, pause: Duration) -> Result<Fetched, Miss> {
        let crawl_delay =
            self.origins.get(&url.origin()).and_then(|robot| robot.as_ref()?.delay).unwrap_or(0.0);
        let pause =
            Duration::try_from_secs_f32(crawl_delay).unwrap_or(MAX_CRAWL_TIME).clamp(pause, MAX_CRAWL_TIME);
        sleep_until(self.deadline.min(self.last_request + pause)).await;
        if self.is_spent() {
            return Err(Reason::Limit.because("was not reached within the crawl's limits"));
        }
        self.requests += 1;
        let max_bytes = max_bytes.min(MAX_CRAWL_BYTES - self.bytes);
        let deadline = self.deadline.min(Instant::now() + MAX_REQUEST_TIME);
        let answer = timeout_at(deadline, self.fetcher.get(url, max_bytes)).await;
        self.last_request = Instant::now();
        let answer = answer.map_err(|_| Reason::NoAnswer.because("did not answer in time"))?;
        let mut response =
            answer.map_err(|cause| Reason::NoAnswer.because(format!("could not be fetched: {cause}")))?;
        response.body.truncate(max_bytes);
        self.bytes += response.body.len();
        match response.status {
            status @ (429 | 500..) => Err(Reason::NoAnswer.because(format!("answered with status {status}"))),
            _ => Ok(response),
        }
    }
}
