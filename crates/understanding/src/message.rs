//! What rules can read in a message, before any product is looked at.

use std::ops::Range;

use webnav_search::{fold, is_english};

use crate::phrases::{Found, Text};
use crate::price::PriceWish;
use crate::{glossary, identifiers};

/// The rest of a message is not read. This bounds the time that it takes.
const MAX_CHARS: usize = 1_000;
/// Each clause is encoded by itself, so a longer message is read only as a whole.
const MAX_CLAUSES: usize = 6;
const MAX_CHARS_OF_CLAUSES: usize = 200;
const MAX_QUANTITY: u32 = 999;
const ORDINALS: [&str; 5] = ["first", "second", "third", "fourth", "fifth"];

pub struct Message {
    pub price: PriceWish,
    pub email: Option<String>,
    /// It may be a product's model number, which only the catalogue can tell.
    pub(crate) order_number: Option<String>,
    pub(crate) reference: Option<Reference>,
    pub(crate) asks_for_stock: bool,
    pub(crate) whole: Part,
    /// Empty unless the message joins several things with "and".
    pub(crate) clauses: Vec<Part>,
}

/// The message, or one clause of it.
pub(crate) struct Part {
    /// Without the email address and the order number, which mean nothing to the encoder.
    pub text: Text,
    /// What is searched for among the products: without prices and quantities.
    pub product_words: String,
    /// The goods that it names, in English. Empty if it is in English itself.
    pub english: String,
    pub quantity: Option<Quantity>,
}

pub(crate) struct Quantity {
    pub count: u32,
    /// The number and the word after it, which may turn out to be part of a name: "4 port".
    pub wording: String,
}

/// A product that is pointed at and not named.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reference {
    /// "The second one" is `Shown(1)`.
    Shown(usize),
    LastShown,
    /// "Is this in stock?"
    This,
    /// "Does this come in blue?", which says more than that it points.
    ThisAndMore,
}

impl Message {
    pub fn read(typed: &str) -> Self {
        let typed = &typed[..typed.char_indices().nth(MAX_CHARS).map_or(typed.len(), |(at, _)| at)];
        let email = identifiers::email(typed);
        let typed = email.map_or_else(|| typed.to_owned(), |email| typed.replace(email, " "));
        let mut rest = Text::new(&typed);
        let price = PriceWish::take(&mut rest);
        let order_number =
            identifiers::order_number(&typed).filter(|number| rest.words().contains(&fold(number)));
        let text =
            Text::new(&order_number.map_or_else(|| typed.clone(), |number| typed.replace(number, " ")));

        let asks_for_stock = rest.take("in_stock").is_some();
        let reference = take_reference(&mut rest, asks_for_stock);
        let mut clauses: Vec<_> = clause_spans(&rest).into_iter().map(|span| rest.part(span)).collect();
        clauses.retain(Text::says_something);
        if !(2..=MAX_CLAUSES).contains(&clauses.len()) || rest.len() > MAX_CHARS_OF_CLAUSES {
            clauses.clear();
        }
        Self {
            price,
            email: email.map(fold),
            order_number: order_number.map(str::to_owned),
            reference,
            asks_for_stock,
            whole: Part::new(text, rest),
            clauses: clauses.into_iter().map(|clause| Part::new(clause.clone(), clause)).collect(),
        }
    }

    /// The texts whose vectors [`crate::Meaning`] takes, in this order.
    pub fn texts_to_encode(&self) -> Vec<String> {
        [&self.whole].into_iter().chain(&self.clauses).map(|part| part.text.sentence()).collect()
    }
}

impl Part {
    fn new(text: Text, mut rest: Text) -> Self {
        let quantity = take_quantity(&mut rest);
        let product_words = rest.words();
        let is_english = is_english(&text.words()) == Some(true);
        let english = if is_english { String::new() } else { glossary::in_english(&product_words) };
        Self { text, product_words, english, quantity }
    }
}

