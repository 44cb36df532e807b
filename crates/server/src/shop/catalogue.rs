//! A site's products, indexed for search. They are fetched without any shopper's token.

use std::collections::HashMap;
use std::sync::Arc;

use webnav_cards::Listing;
use webnav_search::{Document, Hit, Index};

use super::connection::Connection;
use super::{Caller, LIST_PRODUCTS, Shop, gate};

pub struct Catalogue {
    listings: Vec<Listing>,
    positions: HashMap<String, usize>,
    index: Index,
}

impl Catalogue {
    fn new(listings: Vec<Listing>) -> Self {
        let body = |listing: &Listing| {
            let specs = listing.specs.iter().map(|spec| spec.value.as_str());
            [&*listing.category, &listing.desc].into_iter().chain(specs).collect::<Vec<_>>().join(" ")
        };
        let bodies: Vec<_> = listings.iter().map(body).collect();
        let documents = listings.iter().zip(&bodies).map(|(listing, body)| Document {
            key: &listing.sku,
            title: &listing.name,
            body,
        });
        Self {
            index: Index::build(documents),
            positions: listings
                .iter()
                .enumerate()
                .map(|(position, listing)| (listing.sku.clone(), position))
                .collect(),
            listings,
        }
    }

    pub fn listings(&self) -> &[Listing] {
        &self.listings
    }

    pub fn find(&self, sku: &str) -> Option<&Listing> {
        self.positions.get(sku).map(|&position| &self.listings[position])
    }

    pub fn search(&self, query: &str, limit: usize) -> Vec<(&Listing, Hit)> {
        self.index.search(query, limit).into_iter().map(|hit| (&self.listings[hit.position], hit)).collect()
    }
}

impl Shop {
    /// Only the first fetch is waited for; later ones run in the background, and a failed one leaves the
    /// catalogue as it was.
    pub async fn catalogue(self: &Arc<Self>) -> Option<Arc<Catalogue>> {
        self.tools.get(LIST_PRODUCTS)?;
        let connection = self.connection.as_ref()?;
        let current = || connection.catalogue.read().unwrap().clone();
        let fetch = || self.clone().fetch_catalogue(connection.clone());
        connection.catalogue_refresh.run(self.timeouts.refresh, current().is_none(), fetch).await;
        current()
    }

    async fn fetch_catalogue(self: Arc<Self>, connection: Arc<Connection>) -> bool {
        let Ok(listings) = gate::products(&self, &Caller::server()).await else { return false };
        let earlier = connection.catalogue.read().unwrap().clone();
        let index = move || {
            if earlier.as_ref().is_none_or(|earlier| earlier.listings != listings) {
                *connection.catalogue.write().unwrap() = Some(Arc::new(Catalogue::new(listings)));
            }
        };
        tokio::task::spawn_blocking(index).await.is_ok()
    }
}
