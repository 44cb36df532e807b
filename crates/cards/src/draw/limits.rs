//! How much one card may hold.

use webnav_protocol::{Card, Field, Product};

pub(super) const FIELDS: usize = 60;
pub(super) const STEPS: usize = 100;
pub(super) const LINES: usize = 100;
pub(super) const PRODUCTS: usize = 30;
pub(super) const OPTIONS: usize = 100;
pub(super) const BUTTONS: usize = 10;
/// A note with these words reports a list that was cut, which the shopper is told too.
pub(super) const CUT_SHORT: &str = "only the first";
const SPECS: usize = 12;
const NOTES: usize = 20;
const LABEL_CHARS: usize = 300;
const TEXT_CHARS: usize = 4000;

/// The entries that fit, with a note about the rest.
pub(super) fn first<'e, T>(entries: &'e [T], limit: usize, part: &str, notes: &mut Vec<String>) -> &'e [T] {
    if entries.len() > limit {
        notes.push(format!("{part}: {CUT_SHORT} {limit} of {} are shown", entries.len()));
    }
    &entries[..entries.len().min(limit)]
}

fn cut_list<T>(entries: &mut Vec<T>, limit: usize, part: &str, notes: &mut Vec<String>) {
    let kept = first(entries, limit, part, notes).len();
    entries.truncate(kept);
}

fn cut_texts<const N: usize>(texts: [&mut String; N], limit: usize, part: &str, notes: &mut Vec<String>) {
    for text in texts {
        if let Some((end, _)) = text.char_indices().nth(limit) {
            text.replace_range(end.., "…");
            notes.push(format!("{part}: a text was cut to {limit} characters"));
        }
    }
}

fn cut_fields(fields: &mut [Field], limit: usize, part: &str, notes: &mut Vec<String>) {
    for field in fields {
        cut_texts([&mut field.label], LABEL_CHARS, part, notes);
        cut_texts([&mut field.value], limit, part, notes);
    }
}

pub(super) fn cut(card: &mut Card, notes: &mut Vec<String>) {
    cut_texts([&mut card.title, &mut card.badge], LABEL_CHARS, "title", notes);
    cut_texts([&mut card.subtitle], TEXT_CHARS, "subtitle", notes);
    cut_texts([&mut card.submit.label], LABEL_CHARS, "submit", notes);
    cut_list(&mut card.fields, FIELDS, "fields", notes);
    cut_list(&mut card.buttons, BUTTONS, "buttons", notes);
    cut_fields(&mut card.fields, TEXT_CHARS, "fields", notes);
    cut_fields(card.total.as_mut_slice(), LABEL_CHARS, "amount", notes);
    for line in &mut card.lines {
        cut_texts([&mut line.name, &mut line.detail, &mut line.amount], LABEL_CHARS, "items", notes);
    }
    for step in &mut card.timeline {
        cut_texts([&mut step.title, &mut step.detail], TEXT_CHARS, "items", notes);
        cut_texts([&mut step.time], LABEL_CHARS, "items", notes);
    }
    for option in &mut card.options {
        cut_texts([&mut option.label, &mut option.hint], LABEL_CHARS, "options", notes);
    }
    for button in &mut card.buttons {
        cut_texts([&mut button.label], LABEL_CHARS, "buttons", notes);
    }
    card.products.iter_mut().for_each(|product| cut_product(product, notes));
}

pub(super) fn cut_product(product: &mut Product, notes: &mut Vec<String>) {
    cut_texts([&mut product.name, &mut product.desc, &mut product.price], LABEL_CHARS, "products", notes);
    cut_list(&mut product.specs, SPECS, "specs", notes);
    cut_fields(&mut product.specs, LABEL_CHARS, "specs", notes);
}

/// Notes quote the merchant's keys and go to the call log, so they are bounded too.
pub(super) fn cut_notes(notes: &mut Vec<String>) {
    notes.dedup();
    if notes.len() > NOTES {
        let more = notes.drain(NOTES..).count();
        notes.push(format!("and {more} more"));
    }
    notes.iter_mut().for_each(|note| cut_texts([note], LABEL_CHARS, "", &mut Vec::new()));
}
