//! What a crawl left out, and why.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};
use url::{Position, Url};

/// For each reason. A shop may have 50,000 product pages.
const MAX_EXAMPLES: usize = 20;

/// Why an address gave no page. Those that the merchant may want to act on come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    NoAnswer,
    Refused,
    Placeholder,
    ClosedByRobots,
    NoIndex,
    NoText,
    Document,
    Elsewhere,
    Limit,
    /// The start of the page is kept.
    TooLong,
    NotFound,
    Product,
    Category,
    Reviews,
    Repeat,
    Claimed,
}

impl Reason {
    pub fn label(self) -> &'static str {
        match self {
            Self::NoAnswer => "Did not answer",
            Self::Refused => "Refused the crawler",
            Self::Placeholder => "Showed a placeholder",
            Self::ClosedByRobots => "Closed by robots.txt",
            Self::NoIndex => "Marked noindex",
            Self::NoText => "Had no readable text",
            Self::Document => "Not web pages",
            Self::Elsewhere => "On another site",
            Self::Limit => "Beyond the crawl's limits",
            Self::TooLong => "The ends of long pages",
            Self::NotFound => "Not found",
            Self::Product => "Product pages",
            Self::Category => "Category pages",
            Self::Reviews => "Review pages",
            Self::Repeat => "Copies of other pages",
            Self::Claimed => "Written, added or deleted by you",
        }
    }

    /// What the merchant can do about it. Empty if nothing is amiss.
    pub fn advice(self) -> &'static str {
        match self {
            Self::NoAnswer | Self::Placeholder => "Crawl again when the site is back.",
            Self::Refused => "Let the user agent Webnav through the site's firewall or password.",
            Self::ClosedByRobots => "Allow Webnav in robots.txt, or add a page by its address.",
            Self::NoIndex | Self::Limit => "To use one of them, add it by its address.",
            Self::NoText | Self::Document => "To use one of them, paste its text into a page that you write.",
            Self::Elsewhere => "To use one of them, save it from your browser and upload the file.",
            Self::TooLong => "To use the rest, paste it into a page that you write.",
            _ => "",
        }
    }

    /// Whether adding the page by its address would get round this.
    pub fn yields_to_the_owner(self) -> bool {
        matches!(
            self,
            Self::ClosedByRobots
                | Self::NoIndex
                | Self::Limit
                | Self::Product
                | Self::Category
                | Self::Reviews
        )
    }

    pub(super) fn because(self, cause: impl Into<String>) -> Miss {
        Miss { reason: self, cause: cause.into() }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Miss {
    pub reason: Reason,
    /// The rest of a sentence that starts with the address: "answered with status 403".
    pub cause: String,
}

/// The addresses that were skipped for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    pub reason: Reason,
    pub count: usize,
    /// The first few, with the likeliest help pages ahead of the others.
    pub examples: Vec<Example>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Example {
    pub url: String,
    /// The rest of a sentence that starts with the address.
    pub cause: String,
}

#[derive(Default)]
pub(super) struct Report {
    pub skipped: Vec<Skipped>,
    /// Hashes, because the addresses of ten full sitemaps would fill 50 MB.
    noted: HashSet<u64>,
    hasher: RandomState,
    helpful: HashSet<String>,
}

impl Report {
    pub fn note(&mut self, url: &Url, miss: &Miss, names_help: bool) {
        let reason = miss.reason;
        // A site's origins mostly serve the same pages, and each page is counted once.
        let address = if reason == Reason::Elsewhere { url.as_str() } else { &url[Position::BeforePath..] };
        if !self.noted.insert(self.hasher.hash_one((reason as u8, address))) {
            return;
        }
        let index =
            self.skipped.binary_search_by_key(&reason, |group| group.reason).unwrap_or_else(|index| {
                self.skipped.insert(index, Skipped { reason, count: 0, examples: Vec::new() });
                index
            });
        let Skipped { count, examples, .. } = &mut self.skipped[index];
        *count += 1;
        let ahead =
            examples.iter().take_while(|other| !names_help || self.helpful.contains(&other.url)).count();
        if ahead < MAX_EXAMPLES {
            examples.insert(ahead, Example { url: url.to_string(), cause: miss.cause.clone() });
            examples.truncate(MAX_EXAMPLES);
            if names_help {
                self.helpful.insert(url.to_string());
            }
        }
    }

    /// Takes back what was noted of the addresses that pass `test`, and returns them.
    pub fn withdraw(&mut self, test: impl Fn(&Url) -> bool) -> Vec<Url> {
        let mut withdrawn = Vec::new();
        for Skipped { count, examples, .. } in &mut self.skipped {
            let matching = examples.extract_if(.., |example| example.url.parse().is_ok_and(|url| test(&url)));
            let matching: Vec<Url> = matching.filter_map(|example| example.url.parse().ok()).collect();
            *count -= matching.len();
            withdrawn.extend(matching);
        }
        self.skipped.retain(|group| group.count > 0);
        withdrawn
    }
}
