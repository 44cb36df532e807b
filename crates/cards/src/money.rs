//! Reading prices exactly, and writing them for a shopper.

use rust_decimal::Decimal;
use serde_json::{Number, Value};

use crate::{
    Lang, loose,
    number::{self, Convention},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Price {
    pub amount: Decimal,
    /// An ISO 4217 code, or a sign that several currencies share (such as `$`) as it was written.
    pub currency: Option<String>,
}

const SIGNS: [(&str, &str); 17] = [
    ("USD", "US$"),
    ("EUR", "€"),
    ("GBP", "£"),
    ("JPY", "JP¥"),
    ("CNY", "CN¥"),
    ("TWD", "NT$"),
    ("HKD", "HK$"),
    ("KRW", "₩"),
    ("INR", "₹"),
    ("BRL", "R$"),
    ("CAD", "CA$"),
    ("AUD", "A$"),
    ("NZD", "NZ$"),
    ("MXN", "MX$"),
    ("VND", "₫"),
    ("THB", "฿"),
    ("PHP", "₱"),
];
const SHARED_SIGNS: [&str; 3] = ["$", "¥", "元"];
/// Codes that are recognised inside a price's text. A `currency` member may hold any other.
const OTHER_CODES: &str = "AED ARS BDT BGN BHD CHF CLP COP CZK DKK DZD EGP HUF IDR ILS IQD ISK JOD KES KWD \
    LKR LYD MAD MOP MYR NGN NOK OMR PEN PKR PLN QAR RON RSD RUB SAR SEK SGD TND TRY UAH UYU ZAR";
/// Where these are spent, a comma groups thousands.
const COMMA_GROUPED: &str = "$ ¥ 元 AED AUD CNY GBP HKD INR JPY KRW MOP MXN MYR NZD PHP SAR SGD THB TWD USD";
const THREE_DECIMALS: &str = "BHD IQD JOD KWD LYD OMR TND";
const NO_DECIMALS: &str = "CLP ISK JPY KRW VND";
/// These have cents, but whole prices are written without them.
const RARE_DECIMALS: &str = "¥ 元 COP HUF IDR TWD";

fn among(list: &str, currency: &str) -> bool {
    list.split(' ').any(|code| code == currency)
}

/// Reads a number, a text such as `$1,299.00`, or `{amount, currency}`. Ambiguous text gives `None`.
pub fn parse(value: &Value) -> Option<Price> {
    parse_in(value, "")
}

/// As [`parse`], with the currency that the merchant stated beside the price, if any.
pub(crate) fn parse_in(value: &Value, stated: &str) -> Option<Price> {
    match value {
        Value::Number(number) => Some(Price { amount: exact(number)?, currency: code(stated) }),
        Value::String(text) => parse_text(text, stated),
        Value::Object(_) => {
            let own = loose::currency(value);
            parse_in(loose::member(value, &["amount", "value"])?, own.as_deref().unwrap_or(stated))
        }
        _ => None,
    }
}

fn exact(number: &Number) -> Option<Decimal> {
    let text = number.to_string();
    let amount = Decimal::from_str_exact(&text).or_else(|_| Decimal::from_scientific(&text)).ok()?;
    // A double holds 15 digits. More are the noise of the merchant's arithmetic, as in 0.1 + 0.2.
    let noisy = number.is_f64() && amount.mantissa().unsigned_abs() >= 10_u128.pow(15);
    Some(if noisy { amount.round_sf(15)?.normalize() } else { amount })
}

fn parse_text(text: &str, stated: &str) -> Option<Price> {
    let text = number::to_ascii_forms(text);
    let text = text.trim();
    let (negative, text) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
    let start = text.find(|letter: char| letter.is_ascii_digit() || "-.".contains(letter))?;
    let end = text.rfind(|letter: char| letter.is_ascii_digit())? + 1;
    let mut written: Option<String> = None;
    for mark in [text[..start].trim(), text[end..].trim()].into_iter().filter(|mark| !mark.is_empty()) {
        written = Some(agree(written, marked(mark)?)?);
    }
    let bare = written.is_none();
    let currency = match (written, code(stated)) {
        (Some(written), Some(stated)) if is_shared(&written) => Some(stated),
        (written, stated) => written.or(stated),
    };
    let is = |list| currency.as_deref().is_some_and(|currency| among(list, currency));
    let convention = Convention {
        dot_is_decimal: is(THREE_DECIMALS) || bare && !is(NO_DECIMALS) && !is(RARE_DECIMALS),
        comma_groups: is(COMMA_GROUPED),
    };
    let amount = number::read(text.get(start..end)?, convention).ok()?;
    (!negative || amount.is_sign_positive())
        .then(|| Price { amount: if negative { -amount } else { amount }, currency })
}

/// The one currency that two marks name, as in `$5 USD`.
fn agree(first: Option<String>, second: String) -> Option<String> {
    match first {
        Some(first) if is_shared(&second) => Some(first),
        Some(first) if !is_shared(&first) && first != second => None,
        _ => Some(second),
    }
}

fn is_shared(currency: &str) -> bool {
    SHARED_SIGNS.contains(&currency)
}

/// The currency that a known sign or code stands for.
fn marked(mark: &str) -> Option<String> {
    let mark = mark.to_ascii_uppercase();
    let code = match mark.as_str() {
        "円" => "JPY",
        "원" => "KRW",
        "RMB" => "CNY",
        "NTD" => "TWD",
        mark if is_shared(mark) || among(OTHER_CODES, mark) => mark,
        mark => SIGNS.iter().find(|(code, sign)| *code == mark || *sign == mark)?.0,
    };
    Some(code.to_owned())
}

/// A stated currency in its usual spelling: `usd` gives `USD`, and `points` stays.
pub(crate) fn code(stated: &str) -> Option<String> {
    let stated = stated.trim();
    (!stated.is_empty()).then(|| marked(stated).unwrap_or_else(|| stated.to_owned()))
}

/// The currency of a price on a site. A shared sign gives way to the site's currency if it can stand for it.
pub fn currency_on_site<'a>(written: &'a str, site: &'a str) -> &'a str {
    let stands_for = match written {
        "" => return site,
        "$" => "ARS AUD BRL CAD CLP COP HKD MOP MXN NZD SGD TWD USD UYU",
        "¥" => "CNY JPY",
        "元" => "CNY HKD MOP TWD",
        _ => return written,
    };
    if among(stands_for, site) { site } else { written }
}

/// Writes an amount by the language's conventions, with at least the currency's usual decimals.
/// Nothing is rounded. Without a currency it gives the bare number.
pub fn format(amount: Decimal, currency: &str, lang: Lang) -> String {
    let minus = if amount < Decimal::ZERO { "-" } else { "" };
    let Some(currency) = code(currency) else {
        return format!("{minus}{}", digits(amount, if amount.is_integer() { 0 } else { 2 }, lang));
    };
    let is_iso = currency.len() == 3 && currency.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_unit = !is_iso && !is_shared(&currency);
    let decimals = match currency.as_str() {
        code if among(THREE_DECIMALS, code) => 3,
        code if is_unit || among(NO_DECIMALS, code) => 0,
        code if among(RARE_DECIMALS, code) && amount.is_integer() => 0,
        _ => 2,
    };
    let digits = digits(amount.normalize(), decimals, lang);
    let sign = sign(&currency, lang);
    if is_unit || sign == "元" || matches!(lang, Lang::Ar | Lang::De | Lang::Es | Lang::Fr) {
        format!("{minus}{digits}\u{a0}{sign}")
    } else if lang == Lang::Pt || sign.ends_with(char::is_alphabetic) {
        format!("{minus}{sign}\u{a0}{digits}")
    } else {
        format!("{minus}{sign}{digits}")
    }
}

fn sign(currency: &str, lang: Lang) -> &str {
    match (currency, lang) {
        ("USD", Lang::En | Lang::De | Lang::Ja) => "$",
        ("USD", Lang::Fr) => "$US",
        ("JPY", Lang::En | Lang::De | Lang::Ja) | ("CNY", Lang::ZhHans) => "¥",
        // Right-to-left text would show `US$` as `$US`.
        (_, Lang::Ar) => currency,
        _ => SIGNS.iter().find(|(code, _)| *code == currency).map_or(currency, |(_, sign)| sign),
    }
}

fn digits(amount: Decimal, decimals: usize, lang: Lang) -> String {
    let text = amount.abs().to_string();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let (group, mark) = match lang {
        Lang::Fr => ("\u{202f}", ','),
        Lang::Es if whole.len() <= 4 => ("", ','),
        lang if lang.has_decimal_comma() => (".", ','),
        _ => (",", '.'),
    };
    let mut written = String::new();
    for (index, digit) in whole.char_indices() {
        if index > 0 && (whole.len() - index).is_multiple_of(3) {
            written.push_str(group);
        }
        written.push(digit);
    }
    if fraction.is_empty() && decimals == 0 {
        written
    } else {
        format!("{written}{mark}{fraction:0<decimals$}")
    }
}
