//! A site's help pages: written, uploaded or crawled, and indexed for search.

pub mod crawling;
pub mod crawls;
mod index;
pub mod pages;
pub mod written;

pub use self::crawling::Crawler;
pub use self::index::{Excerpt, Help, HelpIndexes};
pub use self::pages::{HelpPage, Source};
