//! Reads sitemaps and sitemap indexes.

use std::io::Read;

use flate2::read::GzDecoder;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;
use url::Url;

use super::MAX_RESPONSE_BYTES;
use crate::help::encoding;

#[derive(Default)]
pub(super) struct Sitemap {
    pub pages: Vec<Url>,
    pub sitemaps: Vec<Url>,
}

/// Keeps what comes before an error, since a large sitemap arrives cut short.
pub(super) fn read(body: &[u8], base: &Url) -> Sitemap {
    let mut unzipped = Vec::new();
    // This leaves it empty for a body that is not zipped.
    _ = GzDecoder::new(body).take(MAX_RESPONSE_BYTES as u64).read_to_end(&mut unzipped);
    let xml = encoding::decode(if unzipped.is_empty() { body } else { &unzipped }, None).text;
    let mut sitemap = Sitemap::default();
    let mut reader = Reader::from_str(&xml);
    let mut is_index = false;
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) if tag.local_name().as_ref() == "sitemapindex" => is_index = true,
            // With a prefix it is an image's or a video's address.
            Ok(Event::Start(tag)) if tag.name().as_ref() == "loc" => {
                let Ok(text) = reader.read_text(tag.name()) else { break };
                let text = text.trim();
                let literal = text.strip_prefix("<![CDATA[").and_then(|text| text.strip_suffix("]]>"));
                let address = literal.map_or_else(|| unescape(text).unwrap_or(text.into()), Into::into);
                if is_index { &mut sitemap.sitemaps } else { &mut sitemap.pages }.extend(base.join(&address));
            }
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    sitemap
}
