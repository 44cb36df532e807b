//! Names, email addresses and phone numbers as people type them. Each reader gives the clean text, which
//! is empty for a blank, or None.

use url::Host;
use webnav_protocol::MAX_MESSAGE_CHARS;
use webnav_search::fold;

pub const MAX_NAME_CHARS: usize = 200;
const MAX_EMAIL_BYTES: usize = 254;
const MAX_PHONE_BYTES: usize = 50;
/// From a short service number to the longest international one with a dialling prefix.
const PHONE_DIGITS: std::ops::RangeInclusive<usize> = 5..=18;

pub fn line(typed: &str, max_chars: usize) -> Option<String> {
    let words: Vec<_> = typed.split(is_blank).filter(|word| !word.is_empty()).collect();
    Some(words.join(" ")).filter(|line| line.chars().count() <= max_chars)
}

pub fn message(typed: &str) -> Option<String> {
    let message = typed.trim_matches(is_blank).replace("\r\n", "\n");
    (message.chars().count() <= MAX_MESSAGE_CHARS).then_some(message)
}

fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control() || letter == '\u{feff}'
}

pub fn email(typed: &str) -> Option<String> {
    let folded = fold(typed).replace('。', ".");
    if folded.is_empty() {
        return Some(folded);
    }
    // As copied from a mail program: `Ada <ada@shop.example>`.
    let bracketed = folded.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>'));
    let address =
        bracketed.unwrap_or(&folded).trim_start_matches("mailto:").trim_end_matches(['.', ',', ';']);
    let (user, domain) = address.split_once('@')?;
    let (user, domain) = (user.trim(), domain.trim());
    let is_made_of = |text: &str, signs: &str| {
        let fits = |letter: char| letter.is_alphanumeric() || signs.contains(letter);
        text.split('.').all(|part| !part.is_empty() && part.chars().all(fits))
    };
    let is_valid = user.len() + domain.len() < MAX_EMAIL_BYTES
        && is_made_of(user, "!#$%&'*+-/=?^_`{|}~")
        && is_made_of(domain, "-")
        && domain.contains('.')
        && matches!(Host::parse(domain), Ok(Host::Domain(_)));
    is_valid.then(|| format!("{user}@{domain}"))
}

/// Keeps the grouping, which helps whoever reads the number.
pub fn phone(typed: &str) -> Option<String> {
    // A Japanese keyboard gives the long-vowel mark for a hyphen.
    let folded = fold(typed).replace('ー', "-");
    let whole = folded.trim_start_matches("tel:").trim();
    let (number, extension) = split_extension(whole);
    let digits = number.trim_start_matches('(');
    let digits = digits.strip_prefix('+').unwrap_or(digits);
    let is_valid = whole.len() <= MAX_PHONE_BYTES
        && digits.chars().all(|sign| sign.is_ascii_digit() || " -./()".contains(sign))
        && PHONE_DIGITS.contains(&digits.chars().filter(char::is_ascii_digit).count())
        && extension.chars().all(|digit| digit.is_ascii_digit());
    (is_valid || folded.is_empty()).then(|| whole.to_owned())
}

fn split_extension(phone: &str) -> (&str, &str) {
    let split = ["extension", "ext", "x", "#"].iter().find_map(|mark| phone.split_once(mark));
    let (number, extension) = split.unwrap_or((phone, ""));
    (number.trim_end_matches([' ', ',']), extension.trim_start_matches([' ', '.']))
}

/// The link for an address that [`email`] gave.
pub fn mailto(email: &str) -> String {
    let parts = email.split('@').map(|part| url::form_urlencoded::byte_serialize(part.as_bytes()).collect());
    format!("mailto:{}", parts.collect::<Vec<String>>().join("@"))
}

/// The link for a number that [`phone`] gave.
pub fn tel(phone: &str) -> String {
    let (number, extension) = split_extension(phone);
    // The zero in +44 (0)20 is dialled only without the country code.
    let mut number = if number.contains('+') { number.replace("(0)", "") } else { number.to_owned() };
    number.retain(|sign| sign.is_ascii_digit() || sign == '+');
    if extension.is_empty() { format!("tel:{number}") } else { format!("tel:{number};ext={extension}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_email_address_is_read_as_people_type_it() {
        for typed in [
            " Ada@Shop.Example ",
            "ａｄａ＠ｓｈｏｐ。ｅｘａｍｐｌｅ",
            "\u{feff}mailto:ada@shop.example.",
            "Ada L. <ada@shop.example>",
            "ada @ shop.example",
        ] {
            assert_eq!(email(typed).as_deref(), Some("ada@shop.example"), "{typed}");
        }
        for typed in ["ada", "ada@shop", "a da@shop.example", "ada@shop,example", "a@b.example, c@d.example"]
        {
            assert_eq!(email(typed), None, "{typed}");
        }
        assert_eq!(mailto(&email("a?cc=b+c@shop.example").unwrap()), "mailto:a%3Fcc%3Db%2Bc@shop.example");
    }

    #[test]
    fn a_phone_number_is_read_as_people_type_it() {
        for (typed, link) in [
            ("+44 (0)20 7946 0123", "tel:+442079460123"),
            ("０３ー１２３４ー５６７８", "tel:0312345678"),
            ("٠٥٥ ١٢٣ ٤٥٦٧", "tel:0551234567"),
            ("Tel: (555) 010.0123, Ext. 12", "tel:5550100123;ext=12"),
            ("(+351) 21/0000000", "tel:+351210000000"),
        ] {
            assert_eq!(tel(&phone(typed).unwrap()), link);
        }
        for typed in ["call me", "123", "555 0100 or 555 0101", "1+5550100123", "tel:"] {
            assert_eq!(phone(typed), None, "{typed}");
        }
    }

    #[test]
    fn whatever_is_accepted_is_already_clean_and_makes_a_safe_link() {
        let pieces = [
            "ada",
            "@",
            "b.example",
            "@b.example",
            " ",
            "+",
            "55501",
            "(0)",
            "x",
            "#",
            "?",
            "<",
            ">",
            "é",
            "\n",
        ];
        let (mut random, mut accepted) = (fastrand::Rng::with_seed(6), 0);
        for _ in 0..5000 {
            let typed: String =
                (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            for (read, link) in [(email as fn(&str) -> _, mailto as fn(&str) -> _), (phone, tel)] {
                let Some(clean): Option<String> = read(&typed).filter(|clean| !clean.is_empty()) else {
                    continue;
                };
                let link: String = link(&clean);
                assert_eq!(read(&clean), Some(clean), "{typed:?}");
                assert!(
                    webnav_cards::link::checked(&link).is_some() && !link.contains(['?', '#', ' ']),
                    "{link}"
                );
                accepted += 1;
            }
        }
        assert!(accepted > 100);
    }
}
