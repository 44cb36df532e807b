//! Counts what a merchant gains: questions answered, additions to the cart, and orders with their value.

use anyhow::Result;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use webnav_cards::money::Price;

use super::Draft;
use crate::base::clock::{self, DAY};
use crate::db::{Db, named, sql};

const SHARDS: u8 = 8;
/// Amounts are stored in thousandths, the smallest unit of any currency.
const SCALE: u32 = 3;
/// A larger amount is a shop's mistake, and would soon overflow the sum.
const MAX_THOUSANDTHS: i64 = 1_000_000_000_000_000;

named! {
    Tally {
        /// A message that the assistant took on.
        Question = "question",
        Unanswered = "unanswered",
        CartAddition = "cart_addition",
        /// An order whose value is not known.
        Order = "order",
        PricedOrder = "priced_order",
    }
}

impl Draft {
    /// Counts something that happened in this turn, once however often it is reported.
    pub fn count(&mut self, tally: Tally) {
        self.count_amount(tally, "", 0);
    }

    pub fn count_order(&mut self, value: Option<Price>) {
        let thousandths =
            |price: &Price| price.amount.checked_mul(10_i64.pow(SCALE).into())?.round().to_i64();
        match value.as_ref().and_then(|price| Some((price, thousandths(price)?))) {
            Some((price, amount @ 0..=MAX_THOUSANDTHS)) => {
                self.count_amount(Tally::PricedOrder, price.currency.as_deref().unwrap_or_default(), amount)
            }
            _ => self.count(Tally::Order),
        }
    }

    fn count_amount(&mut self, tally: Tally, currency: &str, amount: i64) {
        if self.counted.contains(&tally) {
            return;
        }
        self.counted.push(tally);
        let shard = self.conversation.id.bytes().next().unwrap_or_default() % SHARDS;
        self.queue_write(sql!(
            "INSERT INTO tallies (site_id, day, name, currency, shard, events, amount) VALUES ($1, $2, $3, $4, $5, 1, $6)
             ON CONFLICT (site_id, day, name, currency, shard)
             DO UPDATE SET events = tallies.events + 1, amount = tallies.amount + $6",
            &self.site.id, clock::now() / DAY, tally.name(), currency, i64::from(shard), amount,
        ));
    }
}

#[derive(Default)]
pub struct Totals {
    pub questions: i64,
    pub unanswered: i64,
    pub cart_additions: i64,
    pub orders: i64,
    /// Those of the orders that `values` leaves out.
    pub unpriced_orders: i64,
    /// A currency and its sum, for each currency.
    pub values: Vec<(String, Decimal)>,
}

/// `first_day` is in days since 1970.
pub async fn since(db: &Db, site_id: &str, first_day: i64) -> Result<Totals> {
    let rows = db.rows::<(String, String, i64, i64)>(sql!(
        "SELECT name, currency, CAST(SUM(events) AS BIGINT), CAST(SUM(amount) AS BIGINT) FROM tallies
         WHERE site_id = $1 AND day >= $2 GROUP BY name, currency ORDER BY 3 DESC, currency",
        site_id,
        first_day
    ));
    let mut totals = Totals::default();
    for (name, currency, events, amount) in rows.await? {
        match name.parse()? {
            Tally::Question => totals.questions += events,
            Tally::Unanswered => totals.unanswered += events,
            Tally::CartAddition => totals.cart_additions += events,
            Tally::Order => {
                totals.orders += events;
                totals.unpriced_orders += events;
            }
            Tally::PricedOrder => {
                totals.orders += events;
                totals.values.push((currency, Decimal::new(amount, SCALE).normalize()));
            }
        }
    }
    Ok(totals)
}
