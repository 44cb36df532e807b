//! Which products are shown, in what order, and how sure the words above them may sound.

use webnav_cards::Listing;
use webnav_search::WORTH_SHOWING;

use crate::message::{Message, Part, Reference};
use crate::phrases::Text;
use crate::ranking::{Candidate, FEW, Ranking};
use crate::{Grade, PriceWish, Seen, Shop};

pub(crate) const MAX_PRODUCTS: usize = 10;
/// A product is shown after the best one if its score is at most this much lower.
const MARGIN: f32 = 2.5;
/// The same for the products that are sorted by price, where a stranger could come first.
const NARROW_MARGIN: f32 = 1.5;
/// With this probability, a product that lacks the message's words is still called a match.
const SURE: f32 = 0.6;

#[derive(Default)]
pub(crate) struct Picked<'a> {
    pub products: Vec<&'a Listing>,
    pub grade: Grade,
}

impl<'a> Picked<'a> {
    fn answer(products: Vec<&'a Listing>) -> Self {
        Self { products, grade: Grade::Answer }
    }
}

/// The products whose SKU, or the start of it, is in the message.
pub(crate) fn by_key<'a>(ranking: &Ranking<'a>) -> Option<Picked<'a>> {
    let named = ranking.products().filter(|candidate| candidate.hit.is_some_and(|hit| hit.is_by_key));
    let products: Vec<_> = named.filter_map(Candidate::product).take(MAX_PRODUCTS).collect();
    (!products.is_empty()).then(|| Picked::answer(products))
}

/// The product that "the second one" or "this" stands for.
pub(crate) fn pointed_at<'a>(reference: Reference, shop: &Shop<'a>) -> Option<&'a Listing> {
    let catalogue = shop.catalogue?;
    let Seen { page, listed, single } = shop.seen;
    match reference {
        Reference::Shown(place) => catalogue.shown_as(listed.get(place)?),
        Reference::LastShown => catalogue.shown_as(listed.last()?),
        Reference::This | Reference::ThisAndMore => {
            catalogue.at_page(page).or_else(|| catalogue.shown_as(single))
        }
    }
}

/// For a message that has nothing but a wish about the price: "what is on sale?", "which is cheapest?"
pub(crate) fn by_price_alone<'a>(wish: &PriceWish, shop: &Shop<'a>) -> Picked<'a> {
    let shown = shop.seen.listed.iter().filter_map(|shown| shop.catalogue?.shown_as(shown));
    let among: Vec<_> = if wish.sorts() && !shop.seen.listed.is_empty() {
        shown.collect()
    } else {
        shop.listings().iter().collect()
    };
    let products = by_price(among, wish);
    if products.is_empty() { Picked::default() } else { Picked::answer(products) }
}

/// The best products of a ranking, within the shopper's wish about the price.
pub(crate) fn best<'a>(ranking: &Ranking<'a>, part: &Part, wish: &PriceWish, shop: &Shop<'a>) -> Picked<'a> {
    if let Some(picked) = by_key(ranking) {
        return picked;
    }
    let Some(first) = ranking.products().next() else { return Picked::default() };
    let grade = grade(first, part);
    let is_near = |(place, other): &(usize, &Candidate)| match grade {
        // Beside a match by words, a product that lacks them is a stranger.
        Grade::Answer if first.coverage() >= WORTH_SHOWING => {
            other.coverage() >= first.coverage() * 0.75 && !other.hit.is_some_and(|hit| hit.lacks_size)
        }
        _ => {
            first.score - other.score <= if *place < FEW { 2.0 * MARGIN } else { MARGIN }
                && other.is_supported()
        }
    };
    let near =
        ranking.products().enumerate().filter(is_near).filter_map(|(_, candidate)| candidate.product());
    let closest: Vec<_> = near.take(MAX_PRODUCTS).collect();
    if wish.is_empty() {
        return Picked { products: closest, grade };
    }

    let within = |margin: f32| {
        let mut near: Vec<_> = shop.listings().iter().zip(&ranking.product_scores).collect();
        near.retain(|(_, score)| first.score - **score <= margin);
        near.sort_by(|one, other| other.1.total_cmp(one.1));
        by_price(near.into_iter().map(|(listing, _)| listing).collect(), wish)
    };
    // Whatever has all the words is meant, even if its name says it less plainly than the best one's.
    let with_all_words = ranking.products().filter(|candidate| candidate.coverage() >= 1.0);
    let narrow = with_all_words.map(|candidate| first.score - candidate.score).fold(NARROW_MARGIN, f32::max);
    let choices = [(within(narrow), grade), (within(MARGIN), Grade::Offer), (closest, Grade::Offer)];
    let chosen = choices.into_iter().find(|(products, _)| !products.is_empty());
    chosen.map(|(products, grade)| Picked { products, grade }).unwrap_or_default()
}

fn grade(first: &Candidate, part: &Part) -> Grade {
    let lacks_size =
        first.hit.map_or_else(|| part.product_words.contains(char::is_numeric), |hit| hit.lacks_size);
    // "Red socks" has a word that the socks lack, however sure it is that they come closest.
    let lacks_a_word = first.title_coverage() >= 0.45;
    if !lacks_size && (first.coverage() >= WORTH_SHOWING || (first.probability >= SURE && !lacks_a_word)) {
        Grade::Answer
    } else {
        Grade::Offer
    }
}

fn by_price<'a>(mut products: Vec<&'a Listing>, wish: &PriceWish) -> Vec<&'a Listing> {
    products.retain(|listing| wish.admits(listing));
    if wish.sorts() {
        products.sort_by_key(|listing| {
            listing.price.map(|price| if wish.dearest_first { -price } else { price })
        });
    }
    products.truncate(MAX_PRODUCTS);
    products
}

/// How many of `listing` a part of the message asks for, if it says.
pub(crate) fn quantity(part: &Part, listing: &Listing) -> Option<u32> {
    let quantity = part.quantity.as_ref()?;
    // The 4 of "4 port hub" is the product's own.
    let name = format!(" {} ", Text::new(&listing.name).words().replace('-', " "));
    (!name.contains(&format!(" {} ", quantity.wording))).then_some(quantity.count)
}

/// The best product of each clause, then the second best of each, for "a mug and a kettle".
pub(crate) fn of_clauses<'a>(clauses: &[Picked<'a>]) -> Picked<'a> {
    let mut products: Vec<&Listing> = Vec::new();
    for &listing in (0..FEW).flat_map(|place| clauses.iter().filter_map(move |it| it.products.get(place))) {
        if products.len() < MAX_PRODUCTS && !products.iter().any(|&earlier| std::ptr::eq(earlier, listing)) {
            products.push(listing);
        }
    }
    Picked { products, grade: clauses.iter().map(|picked| picked.grade).min().unwrap_or_default() }
}

pub(crate) fn has_only_price_wish(message: &Message) -> bool {
    !message.price.is_empty() && !Text::new(&message.whole.product_words).says_something()
}
