//! What a crawl saw at each address, and what follows for the pages that are stored.
//!
//! A stored page goes only on evidence that it has gone. A site's bad hour is no such evidence.

use std::collections::HashMap;

use url::Url;

use super::address::{is_front_page, names_help};
use super::claims::Claim;
use super::report::{Miss, Reason, Report, Skipped};
use super::response::shows_placeholder;
use super::{Progress, placeholder};
use crate::help::Page;

/// A short page that takes the place of this many others is a placeholder.
const STANDS_IN_FOR: usize = 3;
/// Redirects can run in a circle.
const MAX_STEPS: usize = 20;

pub(super) enum Sighting {
    Page(Page),
    /// The address redirects to another, or repeats its text.
    SameAs(Url),
    Missed(Miss),
}

#[derive(Default)]
pub struct Findings {
    origins: Vec<Url>,
    stored: Vec<(Url, Page)>,
    sightings: HashMap<Url, Sighting>,
    /// The visited addresses, in order.
    order: Vec<Url>,
    pub(super) report: Report,
    pub(super) progress: Progress,
}

#[derive(Debug)]
pub struct Outcome {
    /// An error says why the crawl failed. The stored pages then stay as they are.
    pub changes: Result<Changes, String>,
    pub skipped: Vec<Skipped>,
    pub progress: Progress,
}

/// What to do with a site's crawled pages.
#[derive(Debug, Default)]
pub struct Changes {
    pub pages: Vec<Page>,
    /// The addresses of the stored pages to delete.
    pub gone: Vec<String>,
    /// The address of each stored page that could not be read this time, and the cause.
    pub missed: Vec<(String, String)>,
}

enum Fate {
    Read,
    /// It has moved, or is not for crawlers, or is no help page.
    Gone,
    NotFound,
    Missed(Miss),
}

impl Findings {
    pub(super) fn new(origins: &[Url], stored: &[Page]) -> Self {
        let stored = stored.iter().filter_map(|page| Some((page.url.parse().ok()?, page.clone()))).collect();
        Self { origins: origins.to_vec(), stored, ..Self::default() }
    }

    pub(super) fn record(&mut self, url: Url, sighting: Sighting) {
        match &sighting {
            Sighting::Page(_) => self.progress.pages += 1,
            Sighting::SameAs(_) => {}
            Sighting::Missed(miss) => {
                self.progress.failed += usize::from(miss.reason == Reason::NoAnswer);
                self.report.note(&url, miss, names_help(url.path()));
            }
        }
        if self.sightings.insert(url.clone(), sighting).is_none() {
            self.order.push(url);
        }
    }

    /// Records an address that is not visited. Only a stored page's is kept, as there can be many.
    pub(super) fn skip(&mut self, url: Url, miss: Miss, names_help: bool) {
        self.report.note(&url, &miss, names_help);
        if self.stored.iter().any(|(stored, _)| *stored == url) {
            self.sightings.entry(url).or_insert(Sighting::Missed(miss));
        }
    }

    /// Decides what to store, leaving out the pages that `claims` cover.
    pub fn outcome(mut self, claims: &[Claim]) -> Outcome {
        for (url, miss) in self.stand_ins() {
            self.progress.pages -= 1;
            self.record(url, Sighting::Missed(miss));
        }
        let fates: Vec<_> = self.stored.iter().map(|(url, _)| self.fate(url)).collect();
        // A site that has lost most of its pages at once may be in the middle of a move.
        let doubts_404 =
            fates.iter().filter(|fate| matches!(fate, Fate::NotFound)).count() > self.progress.pages;
        let (mut changes, mut in_doubt) = (Changes::default(), 0);
        for ((_, page), fate) in self.stored.iter().zip(fates) {
            let miss = match fate {
                Fate::Read => continue,
                Fate::NotFound if doubts_404 => {
                    Reason::NotFound.because("was not found, like most of the site's pages")
                }
                Fate::Gone | Fate::NotFound => {
                    changes.gone.push(page.url.clone());
                    continue;
                }
                Fate::Missed(miss) => miss,
            };
            match miss.reason {
                Reason::Refused | Reason::Placeholder => self.progress.failed += 1,
                Reason::NoAnswer | Reason::Limit => {}
                _ => in_doubt += 1,
            }
            changes.missed.push((page.url.clone(), format!("{} {}", page.url, miss.cause)));
        }
        let changes = if self.progress.pages < self.progress.failed.max(1) {
            let first = self.report.skipped.first().and_then(|group| group.examples.first());
            let cause =
                first.map_or("no page was reached".into(), |first| format!("{} {}", first.url, first.cause));
            Err(format!("The site could not be read: {cause}."))
        } else {
            self.keep_unclaimed(claims, &mut changes);
            self.progress.pages = changes.pages.len();
            Ok(changes)
        };
        // These do not fail a crawl, or a site that has really shrunk could never be read again.
        self.progress.failed += in_doubt;
        Outcome { changes, skipped: self.report.skipped, progress: self.progress }
    }

