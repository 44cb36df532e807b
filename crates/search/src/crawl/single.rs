//! Reads one page whose address the site's owner gave.

use url::Url;

use super::claims::place;
use super::response::{WebPage, shows_placeholder};
use super::visitor::{Purpose, Visitor};
use super::{Fetch, Reason, placeholder};
use crate::help::Page;

/// Reads the page at `url`, which must be on one of `origins`. robots.txt and `noindex` speak to
/// crawlers, and do not keep an owner from their own page.
///
/// `earlier` is the page as it was last read. A short page with another title is taken for a
/// placeholder, and does not replace it. An error is a sentence without its full stop.
pub async fn read_address(
    fetcher: &impl Fetch,
    origins: &[Url],
    url: &Url,
    earlier: Option<&Page>,
) -> Result<Page, String> {
    let read = async {
        let mut visitor = Visitor::new(fetcher, origins);
        let (last, response) = visitor.get(url.clone(), Purpose::Owner, |_| true).await?;
        let web_page = WebPage::read(&last, response).await?;
        web_page.check_text()?;
        web_page.check_whole()?;
        let page = web_page.page;
        if last.path() == "/" && place(&last) != place(url) {
            return Err(Reason::NotFound.because("redirects to the front page"));
        }
        if placeholder::is_short(&page) && earlier.is_some_and(|earlier| earlier.title != page.title) {
            return Err(shows_placeholder(&page));
        }
        Ok(page)
    };
    read.await.map_err(|miss| format!("{url} {}", miss.cause))
}
