//! Timestamps as people read them.

use jiff::fmt::temporal::{Pieces, PiecesOffset};

/// `2027-01-09T16:00:00Z` gives `2027-01-09 16:00 UTC`. Any other text stays as it is.
pub(crate) fn readable(text: String) -> String {
    // ISO 8601 also allows `20270109T16`, which may as well be an order's number.
    if !text.contains('T') || !text.contains(':') {
        return text;
    }
    let Ok(pieces) = Pieces::parse(&text) else { return text };
    let Some(time) = pieces.time() else { return text };
    let zone = match pieces.offset() {
        None => String::new(),
        Some(PiecesOffset::Numeric(numeric)) if !numeric.offset().is_zero() => {
            let minutes = numeric.offset().seconds().abs() / 60;
            let sign = if numeric.offset().is_negative() { '-' } else { '+' };
            format!(" UTC{sign}{:02}:{:02}", minutes / 60, minutes % 60)
        }
        Some(_) => " UTC".to_owned(),
    };
    format!("{} {}{zone}", pieces.date(), time.strftime("%H:%M"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_whole_timestamp_is_reworded() {
        for (text, shown) in [
            ("2027-01-09T16:00:00Z", "2027-01-09 16:00 UTC"),
            ("2027-01-09T16:05:31.250+08:00", "2027-01-09 16:05 UTC+08:00"),
            ("2027-01-09T16:05:00-0330", "2027-01-09 16:05 UTC-03:30"),
            ("2027-01-09T16:00", "2027-01-09 16:00"),
            ("2027-01-09T16:00 or later", "2027-01-09T16:00 or later"),
            ("2027-13-09T16:00", "2027-13-09T16:00"),
            ("20270109T16", "20270109T16"),
            ("二〇二七年一月九日", "二〇二七年一月九日"),
        ] {
            assert_eq!(super::readable(text.to_owned()), shown);
        }
    }
}