fn take_reference(text: &mut Text, asks_for_stock: bool) -> Option<Reference> {
    let ordinals = ORDINALS.iter().enumerate().map(|(place, list)| (*list, Reference::Shown(place)));
    let named = ordinals.chain([("last", Reference::LastShown)]);
    let named = named.filter_map(|(list, reference)| Some((text.find(list).next()?.span, reference)));
    let numbered = text.find("numbered").filter_map(|found| {
        Some((found.span, Reference::Shown(usize::try_from(found.numbers[0]).ok()?.checked_sub(1)?)))
    });
    // "A first aid kit" points at nothing.
    let pointed = named.chain(numbered.take(1)).find(|(span, _)| {
        let mut rest = text.clone();
        rest.erase(span.clone());
        take_quantity(&mut rest);
        !rest.says_something()
    });
    if let Some((span, reference)) = pointed {
        text.erase(span);
        return Some(reference);
    }
    let mut rest = text.clone();
    let points = rest.take("this").is_some();
    take_quantity(&mut rest);
    match (points, rest.says_something()) {
        (true, true) => Some(Reference::ThisAndMore),
        (_, false) if points || asks_for_stock => Some(Reference::This),
        _ => None,
    }
}

/// The stretches between conjunctions and punctuation. There are none without a conjunction.
fn clause_spans(text: &Text) -> Vec<Range<usize>> {
    let mut cuts: Vec<_> = text.find("and").map(|found| found.span).collect();
    if cuts.is_empty() {
        return cuts;
    }
    let ends_clause = |&at: &usize| {
        let is_in_number = text.letter(at + 1).is_some_and(|next| next.is_ascii_digit());
        text.letter(at).is_some_and(|letter| ".,;?!。،؛؟".contains(letter)) && !is_in_number
    };
    cuts.extend((0..text.len()).filter(ends_clause).map(|at| at..at + 1));
    cuts.push(text.len()..text.len());
    cuts.sort_by_key(|cut| cut.start);
    let mut start = 0;
    let before = |cut: Range<usize>| {
        let span = start.min(cut.start)..cut.start;
        start = start.max(cut.end);
        span
    };
    cuts.into_iter().map(before).collect()
}

fn take_quantity(text: &mut Text) -> Option<Quantity> {
    let (count, span) = marked_quantity(text).or_else(|| leading_quantity(text))?;
    let next_word = text.part(span.end..text.len()).words().split(' ').next().map(str::to_owned);
    let wording = format!("{} {}", text.part(span.clone()).words(), next_word.unwrap_or_default());
    text.erase(span);
    Some(Quantity { count, wording })
}

/// "3 x", "3 of" or 三個.
fn marked_quantity(text: &Text) -> Option<(u32, Range<usize>)> {
    let is_digit = |at| text.letter(at).is_some_and(|letter| letter.is_ascii_digit());
    let read = |Found { span, numbers, .. }| {
        // "4x6" is a size, "WX-2 of" a code, and 三個月 an age.
        let is_in_code = span.start > 0
            && text.letter(span.start - 1).is_some_and(|it| it.is_ascii_alphanumeric() || it == '-');
        let unit = text.count(span.start).and_then(|(_, end)| text.next_is("unit", end));
        let is_measure = is_digit(span.end) || unit.is_some_and(|unit| unit.span.end > span.end);
        let count = u32::try_from(numbers[0]).ok().filter(|count| (1..=MAX_QUANTITY).contains(count))?;
        (!is_in_code && !is_measure).then_some((count, span))
    };
    text.find("quantity").find_map(read)
}

/// "2 lanterns". After a name, or before a unit, a number is a size: "slate 6", "5 litre".
fn leading_quantity(text: &Text) -> Option<(u32, Range<usize>)> {
    let starts_word = |&at: &usize| at == 0 || text.letter(at - 1) == Some(' ');
    let (start, (count, end)) =
        (0..text.len()).filter(starts_word).find_map(|at| Some((at, text.count(at)?)))?;
    let is_before_name = text.letter(end) == Some(' ') && text.next_is("unit", end).is_none();
    let is_quantity = is_before_name && !text.part(0..start).says_something();
    (is_quantity && (1..=MAX_QUANTITY).contains(&count)).then_some((count, start..end))
}
