//! Finds sites and changes them. Each look-up checks the stored version, so that a change made by the
//! command line or on another server applies to the very next request.

use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::{PerSite, Site, queries};
use crate::base::{Keys, clock};
use crate::db::Db;

const SAVE_ATTEMPTS: usize = 8;

#[derive(Clone)]
pub struct Sites {
    db: Db,
    keys: Keys,
    loaded: Arc<PerSite<Site>>,
}

impl Sites {
    pub fn new(db: Db, keys: Keys) -> Self {
        Self { db, keys, loaded: Arc::default() }
    }

    pub async fn at(&self, origin: &str) -> Result<Option<Arc<Site>>> {
        let Some((id, version)) = queries::version_at(&self.db, origin).await? else { return Ok(None) };
        self.load(&id, version).await
    }

    pub async fn get(&self, id: &str) -> Result<Option<Arc<Site>>> {
        let Some(version) = queries::version(&self.db, id).await? else { return Ok(None) };
        self.load(id, version).await
    }

    pub async fn ids(&self) -> Result<Vec<String>> {
        queries::ids(&self.db).await
    }

    pub async fn all(&self) -> Result<Vec<Arc<Site>>> {
        let mut sites = Vec::new();
        for id in self.ids().await? {
            sites.extend(self.get(&id).await?);
        }
        Ok(sites)
    }

    async fn load(&self, id: &str, version: i64) -> Result<Option<Arc<Site>>> {
        if let Some(site) = self.loaded.get(id, version) {
            return Ok(Some(site));
        }
        let Some(row) = queries::find(&self.db, id).await? else { return Ok(None) };
        let site = Site::read(row, &self.keys)?;
        self.loaded.get_or_make(&site, |_| Ok(site.clone())).map(Some)
    }

    pub async fn add(&self, set_up: impl FnOnce(&mut Site) -> Result<()>) -> Result<Arc<Site>> {
        let mut site = Site::new();
        set_up(&mut site)?;
        self.save(site).await?.context("the site could not be stored")
    }

    /// Applies `change` to the newest version of a site, again if someone else saves in between.
    pub async fn change(&self, id: &str, change: impl Fn(&mut Site) -> Result<()>) -> Result<Arc<Site>> {
        for _ in 0..SAVE_ATTEMPTS {
            let earlier = self.get(id).await?.context("the site has been removed")?;
            let mut site = Site::clone(&earlier);
            change(&mut site)?;
            site.settings.check_wording(&earlier.settings)?;
            if let Some(saved) = self.save(site).await? {
                return Ok(saved);
            }
        }
        bail!("the site is being changed elsewhere: try again")
    }

    async fn save(&self, mut site: Site) -> Result<Option<Arc<Site>>> {
        site.validate()?;
        for origin in &site.origins {
            if queries::version_at(&self.db, origin).await?.is_some_and(|(owner, _)| owner != site.id) {
                bail!("{origin} already belongs to a site");
            }
        }
        let saved = queries::save(&self.db, site.to_row(&self.keys)?, clock::now()).await?;
        if saved { self.get(&site.id).await } else { Ok(None) }
    }

    pub async fn remove(&self, id: &str) -> Result<()> {
        queries::remove(&self.db, id).await
    }

    pub fn keep_only(&self, ids: &[String]) {
        self.loaded.keep_only(ids);
    }
}
