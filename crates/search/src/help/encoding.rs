//! Turns the bytes of a page or a file into text, in the order that browsers follow.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, ISO_8859_2, UTF_8, WINDOWS_1250, WINDOWS_1252};
use mime::{CHARSET, Mime};

const ENOUGH_LETTERS: usize = 24;

pub(crate) struct Decoded {
    pub text: String,
    /// Set if some bytes mean nothing in this encoding. They became U+FFFD.
    pub malformed_in: Option<&'static Encoding>,
    /// The encoding was guessed from too few letters to tell alphabets apart.
    pub is_doubtful: bool,
}

/// The encoding that a `Content-Type` header names.
pub(crate) fn of_content_type(content_type: Option<&str>) -> Option<&'static Encoding> {
    Encoding::for_label(content_type?.parse::<Mime>().ok()?.get_param(CHARSET)?.as_str().as_bytes())
}

/// A byte order mark wins over `declared`. Without either, Firefox's detector decides.
pub(crate) fn decode(bytes: &[u8], declared: Option<&'static Encoding>) -> Decoded {
    let (text, used, is_malformed) = declared.unwrap_or_else(|| guess(bytes)).decode(bytes);
    let is_doubtful = declared.is_none()
        && used.is_single_byte()
        && used != WINDOWS_1252
        && bytes.iter().filter(|byte| !byte.is_ascii()).count() < ENOUGH_LETTERS;
    Decoded { text: text.into_owned(), malformed_in: is_malformed.then_some(used), is_doubtful }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // The detector gives up on UTF-8 at the first stray byte, and would then garble all the rest.
    let utf8 = bytes.utf8_chunks();
    let valid = utf8.clone().flat_map(|chunk| chunk.valid().chars()).filter(|c| !c.is_ascii()).count();
    if valid >= 2 * utf8.filter(|chunk| !chunk.invalid().is_empty()).count() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let guess = detector.guess(None, Utf8Detection::Deny);
    // It takes the "£5" of an English text for the Polish "Ł5".
    let has_pounds = bytes.windows(2).any(|pair| pair[0] == 0xa3 && pair[1].is_ascii_digit());
    if has_pounds && [WINDOWS_1250, ISO_8859_2].contains(&guess) { WINDOWS_1252 } else { guess }
}
