//! Order numbers and email addresses in a message. They only fill in a form, where the shopper sees them.

/// The one word that looks like an order's number, as it was typed.
pub(crate) fn order_number(text: &str) -> Option<&str> {
    let is_number = |word: &&str| {
        // "5000mAh" and "1080p" are measures.
        let is_measure = word.trim_start_matches(char::is_numeric).chars().all(char::is_alphabetic)
            && word.ends_with(char::is_alphabetic);
        word.chars().filter(|letter| letter.is_numeric()).count() >= 4 && !is_measure
    };
    let is_part = |letter| is_latin(letter) || "-_－".contains(letter) || letter.is_numeric();
    only(text.split(|letter| !is_part(letter)).filter(is_number))
}

pub(crate) fn email(text: &str) -> Option<&str> {
    let is_address = |word: &&str| {
        let parts = word.split_once(['@', '＠']);
        parts.is_some_and(|(name, host)| !name.is_empty() && host.contains(['.', '．']))
    };
    let words = text.split(|letter| !is_latin(letter) && !"@.-_+＠．－".contains(letter));
    only(words.map(|word| word.trim_matches(['.', '．'])).filter(is_address))
}

fn is_latin(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ')
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    let first = all.next()?;
    all.next().is_none().then_some(first)
}
