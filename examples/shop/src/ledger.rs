//! Customers' orders and wallets: in memory, bounded, and gone when the shop stops.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use crate::{
    catalogue::{self, Cents},
    order::{Line, Order, Refund},
};

/// With more customers than this, the one who has been away longest is forgotten.
const MAX_CUSTOMERS: usize = 1000;
const MAX_ORDERS: usize = 200;
const DAY: i64 = 24 * 3600;
pub const MAX_LINES: usize = 24;
pub const MAX_QUANTITY: u32 = 99;
pub const MAX_NOTE_CHARS: usize = 300;
pub const TOP_UP_DOLLARS: std::ops::RangeInclusive<u64> = 5..=500;
pub const USUAL_TOP_UP: u64 = 50;

pub struct Method {
    pub code: &'static str,
    pub label: &'static str,
    pub hint: &'static str,
}

/// Ways to pay, besides the wallet.
pub const METHODS: [Method; 2] = [
    Method { code: "card", label: "Card", hint: "Credit or debit" },
    Method { code: "bank", label: "Bank transfer", hint: "From your account" },
];

/// A business error: a code for programs and a sentence for the shopper.
#[derive(Debug)]
pub struct Refusal {
    pub code: &'static str,
    pub message: String,
}

pub fn refuse<T>(code: &'static str, message: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal { code, message: message.into() })
}

pub fn top_up_amount(dollars: u64) -> Result<Cents, Refusal> {
    if !TOP_UP_DOLLARS.contains(&dollars) {
        let (least, most) = TOP_UP_DOLLARS.into_inner();
        return refuse("INVALID_AMOUNT", format!("A top-up is a whole amount from ${least} to ${most}."));
    }
    Ok(Cents(dollars * 100))
}

/// A write that succeeded, kept under its idempotency key. There are at most two for each order.
pub struct Receipt {
    /// A hash of the tool and its arguments.
    pub request: [u8; 32],
    pub order: u64,
}

pub struct Account {
    /// Oldest first.
    pub orders: Vec<Order>,
    pub wallet: Cents,
    pub receipts: HashMap<String, Receipt>,
    last_seen: Timestamp,
}

impl Account {
    /// Someone else's order gets the same answer as one that does not exist.
    pub fn order(&mut self, typed_id: &str) -> Result<&mut Order, Refusal> {
        let number = Order::number_in(typed_id);
        match self.orders.iter_mut().find(|order| Some(order.number) == number) {
            Some(order) => Ok(order),
            None => refuse("ORDER_NOT_FOUND", "Your account has no order with that number."),
        }
    }

    pub fn refund(&mut self, id: &str, reason: Option<String>, now: Timestamp) -> Result<&Order, Refusal> {
        let reason = note("reason", reason)?;
        let order = self.order(id)?;
        if order.refund.is_some() {
            return refuse("ALREADY_REFUNDED", format!("A refund of {} was already requested.", order.id()));
        }
        order.refund = Some(Refund { asked: now, reason });
        Ok(order)
    }

    /// `size_of` gives the size that the shopper chose for a SKU.
    pub fn pay<'a>(
        &mut self,
        id: &str,
        method: &str,
        size_of: impl Fn(&str) -> Option<&'a str>,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        let mut wallet = self.wallet;
        let order = self.order(id)?;
        if !order.is_payable() {
            return refuse("NOT_PAYABLE", "This order is already paid or cancelled. Nothing was charged.");
        }
        let mut lines = order.lines.clone();
        for line in lines.iter_mut().filter(|line| !line.product.sizes.is_empty()) {
            let chosen = size_of(&line.product.sku);
            line.size = line.product.sizes.iter().map(String::as_str).find(|size| Some(*size) == chosen);
            if line.size.is_none() {
                return refuse("SIZE_REQUIRED", format!("Choose a size for the {}.", line.product.name));
            }
        }
        match method {
            "wallet" if wallet >= order.total() => wallet.0 -= order.total().0,
            "wallet" => return refuse("WALLET_TOO_LOW", format!("Your wallet holds only {wallet}.")),
            _ => known_method(method)?,
        }
        order.lines = lines;
        order.paid = Some(now);
        self.wallet = wallet;
        Ok(())
    }

    pub fn top_up(&mut self, dollars: u64, method: &str) -> Result<(), Refusal> {
        known_method(method)?;
        self.wallet.0 += top_up_amount(dollars)?.0;
        Ok(())
    }
}

#[derive(Default)]
pub struct Ledger {
    accounts: HashMap<String, Account>,
    orders_placed: u64,
}

impl Ledger {
    /// A new customer starts with one delivered order, so that there is something to track and refund.
    pub fn account(&mut self, customer: &str, now: Timestamp) -> &mut Account {
        if !self.accounts.contains_key(customer) {
            self.make_room();
            let lines = lines(&[("KT-MUG", 2), ("KT-KETTLE", 1)]).expect("both are in the catalogue");
            // The order was placed six days ago, at an hour that makes the parcel arrive in daylight.
            let placed = now - SignedDuration::from_secs(now.as_second() % DAY + 6 * DAY - 51_120);
            let mut order = self.new_order(customer, lines, None, placed);
            order.paid = Some(placed + SignedDuration::from_mins(3));
            let account =
                Account { orders: vec![order], wallet: Cents(0), receipts: HashMap::new(), last_seen: now };
            self.accounts.insert(customer.to_owned(), account);
        }
        let account = self.accounts.get_mut(customer).expect("it was there or has just been added");
        account.last_seen = now;
        account
    }

