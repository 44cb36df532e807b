use fastrand::Rng;
use rust_decimal::Decimal;
use serde_json::json;
use webnav_cards::{
    Lang,
    money::{format, parse},
};

use crate::{jumble, pick};

#[test]
fn prices_are_read_as_people_write_them() {
    for (written, amount, currency) in [
        (json!(19.99), "19.99", ""),
        (json!(0.1 + 0.2), "0.3", ""),
        (json!(1e3), "1000", ""),
        (json!(" 19.99 "), "19.99", ""),
        (json!("19.990"), "19.99", ""),
        (json!("19,99"), "19.99", ""),
        (json!("$1,299.00"), "1299", "$"),
        (json!("$.99"), "0.99", "$"),
        (json!("NT$1,299"), "1299", "TWD"),
        (json!("￥１，２８０"), "1280", "¥"),
        (json!("1.299,50 €"), "1299.5", "EUR"),
        (json!("1\u{202f}299,50\u{a0}eur"), "1299.5", "EUR"),
        (json!("CHF 1’299.50"), "1299.5", "CHF"),
        (json!("₹1,23,456"), "123456", "INR"),
        (json!("KWD 1.250"), "1.25", "KWD"),
        (json!("49,90 zł"), "49.9", "PLN"),
        (json!("UGX 5,000"), "5000", "UGX"),
        (json!("١٩٫٩٩"), "19.99", ""),
        (json!("-$5 USD"), "-5", "USD"),
        (json!({"amount": "5", "currencyCode": "gbp"}), "5", "GBP"),
    ] {
        let price = parse(&written).unwrap_or_else(|| panic!("{written}"));
        assert_eq!(
            (price.amount, price.currency.unwrap_or_default().as_str()),
            (amount.parse().unwrap(), currency)
        );
    }
}

#[test]
fn ambiguous_text_is_not_a_price() {
    for text in [
        "",
        "free",
        "1,299",
        "€1.299",
        "€1,299",
        "R$ 1,299",
        "KWD 1,250",
        "10-20",
        "from 20",
        "20 OFF",
        "5k",
        "2 for $5",
        "1.2.3",
        "1,29,9",
        "10²",
        "5%",
        "€5 USD",
        "--5",
        "12 34",
        "99999999999999999999999999999999",
    ] {
        assert_eq!(parse(&json!(text)), None, "{text}");
    }
}

#[test]
fn amounts_follow_the_language_and_keep_the_currency() {
    for (amount, currency, lang, written) in [
        ("1299.5", "usd", Lang::En, "$1,299.50"),
        ("1299.5", "USD", Lang::ZhHant, "US$1,299.50"),
        ("1299.5", "EUR", Lang::De, "1.299,50 €"),
        ("1299.5", "EUR", Lang::Es, "1299,50 €"),
        ("1299.5", "EUR", Lang::Fr, "1\u{202f}299,50 €"),
        ("1299.5", "BRL", Lang::Pt, "R$ 1.299,50"),
        ("1299.5", "USD", Lang::Ar, "\u{200f}1,299.50 US$"),
        ("1280.00", "JPY", Lang::Ja, "￥1,280"),
        ("1280.5", "JPY", Lang::En, "¥1,280.5"),
        ("590", "TWD", Lang::ZhHant, "NT$590"),
        ("1.2", "KWD", Lang::En, "KWD 1.200"),
        ("-0.0049", "USD", Lang::En, "-$0.0049"),
        ("5000", "XOF", Lang::En, "F\u{202f}CFA 5,000"),
        ("5000", "UGX", Lang::En, "UGX 5,000"),
        ("50000", "PYG", Lang::Es, "50.000 PYG"),
        ("590.5", "TWD", Lang::En, "NT$590.50"),
        ("12", "$", Lang::En, "$12.00"),
        ("590", "元", Lang::ZhHant, "590 元"),
        ("300", "points", Lang::En, "300 points"),
        ("199.00", "", Lang::En, "199.00"),
        ("1500", "", Lang::En, "1,500"),
    ] {
        assert_eq!(format(amount.parse().unwrap(), currency, lang).replace('\u{a0}', " "), written);
    }
}

#[test]
fn a_written_amount_keeps_every_digit_and_never_reads_back_as_another() {
    let (mut rng, mut read_back) = (Rng::with_seed(3), 0);
    for _ in 0..5000 {
        let amount = Decimal::new(rng.i64(..) >> rng.u8(..63), rng.u32(..6));
        let currency = pick(&mut rng, &["EUR", "GBP", "CHF", "BRL", "HKD"]);
        let written = format(amount, currency, Lang::ALL[rng.usize(..10)]);
        let digits =
            |text: &str| text.replace(|it: char| !it.is_ascii_digit(), "").trim_matches('0').to_owned();
        assert_eq!(digits(&written), digits(&amount.to_string()));
        // Three decimals look like thousands in another language's convention.
        if amount.normalize().scale() != 3 {
            let price = parse(&json!(written)).unwrap_or_else(|| panic!("{written}"));
            assert_eq!((price.amount, price.currency.as_deref()), (amount, Some(currency)));
            read_back += 1;
        }
    }
    assert!(read_back > 3000);
}

#[test]
fn a_price_has_exactly_the_digits_of_its_text() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..20_000 {
        let text = jumble(&mut rng, &["1", "23", "456", ",", ".", " ", "-", "$", "€", "元", "'", "x"], 7);
        let digits = |text: &str| text.replace(|it: char| !it.is_ascii_digit() || it == '0', "");
        if let Some(price) = parse(&json!(text)) {
            assert_eq!(digits(&price.amount.to_string()), digits(&text), "{text}");
        }
    }
}

#[test]
fn a_shared_sign_becomes_the_sites_currency_only_if_it_can_stand_for_it() {
    for (written, site, meant) in [
        ("$", "CAD", "CAD"),
        ("元", "TWD", "TWD"),
        ("$", "TWD", "TWD"),
        ("$", "BRL", "BRL"),
        ("¥", "CNY", "CNY"),
        ("¥", "USD", "¥"),
        ("", "EUR", "EUR"),
        ("$", "EUR", "$"),
        ("¥", "", "¥"),
        ("USD", "CAD", "USD"),
    ] {
        assert_eq!(webnav_cards::money::currency_on_site(written, site), meant);
    }
}
