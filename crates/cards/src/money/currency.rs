//! What ISO 4217 and Unicode's CLDR say about a currency.

use std::{collections::HashMap, sync::LazyLock};

use icu_decimal::{DecimalFormatter, input::Decimal as IcuDecimal};
use icu_experimental::{
    dimension::{
        currency::CurrencyType,
        provider::currency::{
            fractions::{CurrencyFractionsV1, FractionInfo},
            symbols::{CurrencySymbol, CurrencySymbolWidth, CurrencySymbolsV1},
        },
    },
    provider::Baked,
};
use icu_locale::{Locale, LocaleExpander};
use icu_provider::prelude::*;
use iso_currency::Currency;

use crate::Lang;

/// These signs name no one currency. They stay as written unless the site's currency explains them.
const SHARED_SIGNS: [&str; 3] = ["$", "¥", "元"];
/// Shops write these names, which CLDR does not list as signs.
const NICKNAMES: [(&str, &str); 4] = [("円", "JPY"), ("원", "KRW"), ("RMB", "CNY"), ("NTD", "TWD")];

/// The currency of each sign that only one currency has, by the sign in upper case.
static BY_SIGN: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let locales: Vec<_> = Lang::ALL.into_iter().map(locale).chain([DataLocale::default()]).collect();
    // A narrow sign in plain letters, such as the K of several currencies, is too easily something else.
    let mut signs = unique_signs(&[DataLocale::default()], CurrencySymbolWidth::Narrow);
    signs.retain(|sign, _| !sign.is_ascii());
    signs.extend(unique_signs(&locales, CurrencySymbolWidth::Short));
    signs.retain(|sign, _| !sign.bytes().all(|byte| byte.is_ascii_alphabetic()));
    signs.extend(NICKNAMES.map(|(name, code)| (name.to_owned(), code)));
    signs
});

fn unique_signs(locales: &[DataLocale], width: CurrencySymbolWidth) -> HashMap<String, &'static str> {
    let mut owners = HashMap::new();
    for code in (0..1000).filter_map(Currency::from_numeric).map(|currency| currency.code()) {
        for sign in locales.iter().filter_map(|locale| sign(code, locale, width)) {
            let owner = owners.entry(sign.as_str().to_uppercase()).or_insert(Some(code));
            if *owner != Some(code) {
                *owner = None;
            }
        }
    }
    owners.into_iter().filter_map(|(sign, owner)| Some((sign, owner?))).collect()
}

pub(super) fn locale(lang: Lang) -> DataLocale {
    lang.tag().parse().expect("every language has a valid tag")
}

pub(super) fn sign(
    code: &str,
    locale: &DataLocale,
    width: CurrencySymbolWidth,
) -> Option<CurrencySymbol<'static>> {
    let mut buffer = Default::default();
    let attributes =
        CurrencySymbolsV1::make_attributes(CurrencyType::try_from_str(code).ok()?, width, &mut buffer);
    let id = DataIdentifierBorrowed::for_marker_attributes_and_locale(attributes, locale);
    let mut request = DataRequest { id, ..Default::default() };
    // Most currencies have no sign, and a debug build would print each miss.
    request.metadata.silent = true;
    let found: DataResponse<CurrencySymbolsV1> = Baked.load(request).ok()?;
    let sign = found.payload.get();
    Some(CurrencySymbol::new(sign.as_str(), sign.starts_with_letter(), sign.ends_with_letter()))
}

pub(super) fn is_shared(currency: &str) -> bool {
    SHARED_SIGNS.contains(&currency)
}

pub(super) fn is_iso(currency: &str) -> bool {
    Currency::from_code(currency).is_some()
}

/// The currency that a known sign or code stands for. A shared sign stands for itself.
pub(super) fn named(mark: &str) -> Option<String> {
    let mark = mark.to_uppercase();
    if is_shared(&mark) || is_iso(&mark) {
        return Some(mark);
    }
    BY_SIGN.get(&mark).map(|code| (*code).to_owned())
}

/// A stated currency in its usual spelling: `usd` gives `USD`, and `points` stays.
pub(crate) fn code(stated: &str) -> Option<String> {
    let stated = stated.trim();
    (!stated.is_empty()).then(|| named(stated).unwrap_or_else(|| stated.to_owned()))
}

/// The currency of a price on a site. A shared sign gives way to the site's currency if it can stand for it.
pub fn currency_on_site<'a>(written: &'a str, site: &'a str) -> &'a str {
    let is_sign_of_site = match written {
        "" => true,
        // 元 is the Chinese word for the unit of each of these.
        "元" => ["CNY", "HKD", "MOP", "TWD"].contains(&site),
        _ if is_shared(written) => {
            let narrow = sign(site, &DataLocale::default(), CurrencySymbolWidth::Narrow);
            narrow.is_some_and(|sign| sign.as_str().ends_with(written))
                || Currency::from_code(site).is_some_and(|it| it.symbol().symbol.ends_with(written))
        }
        _ => false,
    };
    if is_sign_of_site { site } else { written }
}

/// The power of ten between the currency and its minor unit, by ISO 4217. Prices may show fewer decimals.
pub(super) fn exponent(currency: &str) -> Option<u32> {
    Currency::from_code(&code(currency)?)?.exponent().map(u32::from)
}

/// How many decimals a price shows at least. A whole price shows none where no coin is that small.
pub(super) fn decimals(currency: &str, is_whole: bool) -> u8 {
    match (currency, fractions(currency)) {
        (_, Some(fractions)) if is_whole => fractions.cash_digits.unwrap_or(fractions.digits),
        // CLDR gives the forint no decimals, but a price that has some shows ISO's two.
        (_, Some(fractions)) => exponent(currency).map_or(fractions.digits, |digits| digits as u8),
        ("¥" | "元", _) if is_whole => 0,
        _ if is_shared(currency) => 2,
        _ => 0,
    }
}

fn fractions(currency: &str) -> Option<FractionInfo> {
    let currency = CurrencyType::try_from_str(Currency::from_code(currency)?.code()).ok()?;
    let all: DataResponse<CurrencyFractionsV1> = Baked.load(Default::default()).ok()?;
    Some(all.payload.get().resolve(currency))
}

/// Whether `1,299` is surely more than a thousand, because a comma groups digits where the currency is from.
pub(super) fn comma_groups(currency: &str) -> bool {
    is_shared(currency)
        || exponent(currency).is_some_and(|exponent| exponent < 3)
            && thousands_at_home(currency).is_some_and(|written| written.contains(','))
}

/// The code of a national currency starts with its country's. The euro has no one home.
fn thousands_at_home(currency: &str) -> Option<String> {
    let countries = Currency::from_code(currency)?.used_by();
    let home = countries.iter().map(ToString::to_string).find(|country| currency.starts_with(country))?;
    let mut locale: Locale = format!("und-{home}-u-nu-latn").parse().ok()?;
    LocaleExpander::new_common().maximize(&mut locale.id);
    let formatter = DecimalFormatter::try_new(locale.into(), Default::default()).ok()?;
    Some(formatter.format(&IcuDecimal::from(10_000)).to_string())
}
