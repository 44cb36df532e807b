//! Timestamps as people read them.

/// `2027-01-09T16:00:00Z` gives `2027-01-09 16:00 UTC`. Any other text stays as it is.
pub(crate) fn readable(text: String) -> String {
    let has_shape = |text: &str, shape: &str| {
        let fits =
            |(byte, wanted): (u8, u8)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted };
        text.len() == shape.len() && text.bytes().zip(shape.bytes()).all(fits)
    };
    let Some((minute, rest)) =
        text.split_at_checked(16).filter(|(minute, _)| has_shape(minute, "0000-00-00T00:00"))
    else {
        return text;
    };
    let zone = match rest.trim_start_matches(|letter: char| letter.is_ascii_digit() || ":.".contains(letter))
    {
        "" => String::new(),
        "Z" | "+00:00" => " UTC".to_owned(),
        offset if has_shape(offset, "+00:00") || has_shape(offset, "-00:00") => format!(" UTC{offset}"),
        _ => return text,
    };
    minute.replace('T', " ") + &zone
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_whole_timestamp_is_reworded() {
        for (text, shown) in [
            ("2027-01-09T16:00:00Z", "2027-01-09 16:00 UTC"),
            ("2027-01-09T16:05:31.250+08:00", "2027-01-09 16:05 UTC+08:00"),
            ("2027-01-09T16:00", "2027-01-09 16:00"),
            ("2027-01-09T16:00 or later", "2027-01-09T16:00 or later"),
            ("二〇二七年一月九日", "二〇二七年一月九日"),
        ] {
            assert_eq!(super::readable(text.to_owned()), shown);
        }
    }
}
