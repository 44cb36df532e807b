//! Reading prices exactly, and writing them for a shopper.

mod currency;
mod format;
mod minor;

use rust_decimal::Decimal;
use serde_json::{Number, Value};

use self::currency::is_shared;
pub(crate) use self::{currency::code, minor::in_major_units};
pub use self::{currency::currency_on_site, format::format};
use crate::{
    loose,
    number::{self, Convention},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Price {
    pub amount: Decimal,
    /// An ISO 4217 code, or a sign that several currencies share (such as `$`) as it was written.
    pub currency: Option<String>,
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

/// The amount, unless its dot may as well group thousands in the site's currency, as in `12.990` pesos.
/// A result is read before the site's currency is known, so this is asked afterwards.
pub(crate) fn certain_on_site(amount: Decimal, written: &str, currency: &str, site: &str) -> Option<Decimal> {
    let is_in_doubt = currency.is_empty() && amount.scale() == 3 && parse_text(written, site).is_none();
    if is_in_doubt { None } else { Some(amount) }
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
        written = Some(agree(written, currency::named(mark)?)?);
    }
    let bare = written.is_none();
    let currency = match (written, code(stated)) {
        (Some(written), Some(stated)) if is_shared(&written) => Some(stated),
        (written, stated) => written.or(stated),
    };
    let convention = convention(text, currency.as_deref().unwrap_or_default(), bare);
    let amount = number::read(text.get(start..end)?, convention).ok()?;
    (!negative || amount.is_sign_positive())
        .then(|| Price { amount: if negative { -amount } else { amount }, currency })
}

/// `is_bare` says that the text has no sign or code of its own, as when a program wrote it.
fn convention(text: &str, currency: &str, is_bare: bool) -> Convention {
    let has_whole_prices =
        (currency::is_iso(currency) || is_shared(currency)) && currency::decimals(currency, true) == 0;
    Convention {
        dot_is_decimal: currency::decimals(currency, true) == 3 || is_bare && !has_whole_prices,
        comma_groups: text.contains(',') && currency::comma_groups(currency),
    }
}

/// The one currency that two marks name, as in `$5 USD`.
fn agree(first: Option<String>, second: String) -> Option<String> {
    match first {
        Some(first) if is_shared(&second) => Some(first),
        Some(first) if !is_shared(&first) && first != second => None,
        _ => Some(second),
    }
}
