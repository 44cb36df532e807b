//! Search over products and help pages, and the reading and crawling of those pages.
//!
//! ```
//! use webnav_search::{Document, Index, WORTH_SHOWING};
//!
//! let index = Index::build([
//!     Document { key: "WS-100", title: "Wool sock", body: "Warm and soft." },
//!     Document { key: "PB-200", title: "行動電源", body: "" },
//! ]);
//! let hits = index.search("do you have any wool socks?", 5);
//! assert!(hits[0].position == 0 && hits[0].coverage >= WORTH_SHOWING);
//! assert_eq!(index.search("有行動電源嗎", 5)[0].position, 1);
//! assert!(index.search("who won the election?", 5).is_empty());
//! ```
//!
//! # Why not tantivy
//!
//! A site has three indexes, most of them a few dozen documents, and each is rebuilt whole. tantivy
//! is made for the opposite: its writer takes a 15 MB arena and threads, half of what the whole
//! server aims to use, and it adds segments, compression and columns to a cold build. The hard
//! parts here (stopwords in ten languages, text without spaces, SKUs, coverage) would be ours on top of
//! it anyway. So an index is a few sorted arrays, and libraries do the language work: normalisation,
//! case folding, stemming, edit distance, and traditional to simplified characters.

mod crawl;
mod fold;
mod help;
mod index;

pub use crawl::{
    Changes, Claim, Example, Fetch, Fetched, Findings, MAX_CRAWL_BYTES, MAX_CRAWL_PAGES, MAX_CRAWL_REQUESTS,
    MAX_CRAWL_TEXT_BYTES, MAX_CRAWL_TIME, MAX_REQUEST_TIME, MAX_RESPONSE_BYTES, MAX_SITEMAPS, Outcome,
    Progress, ROBOTS_AGENT, Reason, Skipped, crawl, read_address,
};
pub use fold::{fold, plain};
pub use help::{
    MAX_FILE_BYTES, MAX_PASSAGE_CHARS, Page, Passage, Upload, earlier_versions, passages, read_page,
};
pub use index::{Document, Hit, Index, MAX_QUERY_CHARS, Role, WORTH_SHOWING, is_english, weightiest_role};
