//! Keeps what a feature works out from a site until that site changes.

use std::collections::HashMap;
use std::sync::{Arc, RwLock};

use anyhow::Result;

use super::Site;

pub struct PerSite<T>(RwLock<HashMap<String, Versioned<T>>>);

struct Versioned<T> {
    version: i64,
    value: Arc<T>,
}

impl<T> Default for PerSite<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T> PerSite<T> {
    /// The value for this version of the site, or for a later one.
    pub fn get(&self, id: &str, version: i64) -> Option<Arc<T>> {
        self.0.read().unwrap().get(id).filter(|kept| kept.version >= version).map(|kept| kept.value.clone())
    }

    /// `make` is given the value for the site's previous version. It runs under a lock, so it must be quick.
    pub fn get_or_make(&self, site: &Site, make: impl FnOnce(Option<&T>) -> Result<T>) -> Result<Arc<T>> {
        if let Some(value) = self.get(&site.id, site.version) {
            return Ok(value);
        }
        let mut all = self.0.write().unwrap();
        let value = match all.get(&site.id) {
            Some(kept) if kept.version >= site.version => return Ok(kept.value.clone()),
            earlier => Arc::new(make(earlier.map(|earlier| &*earlier.value))?),
        };
        all.insert(site.id.clone(), Versioned { version: site.version, value: value.clone() });
        Ok(value)
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        self.0.read().unwrap().values().map(|kept| kept.value.clone()).collect()
    }

    /// Lets go of the sites that have been removed, on this server or another.
    pub fn keep_only(&self, ids: &[String]) {
        self.0.write().unwrap().retain(|id, _| ids.contains(id));
    }
}
