//! Folding: the spellings of one text that count as the same.

use std::sync::LazyLock;

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

/// Folds case, width and spacing, so that `" ＷＳ－１００ "` and `"ws-100"` compare equal.
///
/// Runs of white space become one space and the ends are trimmed. Dashes become `-`, Arabic digits
/// become ASCII, and invisible marks go. Hyphens and accents stay: they can tell two SKUs apart.
pub fn fold(text: &str) -> String {
    let folded: String = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        // NFKC would glue "TM" to the word before it.
        let visible = text.chars().filter(|&c| !is_invisible(c) && c != '™');
        visible.nfkc().default_case_fold().nfkc().map(ascii_twin).collect()
    };
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

fn ascii_twin(c: char) -> char {
    match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '’' | 'ʼ' => '\'',
        '٠'..='٩' => shift(c, '٠', '0'),
        '۰'..='۹' => shift(c, '۰', '0'),
        _ => c,
    }
}

fn shift(c: char, from: char, to: char) -> char {
    char::from_u32(c as u32 - from as u32 + to as u32).unwrap_or(c)
}

/// The form in which a folded word is indexed: no accents or Arabic vowel marks, simplified
/// Chinese characters, katakana for hiragana.
pub fn plain(word: &str) -> String {
    if word.is_ascii() {
        return word.to_owned();
    }
    let mut plain = String::with_capacity(word.len());
    for c in word.chars() {
        match c {
            'œ' => plain.push_str("oe"),
            'æ' => plain.push_str("ae"),
            'ぁ'..='ゖ' => plain.push(shift(c, 'ぁ', 'ァ')),
            '\u{3400}'..='\u{9fff}' | '\u{20000}'.. => plain.push(simplified(c)),
            ..='\u{6ff}' | '\u{1e00}'..='\u{1fff}' => plain.extend(c.nfd().filter_map(base_letter)),
            _ => plain.push(c),
        }
    }
    plain
}

fn base_letter(c: char) -> Option<char> {
    Some(match c {
        '\u{300}'..='\u{36f}' | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}' => return None,
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        'ı' => 'i',
        'ٱ' => 'ا',
        'ة' => 'ه',
        'ى' | 'ی' => 'ي',
        'ک' => 'ك',
        _ => c,
    })
}

fn simplified(c: char) -> char {
    // A constant, so that the crate's megabyte of phrase tables is not linked.
    const TABLE: &str = hanconv::RawDictionary::TSCharacters.text();
    static PAIRS: LazyLock<Vec<(char, char)>> = LazyLock::new(|| {
        let pair = |line: &str| {
            let (from, to) = line.split_once('\t')?;
            Some((from.parse().ok()?, to.chars().next()?))
        };
        let mut pairs: Vec<_> = TABLE.lines().filter_map(pair).collect();
        pairs.sort_unstable();
        pairs
    });
    PAIRS.binary_search_by_key(&c, |pair| pair.0).map_or(c, |found| PAIRS[found].1)
}
