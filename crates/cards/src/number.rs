//! Numbers as people write them.

use rust_decimal::Decimal;
use unicode_normalization::UnicodeNormalization;

/// How to read one mark before exactly three digits, as in `1,299` and `1.299`.
#[derive(Clone, Copy)]
pub(crate) struct Convention {
    pub dot_is_decimal: bool,
    pub comma_groups: bool,
}

#[derive(Debug)]
pub(crate) enum Unreadable {
    Ambiguous,
    NotANumber,
}

/// Turns full-width forms and Arabic-Indic digits into ASCII, and drops direction marks.
pub(crate) fn to_ascii_forms(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    let digit = |letter: char, zero: char| char::from_digit(letter as u32 - zero as u32, 10);
    let plain = |letter| match letter {
        '٠'..='٩' => digit(letter, '٠'),
        '۰'..='۹' => digit(letter, '۰'),
        '٫' => Some('.'),
        '٬' | '’' => Some('\''),
        '−' => Some('-'),
        '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{61c}' | '\u{feff}' => None,
        letter => Some(letter),
    };
    let mut ascii = String::new();
    for letter in text.chars().filter_map(plain) {
        // Only width is folded: full normalisation would read 10² as 102.
        if letter.is_whitespace() || ('\u{ff01}'..='\u{ff5e}').contains(&letter) || letter >= '\u{ffe0}' {
            ascii.extend(std::iter::once(letter).nfkc());
        } else {
            ascii.push(letter);
        }
    }
    ascii
}

/// Reads ASCII digits with an optional sign, grouping and decimal mark.
pub(crate) fn read(text: &str, convention: Convention) -> Result<Decimal, Unreadable> {
    let (sign, digits) = match text.strip_prefix('-') {
        Some(digits) => ("-", digits),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (whole, fraction) = split(digits, convention)?;
    let has_digits = !whole.is_empty() || !fraction.is_empty();
    if !has_digits || !is_grouped(whole) || !all_digits(fraction) {
        return Err(Unreadable::NotANumber);
    }
    let whole: String = whole.chars().filter(char::is_ascii_digit).collect();
    Decimal::from_str_exact(&format!("{sign}0{whole}.{fraction}")).map_err(|_| Unreadable::NotANumber)
}

/// The parts before and after the decimal mark.
fn split(digits: &str, convention: Convention) -> Result<(&str, &str), Unreadable> {
    let Some(at) = digits.rfind(['.', ',']) else { return Ok((digits, "")) };
    let (before, mark, after) = (&digits[..at], &digits[at..=at], &digits[at + 1..]);
    if before.contains(mark) {
        return Ok((digits, ""));
    }
    let could_group = after.len() == 3 && (1..=3).contains(&before.len()) && !before.starts_with('0');
    match mark {
        _ if !could_group || !all_digits(before) || !all_digits(after) => Ok((before, after)),
        "." if convention.dot_is_decimal => Ok((before, after)),
        "," if convention.comma_groups => Ok((digits, "")),
        _ => Err(Unreadable::Ambiguous),
    }
}

/// Whether these are bare digits, or thousands (or lakhs) with one kind of separator.
fn is_grouped(whole: &str) -> bool {
    let Some(separator) = whole.chars().find(|letter| !letter.is_ascii_digit()) else { return true };
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return false };
    let middle_is = |size: usize| middle.iter().all(|group| group.len() == size);
    ",. '".contains(separator)
        && groups.iter().all(|group| all_digits(group))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && (middle_is(3) || separator == ',' && middle_is(2))
        && last.len() == 3
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