    /// Finds any customer's order. The caller must check that the visitor may see it.
    pub fn any_order(&self, typed_id: &str) -> Option<&Order> {
        let number = Order::number_in(typed_id)?;
        self.accounts.values().flat_map(|account| &account.orders).find(|order| order.number == number)
    }

    pub fn place(
        &mut self,
        customer: &str,
        items: &[(&str, u32)],
        address: Option<String>,
        now: Timestamp,
    ) -> Result<Order, Refusal> {
        let (lines, address) = (lines(items)?, note("address", address)?);
        if self.account(customer, now).orders.len() >= MAX_ORDERS {
            return refuse("TOO_MANY_ORDERS", format!("A demo account holds at most {MAX_ORDERS} orders."));
        }
        let order = self.new_order(customer, lines, address, now);
        self.account(customer, now).orders.push(order.clone());
        Ok(order)
    }

    fn new_order(
        &mut self,
        customer: &str,
        lines: Vec<Line>,
        address: Option<String>,
        at: Timestamp,
    ) -> Order {
        self.orders_placed += 1;
        let (number, customer) = (1000 + self.orders_placed, customer.to_owned());
        Order { number, customer, lines, address, placed: at, paid: None, refund: None }
    }

    fn make_room(&mut self) {
        if self.accounts.len() >= MAX_CUSTOMERS
            && let Some((idlest, _)) = self.accounts.iter().min_by_key(|(_, account)| account.last_seen)
        {
            self.accounts.remove(&idlest.clone());
        }
    }
}

fn lines(items: &[(&str, u32)]) -> Result<Vec<Line>, Refusal> {
    if !(1..=MAX_LINES).contains(&items.len()) {
        return refuse("INVALID_ITEMS", format!("An order has from 1 to {MAX_LINES} items."));
    }
    let line = |&(sku, quantity): &(&str, u32)| match catalogue::by_sku(sku) {
        None => refuse("UNKNOWN_SKU", format!("We sell nothing with the SKU {sku:.40}.")),
        Some(_) if !(1..=MAX_QUANTITY).contains(&quantity) => {
            refuse("INVALID_QUANTITY", format!("A quantity is from 1 to {MAX_QUANTITY}."))
        }
        Some(product) => Ok(Line { product, quantity, size: None }),
    };
    items.iter().map(line).collect()
}

fn note(name: &str, text: Option<String>) -> Result<Option<String>, Refusal> {
    match text.as_deref().map(str::trim) {
        None | Some("") => Ok(None),
        Some(text) if text.chars().count() <= MAX_NOTE_CHARS => Ok(Some(text.to_owned())),
        Some(_) => refuse("TOO_LONG", format!("The {name} is longer than {MAX_NOTE_CHARS} characters.")),
    }
}

fn known_method(code: &str) -> Result<(), Refusal> {
    if METHODS.iter().any(|method| method.code == code) {
        Ok(())
    } else {
        refuse("UNKNOWN_METHOD", "Choose one of the listed ways to pay.")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::order::Status;

    fn at(minute: usize) -> Timestamp {
        Timestamp::from_second(1_800_000_000 + 60 * minute as i64).unwrap()
    }

    #[test]
    fn the_customer_who_has_been_away_longest_makes_room() {
        let mut ledger = Ledger::default();
        for customer in 0..MAX_CUSTOMERS {
            ledger.account(&customer.to_string(), at(customer));
        }
        ledger.account("0", at(MAX_CUSTOMERS));
        ledger.account("new", at(MAX_CUSTOMERS));
        assert_eq!(ledger.accounts.len(), MAX_CUSTOMERS);
        assert!(ledger.accounts.contains_key("0") && !ledger.accounts.contains_key("1"));
    }

    #[test]
    fn a_full_account_refuses_an_order_and_keeps_the_others() {
        let mut ledger = Ledger::default();
        let mut place = || ledger.place("a", &[("KT-MUG", 1)], None, at(0));
        (1..MAX_ORDERS).for_each(|_| drop(place().unwrap()));
        assert_eq!(place().unwrap_err().code, "TOO_MANY_ORDERS");
        assert_eq!(ledger.account("a", at(0)).orders.len(), MAX_ORDERS);
    }

    #[test]
    fn a_parcel_moves_once_it_is_paid_and_stops_at_a_refund() {
        let mut ledger = Ledger::default();
        let id = ledger.place("a", &[("KT-MUG", 1)], None, at(0)).unwrap().id();
        let account = ledger.account("a", at(0));
        assert_eq!(account.order(&id).unwrap().status(at(9000)), Status::AwaitingPayment);
        account.pay(&id, "card", |_| None, at(1)).unwrap();
        let statuses = [1, 400, 9000].map(|minute| account.order(&id).unwrap().status(at(minute)));
        assert_eq!(statuses, [Status::Paid, Status::InTransit, Status::Delivered]);
        let steps = account.refund(&id, None, at(400)).unwrap().steps(at(9000));
        assert!(steps.iter().all(|step| step.status != Status::Delivered));
        assert_eq!(steps.last().unwrap().status, Status::RefundRequested);
    }
}
