//! Walks a site from its sitemaps and front pages.

use std::collections::HashMap;

use url::Url;

use super::address::{Prospect, Rank, names_help, prospect};
use super::findings::{Findings, Sighting};
use super::frontier::Frontier;
use super::report::{Miss, Reason};
use super::response::{WebPage, not_help};
use super::visitor::{Purpose, Visitor};
use super::{Fetch, Fetched, MAX_CRAWL_PAGES, MAX_CRAWL_TEXT_BYTES, MAX_SITEMAPS, Progress, sitemap};
use crate::help::Page;

/// Reads the pages on `origins`, found through sitemaps and through links from the front pages, one
/// request at a time. Pages about shipping, returns, sizes and the like come first. Reaching a limit
/// ends the crawl with what it has.
///
/// The pages that earlier crawls `stored` are visited too, to learn what has become of each.
pub async fn crawl(
    fetcher: &impl Fetch,
    origins: &[Url],
    stored: &[Page],
    mut progress: impl FnMut(Progress) + Send,
) -> Findings {
    let mut walk = Walk {
        visitor: Visitor::new(fetcher, origins),
        frontier: Frontier::default(),
        findings: Findings::new(origins, stored),
        texts: HashMap::new(),
        text_bytes: 0,
    };
    let sitemaps = walk.open(origins).await;
    walk.read_sitemaps(sitemaps).await;
    // The front pages go first, so that of two equal pages the one on the first origin is kept.
    walk.visit_next(origins.len(), &mut progress).await;
    let earlier = stored.iter().filter_map(|page| Some((page.url.parse().ok()?, page.title.clone())));
    walk.queue(Vec::from_iter(earlier)).await;
    walk.visit_next(usize::MAX, &mut progress).await;
    while let Some(url) = walk.frontier.next() {
        walk.findings.skip(url, Reason::Limit.because("was not reached"), false);
    }
    walk.findings
}

struct Walk<'a, F> {
    visitor: Visitor<'a, F>,
    frontier: Frontier,
    findings: Findings,
    /// The first address at which each text was seen.
    texts: HashMap<String, Url>,
    text_bytes: usize,
}

impl<F: Fetch> Walk<'_, F> {
    /// Reads each origin's robots.txt, and returns the sitemaps to try.
    async fn open(&mut self, origins: &[Url]) -> Vec<Url> {
        let mut sitemaps = Vec::new();
        for front_page in origins.iter().filter_map(|origin| origin.join("/").ok()) {
            let Ok(rules) = front_page.join("/robots.txt") else { continue };
            match self.visitor.read_robots(&rules).await {
                Ok(mut named) => {
                    named.retain(|url| origins.iter().any(|own| own.origin() == url.origin()));
                    if named.is_empty() {
                        named.extend(front_page.join("/sitemap.xml"));
                    }
                    sitemaps.extend(named);
                    self.frontier.add(front_page, Rank::FrontPage);
                }
                Err(miss) => self.findings.record(rules, Sighting::Missed(miss)),
            }
        }
        sitemaps
    }

    /// Sitemaps only add to what links find, so one that fails is no failure of the crawl.
    async fn read_sitemaps(&mut self, mut waiting: Vec<Url>) {
        let mut read = Vec::new();
        while read.len() < MAX_SITEMAPS {
            waiting.retain(|url| !read.contains(url) && self.visitor.check(url, Purpose::Crawl).is_ok());
            // Shops split sitemaps by kind, and may have hundreds for products.
            let Some(url) = waiting
                .iter()
                .min_by_key(|url| (!url.path().contains("page"), url.path().contains("product")))
                .cloned()
            else {
                break;
            };
            read.push(url.clone());
            if let Ok((url, response)) = self.visitor.get(url, Purpose::Crawl, |_| true).await {
                let sitemap = sitemap::read(&response.body, &url);
                waiting.extend(sitemap.sitemaps);
                self.queue(sitemap.pages.into_iter().map(|url| (url, String::new()))).await;
            }
        }
    }

    async fn queue(&mut self, links: impl IntoIterator<Item = (Url, String)>) {
        for (mut url, text) in links {
            url.set_fragment(None);
            match (prospect(&url, &text), self.visitor.check(&url, Purpose::Crawl)) {
                (Prospect::Ignore, _) => {}
                // Of the links to other sites, only one to a help centre is worth a word.
                (_, Err(Miss { reason: Reason::Elsewhere, .. })) if !names_help(&text) => {}
                (Prospect::Skip(reason), _) => self.findings.skip(url, not_help(reason), names_help(&text)),
                (Prospect::Visit(rank), Err(miss)) => self.findings.skip(url, miss, rank.is_help()),
                (Prospect::Visit(rank), Ok(())) => self.frontier.add(url, rank),
            }
            // A sitemap lists up to 50,000 addresses, and shoppers share this thread.
            tokio::task::coop::consume_budget().await;
        }
    }

    async fn visit_next(&mut self, count: usize, progress: &mut impl FnMut(Progress)) {
        for _ in 0..count {
            let is_full =
                self.findings.progress.pages >= MAX_CRAWL_PAGES || self.text_bytes >= MAX_CRAWL_TEXT_BYTES;
            if is_full || self.visitor.is_spent() {
                return;
            }
            let Some(url) = self.frontier.next() else { return };
            self.visit(url).await;
            self.findings.progress.waiting = self.frontier.waiting();
            progress(self.findings.progress);
        }
    }

    async fn visit(&mut self, start: Url) {
        let (mut url, mut is_new) = (start.clone(), true);
        let follows = |target: &Url| {
            let from = std::mem::replace(&mut url, target.clone());
            self.findings.record(from, Sighting::SameAs(target.clone()));
            is_new = self.frontier.visit(target);
            is_new
        };
        let sighting = match self.visitor.get(start, Purpose::Crawl, follows).await {
            Ok((url, response)) => self.read(&url, response).await.unwrap_or_else(Sighting::Missed),
            Err(_) if !is_new => return,
            Err(miss) => Sighting::Missed(miss),
        };
        self.findings.record(url, sighting);
    }

    async fn read(&mut self, url: &Url, response: Fetched) -> Result<Sighting, Miss> {
        let mut web_page = WebPage::read(url, response).await?;
        if !web_page.forbids("nofollow") {
            self.queue(std::mem::take(&mut web_page.links)).await;
        }
        web_page.check_text()?;
        if web_page.forbids("noindex") {
            return Err(Reason::NoIndex.because("is marked noindex"));
        }
        web_page.check_kind(url)?;
        if let Err(miss) = web_page.check_whole() {
            self.findings.report.note(url, &miss, false);
        }
        let page = web_page.page;
        // A shop's other origins serve the same pages, each with links to itself.
        let text = page.markdown.replace(&url.origin().ascii_serialization(), "");
        let first = self.texts.entry(text).or_insert_with(|| url.clone());
        if first == url {
            self.text_bytes += page.markdown.len();
            return Ok(Sighting::Page(page));
        }
        if first.path() != url.path() {
            self.findings.report.note(url, &Reason::Repeat.because(format!("repeats {first}")), false);
        }
        Ok(Sighting::SameAs(first.clone()))
    }
}
