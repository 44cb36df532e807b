//! Reads other people's JSON without changing a long number.
//!
//! `serde_json` turns an integer of more than 64 bits, such as a parcel's number, into a float with other
//! digits. Its `arbitrary_precision` feature would change every crate in the build, so such a number is
//! read as a string instead.

use serde_json::Value;

/// A float holds this many decimal digits for certain.
const FLOAT_DIGITS: usize = 15;

/// As `serde_json::from_slice`, but a number that would lose whole digits becomes a string.
pub fn parse(json: &[u8]) -> serde_json::Result<Value> {
    let value = serde_json::from_slice(json)?;
    Ok(with_long_numbers_as_strings(json).unwrap_or(value))
}

/// Reads JSON that is known to be valid again, if it has a number that would lose whole digits.
pub fn with_long_numbers_as_strings(json: &[u8]) -> Option<Value> {
    serde_json::from_slice(&quote_long_numbers(json)?).ok()
}

/// None if the text has no long number.
fn quote_long_numbers(json: &[u8]) -> Option<Vec<u8>> {
    let (mut quoted, mut copied, mut at) = (Vec::new(), 0, 0);
    while let Some(&byte) = json.get(at) {
        let start = at;
        at += 1;
        if byte == b'"' {
            while *json.get(at)? != b'"' {
                at += if json[at] == b'\\' { 2 } else { 1 };
            }
            at += 1;
        } else if byte == b'-' || byte.is_ascii_digit() {
            at += json[at..].iter().take_while(|byte| b"0123456789.eE+-".contains(byte)).count();
            if is_long(str::from_utf8(&json[start..at]).ok()?) {
                quoted.extend([&json[copied..start], b"\"", &json[start..at], b"\""].concat());
                copied = at;
            }
        }
    }
    if quoted.is_empty() {
        return None;
    }
    quoted.extend(&json[copied..]);
    Some(quoted)
}

fn is_long(number: &str) -> bool {
    let whole_digits = number.trim_start_matches('-').bytes().take_while(u8::is_ascii_digit).count();
    whole_digits > FLOAT_DIGITS
        && !number.contains(['e', 'E'])
        && number.parse::<i64>().is_err()
        && number.parse::<u64>().is_err()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::parse;

    #[test]
    fn only_a_number_that_would_change_becomes_a_string() {
        for (text, value) in [
            ("18446744073709551615", json!(u64::MAX)),
            ("18446744073709551616", json!("18446744073709551616")),
            ("-9223372036854775809", json!("-9223372036854775809")),
            ("12345678901234567.89", json!("12345678901234567.89")),
            ("19.989999999999998436805981", json!(19.99)),
            ("1e30", json!(1e30)),
            (r#"["\" 11112222333344445555666 \\", 1]"#, json!(["\" 11112222333344445555666 \\", 1])),
        ] {
            assert_eq!(parse(text.as_bytes()).unwrap(), value, "{text}");
        }
        assert!(parse(b"{11112222333344445555666: 1}").is_err());
    }

    #[test]
    fn an_integer_of_any_length_keeps_its_digits() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let rest: String = (0..random.usize(..40)).map(|_| random.digit(10)).collect();
            let digits = format!("{}{rest}", random.u8(1..10));
            let value = parse(format!(r#"{{"a\\":[{digits},{{"b": {digits}}}]}}"#).as_bytes()).unwrap();
            for read in [&value["a\\"][0], &value["a\\"][1]["b"]] {
                assert_eq!(read.to_string().trim_matches('"'), digits);
            }
        }
    }
}
