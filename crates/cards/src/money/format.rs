//! Writing an amount for a shopper, with CLDR's signs and patterns.
//!
//! ICU's own currency formatter rounds to the currency's decimals, which would change a price.

use icu_decimal::{DecimalFormatter, input::Decimal as IcuDecimal};
use icu_experimental::{
    dimension::provider::currency::{
        essentials::CurrencyEssentialsV1,
        symbols::{CurrencySymbol, CurrencySymbolWidth},
    },
    provider::Baked,
};
use icu_locale::Locale;
use icu_provider::prelude::*;
use rust_decimal::Decimal;

use super::currency;
use crate::Lang;

/// Writes an amount by the language's conventions, with at least the currency's usual decimals.
/// Nothing is rounded. Without a currency it gives the bare number.
pub fn format(amount: Decimal, currency: &str, lang: Lang) -> String {
    let Some(currency) = currency::code(currency) else {
        return digits(amount, if amount.is_integer() { amount.scale() as u8 } else { 2 }, lang);
    };
    let decimals = currency::decimals(&currency, amount.is_integer());
    let amount = amount.normalize();
    // A word such as "points" or 元 follows the number in every language.
    if !currency::is_iso(&currency) && !["$", "¥"].contains(&currency.as_str()) {
        return format!("{}\u{a0}{currency}", digits(amount, decimals, lang));
    }
    let locale = currency::locale(lang);
    let request = DataRequest { id: DataIdentifierBorrowed::for_locale(&locale), ..Default::default() };
    let patterns: DataResponse<CurrencyEssentialsV1> = Baked.load(request).expect("CLDR has every language");
    let (patterns, sign) = (patterns.payload.get(), sign(&currency, lang));
    let (starts_with_letter, ends_with_letter) = (sign.starts_with_letter(), sign.ends_with_letter());
    let positive = patterns.get_positive(starts_with_letter, ends_with_letter);
    let (minus, pattern) = match patterns.get_negative(starts_with_letter, ends_with_letter) {
        _ if amount >= Decimal::ZERO => ("", positive),
        Some(negative) => ("", negative),
        None => ("-", positive),
    };
    format!("{minus}{}", pattern.interpolate((digits(amount.abs(), decimals, lang), sign.as_str())))
}

fn sign(currency: &str, lang: Lang) -> CurrencySymbol<'static> {
    let in_language = |lang| currency::sign(currency, &currency::locale(lang), CurrencySymbolWidth::Short);
    let sign = match in_language(lang) {
        // CLDR takes every reader of Traditional Chinese to be in Taiwan, where a bare $ is the local dollar.
        Some(sign) if sign.as_str() == "$" => in_language(Lang::En),
        sign => sign,
    };
    let is_code = currency::is_iso(currency);
    sign.filter(|sign| !sign.as_str().is_empty())
        .unwrap_or_else(|| CurrencySymbol::new(currency, is_code, is_code))
}

fn digits(amount: Decimal, decimals: u8, lang: Lang) -> String {
    let mut number: IcuDecimal = amount.to_string().parse().expect("a decimal's text is a number");
    number.absolute.pad_end(-i16::from(decimals));
    // Order numbers and SKUs beside a price are in ASCII digits, in Arabic too.
    let locale: Locale = format!("{}-u-nu-latn", lang.tag()).parse().expect("every language has a valid tag");
    let formatter = DecimalFormatter::try_new(locale.into(), Default::default());
    formatter.expect("CLDR has every language").format(&number).to_string()
}
