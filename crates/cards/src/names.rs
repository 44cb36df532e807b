//! Machine names, in any naming style, as words for people.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::Strings;

const ACRONYMS: [&str; 10] = ["api", "eta", "faq", "iban", "id", "isbn", "sku", "sms", "url", "vat"];

/// The lower-case words of a name: `createOrder`, `CREATE-ORDER` and `create.order` give the same two.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.nfkc().collect();
    let mut words = Vec::new();
    for run in letters.split(|&letter| !letter.is_alphanumeric() && !is_combining_mark(letter)) {
        let mut start = 0;
        for end in 1..=run.len() {
            if end == run.len() || starts_word(run[end - 1], run[end], &run[end + 1..]) {
                words.push(String::from_iter(&run[start..end]).to_lowercase());
                start = end;
            }
        }
    }
    words
}

fn starts_word(before: char, letter: char, after: &[char]) -> bool {
    let lower_at = |index: usize| after.get(index).is_some_and(|next| next.is_lowercase());
    // `HTTPServer` is two words, and `IDs` is one.
    let ends_acronym = lower_at(0) && (after[0] != 's' || lower_at(1));
    before.is_numeric() != letter.is_numeric()
        || letter.is_uppercase() && (!before.is_uppercase() || ends_acronym)
}

/// A name as a label: `shipping_address` gives "Shipping address", and `orderId` gives "Order ID".
pub fn humanise(name: &str) -> String {
    let spelled = |word: String| if ACRONYMS.contains(&word.as_str()) { word.to_uppercase() } else { word };
    let phrase = words(name).into_iter().map(spelled).collect::<Vec<_>>().join(" ");
    let mut letters = phrase.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => name.to_owned(),
    }
}

/// The localised label of a well-known member, else its humanised name.
pub(crate) fn label(name: &str, strings: Strings) -> String {
    known_label(name, strings).map_or_else(|| humanise(name), str::to_owned)
}

pub(crate) fn known_label<'a>(name: &str, strings: Strings<'a>) -> Option<&'a str> {
    let name = words(name).join("_");
    let name = match name.as_str() {
        "order_no" | "order_number" => "order_id",
        "tracking_number" => "tracking_no",
        "qty" => "quantity",
        "desc" => "description",
        "notes" | "comment" | "remark" => "note",
        "tel" | "telephone" | "phone_number" => "phone",
        "e_mail" | "email_address" => "email",
        "zip" | "zip_code" | "postcode" => "postal_code",
        "delivery_address" => "shipping_address",
        "q" | "keyword" | "keywords" | "search" => "query",
        "estimated_delivery" => "eta",
        name => name,
    };
    strings.find(&format!("cards.label.{name}"))
}

/// A common status in the shopper's language. Another machine name is humanised; prose stays as written.
pub(crate) fn status(text: &str, strings: Strings) -> String {
    let name = words(text).join("_");
    let name = match name.as_str() {
        "canceled" => "cancelled",
        "complete" => "completed",
        "pending_payment" | "awaiting_payment" => "unpaid",
        "dispatched" => "shipped",
        "declined" => "rejected",
        name => name,
    };
    strings.find(&format!("cards.status.{name}")).map_or_else(|| readable(text), str::to_owned)
}

/// Humanises a value such as `gift_card`, and leaves `XL`, `en-GB` and prose alone.
pub(crate) fn readable(value: &str) -> String {
    let machine_made = value.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    if machine_made && value.len() > 2 { humanise(value) } else { value.to_owned() }
}
