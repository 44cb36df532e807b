//! A site's help pages: written, uploaded, added by address or crawled, and indexed for search.

mod added;
pub mod crawling;
pub mod crawls;
mod fetching;
mod index;
pub mod pages;
pub mod written;

pub use self::crawling::Crawler;
pub use self::index::HelpIndexes;
pub use self::pages::{HelpPage, Source, page_id};
