//! Compression for what the widget downloads.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Mutex;

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bytes::Bytes;
use http::{HeaderMap, HeaderName, header};
use sha2::{Digest, Sha256};

const MOST_KEPT: usize = 4096;

/// By entity tag, which names the content and the encoding.
static ENCODED: Mutex<BTreeMap<String, Bytes>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Brotli,
    Gzip,
    Plain,
}

impl Encoding {
    pub fn accepted(headers: &HeaderMap) -> Self {
        let offers = headers.get(header::ACCEPT_ENCODING).and_then(|offers| offers.to_str().ok());
        let takes = |encoding: &Self| {
            offers.unwrap_or_default().split(',').any(|offer| {
                let (name, weight) = offer.split_once(';').unwrap_or((offer, ""));
                let refused = weight.trim().trim_start_matches("q=").parse() == Ok(0.0);
                Some(name.trim()) == encoding.name() && !refused
            })
        };
        [Self::Brotli, Self::Gzip].into_iter().find(takes).unwrap_or(Self::Plain)
    }

    pub fn header(self) -> Option<[(HeaderName, &'static str); 1]> {
        self.name().map(|name| [(header::CONTENT_ENCODING, name)])
    }

    fn name(self) -> Option<&'static str> {
        match self {
            Self::Brotli => Some("br"),
            Self::Gzip => Some("gzip"),
            Self::Plain => None,
        }
    }

    pub fn suffix(self) -> &'static str {
        match self {
            Self::Brotli => ".br",
            Self::Gzip => ".gz",
            Self::Plain => "",
        }
    }

    pub fn tag(self, content: &str) -> String {
        format!("\"{content}{}\"", self.suffix())
    }

    /// The entity tag and the body for a text that many requests share. It is compressed once.
    pub async fn encode(self, plain: Vec<u8>) -> Result<(String, Bytes)> {
        let tag = self.tag(&URL_SAFE_NO_PAD.encode(&Sha256::digest(&plain)[..18]));
        if let Some(body) = ENCODED.lock().unwrap().get(&tag).cloned() {
            return Ok((tag, body));
        }
        let body = Bytes::from(tokio::task::spawn_blocking(move || self.compress(plain)).await??);
        let mut encoded = ENCODED.lock().unwrap();
        if encoded.len() >= MOST_KEPT {
            encoded.pop_first();
        }
        encoded.insert(tag.clone(), body.clone());
        Ok((tag, body))
    }

    fn compress(self, plain: Vec<u8>) -> std::io::Result<Vec<u8>> {
        match self {
            Self::Brotli => {
                let mut writer = brotli::CompressorWriter::new(Vec::new(), 4096, 11, 16);
                writer.write_all(&plain)?;
                Ok(writer.into_inner())
            }
            Self::Gzip => {
                let mut writer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
                writer.write_all(&plain)?;
                writer.finish()
            }
            Self::Plain => Ok(plain),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smallest_encoding_that_the_browser_takes_is_chosen() {
        for (offers, expected) in [
            ("gzip, deflate, br, zstd", Encoding::Brotli),
            ("gzip, deflate", Encoding::Gzip),
            ("br;q=0, gzip;q=0.5", Encoding::Gzip),
            ("identity", Encoding::Plain),
            ("", Encoding::Plain),
        ] {
            let headers = HeaderMap::from_iter([(header::ACCEPT_ENCODING, offers.parse().unwrap())]);
            assert_eq!(Encoding::accepted(&headers), expected, "{offers}");
        }
    }
}