    /// The last address that `url` leads to, and what was seen there.
    fn follow<'a>(&'a self, mut url: &'a Url) -> (&'a Url, Option<&'a Sighting>) {
        for _ in 0..MAX_STEPS {
            match self.sightings.get(url) {
                Some(Sighting::SameAs(next)) => url = next,
                last => return (url, last),
            }
        }
        (url, None)
    }

    fn pages(&self) -> impl Iterator<Item = (&Url, &Page)> {
        self.order.iter().filter_map(|url| match &self.sightings[url] {
            Sighting::Page(page) => Some((url, page)),
            _ => None,
        })
    }

    fn fate(&self, url: &Url) -> Fate {
        if !self.origins.iter().any(|origin| origin.origin() == url.origin()) {
            return Fate::Gone;
        }
        match self.follow(url) {
            (last, Some(Sighting::Page(_))) if last == url => Fate::Read,
            (last, Some(Sighting::Page(_))) if is_front_page(last) && !is_front_page(url) => {
                Fate::Missed(Reason::Repeat.because("leads to the front page"))
            }
            (_, Some(Sighting::Page(_))) => Fate::Gone,
            (last, Some(Sighting::Missed(miss))) => match miss.reason {
                Reason::NotFound => Fate::NotFound,
                Reason::Product | Reason::Category | Reason::Reviews => Fate::Gone,
                // A redirect to such a page is how a shop behind a password answers.
                Reason::ClosedByRobots | Reason::NoIndex if last == url => Fate::Gone,
                _ => Fate::Missed(miss.clone()),
            },
            _ => Fate::Missed(Reason::Limit.because("was not reached")),
        }
    }

    /// The new pages that are placeholders by their effect, in whatever language they are written.
    fn stand_ins(&self) -> Vec<(Url, Miss)> {
        let has_lost_pages =
            self.stored.iter().any(|(url, _)| matches!(self.fate(url), Fate::NotFound | Fate::Missed(_)));
        let is_all_that_is_left = self.progress.pages == 1 && has_lost_pages;
        let stands_in = |&(url, page): &(&Url, &Page)| {
            let replaced = self.stored.iter().filter(|(address, stored)| match self.follow(address) {
                // A firewall's page may differ from one address to the next, but not in its title.
                (last, Some(Sighting::Page(now))) => {
                    last == url || (now.title == page.title && stored.title != now.title)
                }
                _ => false,
            });
            let is_new = self.stored.iter().all(|(_, stored)| stored.markdown != page.markdown);
            let is_retitled = self.stored.iter().all(|(_, stored)| stored.title != page.title);
            let is_suspect = placeholder::is_short(page) || is_retitled;
            is_new
                && ((is_all_that_is_left && is_suspect)
                    || (placeholder::is_short(page) && replaced.count() >= STANDS_IN_FOR))
        };
        self.pages().filter(stands_in).map(|(url, page)| (url.clone(), shows_placeholder(page))).collect()
    }

    fn keep_unclaimed(&mut self, claims: &[Claim], changes: &mut Changes) {
        let addresses_of = |(url, _): (&Url, &Page)| -> Vec<Url> {
            // Many sites send every dead address to the front page.
            let is_alias =
                |other: &&Url| self.follow(other).0 == url && is_front_page(url) == is_front_page(other);
            self.order.iter().filter(is_alias).cloned().collect()
        };
        let addresses: Vec<_> = self.pages().map(addresses_of).collect();
        let covered: Vec<_> =
            claims.iter().flat_map(|claim| claim.covers(&addresses, &self.origins)).collect();
        let is_claimed = |url: &Url| {
            claims.iter().any(|claim| !claim.covers(&[vec![url.clone()]], &self.origins).is_empty())
        };
        let mut claimed = self.report.withdraw(is_claimed);
        for (index, (url, page)) in self.pages().enumerate() {
            if covered.contains(&index) {
                changes.gone.push(page.url.clone());
                claimed.push(url.clone());
            } else {
                changes.pages.push(page.clone());
            }
        }
        claimed
            .iter()
            .for_each(|url| self.report.note(url, &Reason::Claimed.because("is yours to manage"), false));
    }
}
