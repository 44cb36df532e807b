//! Which crawled pages the merchant has taken over, whichever way their addresses are spelled.

use percent_encoding::percent_decode_str;
use url::Url;

/// An address at which no crawled page is wanted.
#[derive(Clone, Debug)]
pub enum Claim {
    /// A written page links there. It may be a `/path`, or lead to another site.
    Written(String),
    /// A page was read from there, and then edited or deleted. The site may have moved since.
    Read(String),
}

impl Claim {
    /// The positions of the pages that are claimed, given all the addresses of each.
    ///
    /// A site's origins mostly serve the same pages, so a claim holds for its path on all of them.
    /// But where its exact address has a page, a different page at that path elsewhere stays.
    pub fn covers(&self, pages: &[Vec<Url>], origins: &[Url]) -> Vec<usize> {
        let (Self::Written(address) | Self::Read(address)) = self;
        let Ok(url) = Url::options().base_url(origins.first()).parse(address) else { return Vec::new() };
        let is_own = origins.iter().any(|origin| origin.origin() == url.origin());
        // A link to one section of a page does not replace the whole page.
        if address.is_empty() || url.fragment().is_some() || (matches!(self, Self::Written(_)) && !is_own) {
            return Vec::new();
        }
        let claimed = place(&url);
        let matching = |must_be_exact: bool| -> Vec<usize> {
            let matches =
                |other: &Url| (!must_be_exact || other.origin() == url.origin()) && place(other) == claimed;
            (0..pages.len()).filter(|&index| pages[index].iter().any(matches)).collect()
        };
        let exact = if address.starts_with('/') { Vec::new() } else { matching(true) };
        if exact.is_empty() { matching(false) } else { exact }
    }
}

/// The path and query, without what people and servers spell either way.
pub(super) fn place(url: &Url) -> (String, Option<&str>) {
    (percent_decode_str(url.path().trim_end_matches('/')).decode_utf8_lossy().to_lowercase(), url.query())
}
