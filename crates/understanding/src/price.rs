//! What a message says of prices: "under $40", "cheapest", "on sale".

use rust_decimal::Decimal;
use webnav_cards::Listing;

use crate::phrases::{Found, Text};

/// Without a currency, a smaller number is more often an age, as in "toys for children under 5".
const LEAST_BARE_AMOUNT: Decimal = Decimal::TEN;

/// Amounts are taken to be in the shop's currency.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PriceWish {
    pub at_least: Option<Decimal>,
    pub at_most: Option<Decimal>,
    pub is_on_sale: bool,
    pub cheapest_first: bool,
    pub dearest_first: bool,
}

impl PriceWish {
    /// Erases from `text` what it reads.
    pub(crate) fn take(text: &mut Text) -> Self {
        let mut wish = Self::default();
        if let Some(&[least, most]) = take_amounts(text, "between", |found| found.has_currency).as_deref() {
            (wish.at_least, wish.at_most) = (Some(least), Some(most));
        } else {
            let is_price = |found: &Found| found.has_currency || found.numbers[0] >= LEAST_BARE_AMOUNT;
            wish.at_most = take_amounts(text, "at_most", is_price).map(|amounts| amounts[0]);
            wish.at_least =
                take_amounts(text, "at_least", |found| found.has_currency).map(|amounts| amounts[0]);
        }
        wish.cheapest_first = text.take("cheapest").is_some();
        wish.dearest_first = text.take("dearest").is_some();
        wish.is_on_sale = text.take("on_sale").is_some();
        wish
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn sorts(&self) -> bool {
        self.cheapest_first || self.dearest_first
    }

    pub(crate) fn admits(&self, listing: &Listing) -> bool {
        let is_within = |price| {
            self.at_least.is_none_or(|least| price >= least) && self.at_most.is_none_or(|most| price <= most)
        };
        let needs_price = self.sorts() || self.at_least.is_some() || self.at_most.is_some();
        (listing.is_on_sale || !self.is_on_sale) && listing.price.map_or(!needs_price, is_within)
    }
}

fn take_amounts(text: &mut Text, list: &str, is_price: impl Fn(&Found) -> bool) -> Option<Vec<Decimal>> {
    // "Up to 16 lb" is no price.
    let is_measure = |found: &Found| !found.has_currency && text.next_is("unit", found.span.end).is_some();
    let found = text.find(list).find(|found| is_price(found) && !is_measure(found))?;
    text.erase(found.span);
    Some(found.numbers)
}
