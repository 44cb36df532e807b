//! A shop's products, indexed by their words and, once those are made, by their vectors.

use std::collections::HashMap;
use std::sync::OnceLock;

use webnav_cards::Listing;
use webnav_encoder::Vector;
use webnav_search::{Document, Index, is_english};

use crate::glossary;

/// The start of a description says what a product is, and the rest only takes time to encode.
const DESCRIPTION_CHARS: usize = 300;
/// This many products tell the language of all.
const LANGUAGE_SAMPLE: usize = 50;

pub struct Catalogue {
    listings: Vec<Listing>,
    positions: HashMap<String, usize>,
    pub(crate) index: Index,
    pub(crate) vectors: OnceLock<Vec<Vector>>,
}

impl Catalogue {
    /// Blocks while it indexes.
    pub fn new(listings: Vec<Listing>) -> Self {
        let sample =
            listings.iter().take(LANGUAGE_SAMPLE).flat_map(|listing| [&*listing.name, &listing.desc]);
        // With English beside its names, a shop in any language is found from any other.
        let needs_english = is_english(&sample.collect::<Vec<_>>().join(" ")) == Some(false);
        let title_and_body = |listing: &Listing| {
            let english = if needs_english { glossary::in_english(&listing.name) } else { String::new() };
            let specs = listing.specs.iter().map(|spec| spec.value.as_str());
            let body: Vec<_> = [&*listing.category, &listing.desc].into_iter().chain(specs).collect();
            (format!("{} {english}", listing.name), body.join(" "))
        };
        let texts: Vec<_> = listings.iter().map(title_and_body).collect();
        let documents = listings.iter().zip(&texts).map(|(listing, (title, body))| Document {
            key: &listing.sku,
            title,
            body,
        });
        Self {
            index: Index::build(documents),
            positions: listings
                .iter()
                .enumerate()
                .map(|(position, listing)| (listing.sku.clone(), position))
                .collect(),
            vectors: OnceLock::new(),
            listings,
        }
    }

    pub fn listings(&self) -> &[Listing] {
        &self.listings
    }

    pub fn find(&self, sku: &str) -> Option<&Listing> {
        self.positions.get(sku).map(|&position| &self.listings[position])
    }

    /// The best matches by words alone.
    pub fn search(&self, query: &str, limit: usize) -> impl Iterator<Item = &Listing> {
        self.index.search(query, limit).into_iter().map(|hit| &self.listings[hit.position])
    }

    pub(crate) fn shown_as(&self, sku_or_name: &str) -> Option<&Listing> {
        if sku_or_name.is_empty() {
            return None;
        }
        self.find(sku_or_name).or_else(|| self.listings.iter().find(|listing| listing.name == sku_or_name))
    }

    /// The product whose page has this address. Only the paths are compared.
    pub(crate) fn at_page(&self, address: &str) -> Option<&Listing> {
        let page = path(address)?;
        self.listings.iter().find(|listing| path(&listing.url) == Some(page))
    }

    /// The texts whose vectors [`Catalogue::set_vectors`] takes, in this order. Prices and stock are left
    /// out, so that a change to them needs no new vector.
    pub fn texts_to_encode(&self) -> impl ExactSizeIterator<Item = String> {
        self.listings.iter().map(|listing| {
            let description: String = listing.desc.chars().take(DESCRIPTION_CHARS).collect();
            let parts = [&*listing.name, &listing.category, &description];
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(". ")
        })
    }

    pub fn set_vectors(&self, vectors: Vec<Vector>) {
        assert_eq!(vectors.len(), self.listings.len());
        self.vectors.get_or_init(|| vectors);
    }

    pub fn has_vectors(&self) -> bool {
        self.vectors.get().is_some()
    }
}

/// None for a site's front page, which is no product's.
fn path(address: &str) -> Option<&str> {
    let address = address.split(['?', '#']).next()?;
    let path = match address.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?.1,
        None => address,
    };
    Some(path.trim_matches('/')).filter(|path| !path.is_empty())
}
