//! What a message is understood against.

use webnav_cards::Listing;
use webnav_encoder::Vector;

use crate::{Catalogue, Help, Intent, Topics};

#[derive(Clone, Copy, Default)]
pub struct Shop<'a> {
    pub catalogue: Option<&'a Catalogue>,
    pub help: Option<&'a Help>,
    /// The intents that the shop has no tool for. Its help pages may still answer them.
    pub cannot: &'a [Intent],
    pub seen: Seen<'a>,
}

/// What the shopper can point at. A product is given by its SKU, or else by its name.
#[derive(Clone, Copy, Default)]
pub struct Seen<'a> {
    /// The address of the page that they are on.
    pub page: &'a str,
    /// The latest list of several products, in its order.
    pub listed: &'a [String],
    /// The product that has since been shown by itself, if any.
    pub single: &'a str,
}

impl<'a> Shop<'a> {
    /// Whether it is worth encoding a message.
    pub fn has_vectors(&self) -> bool {
        self.catalogue.is_none_or(Catalogue::has_vectors) && self.help.is_none_or(Help::has_vectors)
    }

    pub(crate) fn listings(&self) -> &'a [Listing] {
        self.catalogue.map_or(&[], Catalogue::listings)
    }
}

/// What the encoder adds to a message.
#[derive(Clone, Copy)]
pub struct Meaning<'a> {
    pub topics: &'a Topics,
    /// One for each of [`crate::Message::texts_to_encode`].
    pub vectors: &'a [Vector],
}

/// What may answer. A model's search tool already knows which kind it wants.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Anything,
    Products,
    Help,
}
