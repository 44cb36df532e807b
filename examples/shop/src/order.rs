//! An order and its journey, which is worked out from the time of payment.

use jiff::{SignedDuration, Timestamp};

use crate::catalogue::{Cents, Product, bare_code};

pub const CARRIER: &str = "Northway Parcel";
const PREFIX: &str = "FW";

/// Minutes after payment, the status from then on, and the tracking line.
const JOURNEY: [(i64, Status, &str); 7] = [
    (0, Status::Paid, "Payment received and label printed"),
    (134, Status::Paid, "Packed at the workshop"),
    (371, Status::InTransit, "Collected by the carrier"),
    (1022, Status::InTransit, "Sorted at the regional hub"),
    (2409, Status::InTransit, "Arrived at your local depot"),
    (2763, Status::InTransit, "Out for delivery"),
    (2998, Status::Delivered, "Delivered to the front door"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    AwaitingPayment,
    Paid,
    InTransit,
    Delivered,
    RefundRequested,
    Cancelled,
}

impl Status {
    pub fn code(self) -> String {
        self.label().to_lowercase().replace(' ', "_")
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::AwaitingPayment => "Awaiting payment",
            Self::Paid => "Paid",
            Self::InTransit => "In transit",
            Self::Delivered => "Delivered",
            Self::RefundRequested => "Refund requested",
            Self::Cancelled => "Cancelled",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Line {
    pub product: &'static Product,
    pub quantity: u32,
    pub size: Option<&'static str>,
}

impl Line {
    pub fn amount(&self) -> Cents {
        Cents(self.product.price.0 * u64::from(self.quantity))
    }
}

#[derive(Clone, Debug)]
pub struct Refund {
    pub asked: Timestamp,
    pub reason: Option<String>,
}

pub struct Step {
    pub time: Timestamp,
    pub status: Status,
    pub text: &'static str,
}

#[derive(Clone, Debug)]
pub struct Order {
    pub number: u64,
    pub customer: String,
    pub lines: Vec<Line>,
    pub address: Option<String>,
    pub placed: Timestamp,
    pub paid: Option<Timestamp>,
    pub refund: Option<Refund>,
}

impl Order {
    /// The number in an id as people type it: `FW-1001`, `fw 1001` or `#1001`.
    pub fn number_in(typed: &str) -> Option<u64> {
        let code = bare_code(typed);
        code.strip_prefix(PREFIX).unwrap_or(&code).parse().ok()
    }

    pub fn id(&self) -> String {
        format!("{PREFIX}-{}", self.number)
    }

    pub fn path(&self) -> String {
        format!("/orders/{}", self.id())
    }

    pub fn total(&self) -> Cents {
        self.lines.iter().map(Line::amount).sum()
    }

    /// Such as "2 × Enamel Mug, Fireside Kettle".
    pub fn summary(&self) -> String {
        let name = |line: &Line| match line.quantity {
            1 => line.product.name.clone(),
            quantity => format!("{quantity} × {}", line.product.name),
        };
        self.lines.iter().map(name).collect::<Vec<_>>().join(", ")
    }

    pub fn tracking_number(&self) -> String {
        format!("NW{:09}US", (self.number * 7_368_787) % 1_000_000_000)
    }

    pub fn is_payable(&self) -> bool {
        self.paid.is_none() && self.refund.is_none()
    }

    /// What has happened so far, oldest first. A refund ends the journey.
    pub fn steps(&self, now: Timestamp) -> Vec<Step> {
        let mut steps: Vec<_> = ["Order placed", "Goods set aside at the workshop"]
            .map(|text| Step { time: self.placed, status: Status::AwaitingPayment, text })
            .into();
        if let Some(paid) = self.paid {
            let until = self.refund.as_ref().map_or(now, |refund| refund.asked).max(paid);
            let journey = JOURNEY.map(|(minutes, status, text)| Step {
                time: paid + SignedDuration::from_mins(minutes),
                status,
                text,
            });
            steps.extend(journey.into_iter().filter(|step| step.time <= until));
        }
        if let Some(refund) = &self.refund {
            let (status, text) = match self.paid {
                Some(_) => (Status::RefundRequested, "Refund requested"),
                None => (Status::Cancelled, "Cancelled before payment"),
            };
            steps.push(Step { time: refund.asked, status, text });
        }
        steps
    }

    pub fn status(&self, now: Timestamp) -> Status {
        self.steps(now).last().map_or(Status::AwaitingPayment, |step| step.status)
    }
}

pub fn minute(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

pub fn day(time: Timestamp) -> String {
    time.strftime("%-d %b %Y").to_string()
}
