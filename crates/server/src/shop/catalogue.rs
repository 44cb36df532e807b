//! A site's products, indexed for search. They are fetched without any shopper's token.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use webnav_cards::Listing;
use webnav_understanding::Catalogue;

use super::connection::Connection;
use super::{Caller, LIST_PRODUCTS, Shop, code, gate};

/// A catalogue, and when the shop last said that it is right.
pub(super) struct CatalogueCopy {
    catalogue: Arc<Catalogue>,
    fetched_at: Instant,
    without_prices: OnceLock<Arc<Catalogue>>,
}

impl CatalogueCopy {
    fn without_prices(&self) -> Arc<Catalogue> {
        let strip = |listing: &Listing| Listing {
            price: None,
            price_text: String::new(),
            is_on_sale: false,
            is_in_stock: None,
            ..listing.clone()
        };
        let build = || Arc::new(Catalogue::new(self.catalogue.listings().iter().map(strip).collect()));
        self.without_prices.get_or_init(build).clone()
    }
}

impl Shop {
    /// A copy that is due is still used while it is refreshed in the background. The prices of one that is
    /// twice that old are never used: the caller waits for the refresh, and if that fails gets no prices.
    pub async fn catalogue(self: &Arc<Self>) -> Option<Arc<Catalogue>> {
        self.tools.get(LIST_PRODUCTS)?;
        let connection = self.connection.as_ref()?;
        let asked_at = Instant::now();
        let is_fresh = |copy: &CatalogueCopy| copy.fetched_at + self.timeouts.refresh * 2 >= asked_at;
        let latest = || connection.catalogue.read().unwrap().clone();
        let must_wait = !latest().is_some_and(|copy| is_fresh(&copy));
        let fetch = || self.clone().fetch_catalogue(connection.clone());
        connection.catalogue_refresh.run(self.timeouts.refresh, must_wait, fetch).await;
        let copy = latest()?;
        if is_fresh(&copy) {
            return Some(copy.catalogue.clone());
        }
        tokio::task::spawn_blocking(move || copy.without_prices()).await.ok()
    }

    async fn fetch_catalogue(self: Arc<Self>, connection: Arc<Connection>) -> bool {
        let fetched = gate::products(&self, &Caller::server()).await;
        *connection.catalogue_error.write().unwrap() =
            fetched.as_ref().err().map(|answer| match answer.code() {
                "" => code::NO_CATALOGUE.to_owned(),
                code => code.to_owned(),
            });
        let Ok(listings) = fetched else { return false };
        let earlier = connection.catalogue.read().unwrap().clone();
        let index = move || {
            let catalogue = match earlier {
                Some(earlier) if earlier.catalogue.listings() == listings => earlier.catalogue.clone(),
                _ => Arc::new(Catalogue::new(listings)),
            };
            let copy =
                CatalogueCopy { catalogue, fetched_at: Instant::now(), without_prices: OnceLock::new() };
            *connection.catalogue.write().unwrap() = Some(Arc::new(copy));
        };
        tokio::task::spawn_blocking(index).await.is_ok()
    }
}
