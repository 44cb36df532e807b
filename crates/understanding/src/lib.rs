//! Reads a shopper's message: what they want done, and which products and help passages answer it.
//!
//! ```
//! use webnav_cards::Listing;
//! use webnav_understanding::{Catalogue, Grade, Message, Scope, Shop, understand};
//!
//! let listing = |name: &str| Listing { name: name.into(), ..Listing::default() };
//! let catalogue = Catalogue::new(vec![listing("Enamel mug"), listing("Storm lantern")]);
//! let shop = Shop { catalogue: Some(&catalogue), ..Shop::default() };
//! let understanding = understand(&Message::read("2 lanterns please"), None, &shop, Scope::Anything);
//! assert_eq!((&*understanding.products[0].name, understanding.product_grade), ("Storm lantern", Grade::Answer));
//! assert_eq!(understanding.order[0].1, 2);
//! ```
//!
//! [`Message::read`] takes out what rules can read, such as quantities and prices. Every product, passage
//! and intent then gets a score from words, meaning and topic, and competes with "nothing". [`understand`]
//! answers with a clear winner, offers the best few of a close field, and declines when "nothing" wins.
//!
//! There is no I/O here. The caller encodes texts, and without their vectors words alone decide.

mod catalogue;
mod discriminant;
mod evidence;
mod glossary;
mod help;
mod identifiers;
mod message;
mod phrases;
mod picking;
mod price;
mod ranking;
mod shop;
mod topics;
mod understanding;

pub use catalogue::Catalogue;
pub use evidence::{Evidence, Sign};
pub use help::{Excerpt, Help};
pub use message::Message;
pub use price::PriceWish;
pub use ranking::{Candidate, Choice};
pub use shop::{Meaning, Scope, Seen, Shop};
pub use topics::{Intent, Topics};
pub use understanding::{Grade, Understanding, understand};
