//! Finds sites and changes them. Each look-up checks the stored version, so that a change made by the
//! command line or on another server applies to the very next request.

use std::collections::HashMap;
use std::sync::{Arc, RwLock};

use anyhow::{Context, Result, bail};

use super::{Connection, Record, Site};
use crate::actions::gate;
use crate::app::App;
use crate::clock;

const SAVE_ATTEMPTS: usize = 8;

#[derive(Default)]
pub struct Sites(RwLock<HashMap<String, Arc<Site>>>);

impl Sites {
    pub fn loaded(&self) -> Vec<Arc<Site>> {
        self.0.read().unwrap().values().cloned().collect()
    }
}

impl App {
    pub async fn site_at(&self, origin: &str) -> Result<Option<Arc<Site>>> {
        let Some((id, version)) = self.store.site_at(origin).await? else { return Ok(None) };
        self.site_version(&id, version).await
    }

    pub async fn site(&self, id: &str) -> Result<Option<Arc<Site>>> {
        let Some(version) = self.store.site_version(id).await? else { return Ok(None) };
        self.site_version(id, version).await
    }

    pub async fn all_sites(&self) -> Result<Vec<Arc<Site>>> {
        let mut sites = Vec::new();
        for id in self.store.site_ids().await? {
            sites.extend(self.site(&id).await?);
        }
        Ok(sites)
    }

    async fn site_version(&self, id: &str, version: i64) -> Result<Option<Arc<Site>>> {
        let current =
            |sites: &HashMap<_, Arc<Site>>| sites.get(id).filter(|site| site.version >= version).cloned();
        if let Some(site) = current(&self.sites.0.read().unwrap()) {
            return Ok(Some(site));
        }
        let Some(row) = self.store.site(id).await? else { return Ok(None) };
        let record = Record::read(row, &self.keys)?;
        let mut sites = self.sites.0.write().unwrap();
        if let Some(site) = current(&sites) {
            return Ok(Some(site));
        }
        let site = Arc::new(Site::new(record, sites.get(id).map(Arc::as_ref), &self.outbound)?);
        sites.insert(id.to_owned(), site.clone());
        Ok(Some(site))
    }

    pub async fn add_site(&self, set_up: impl FnOnce(&mut Record) -> Result<()>) -> Result<Arc<Site>> {
        let mut record = Record::new();
        set_up(&mut record)?;
        self.save_site(record).await?.context("the site could not be stored")
    }

    /// Applies `change` to the newest version of a site, again if someone else saves in between.
    pub async fn change_site(
        &self,
        id: &str,
        change: impl Fn(&mut Record) -> Result<()>,
    ) -> Result<Arc<Site>> {
        for _ in 0..SAVE_ATTEMPTS {
            let mut record = self.site(id).await?.context("the site has been removed")?.record.clone();
            change(&mut record)?;
            if let Some(site) = self.save_site(record).await? {
                return Ok(site);
            }
        }
        bail!("the site is being changed elsewhere: try again")
    }

    async fn save_site(&self, mut record: Record) -> Result<Option<Arc<Site>>> {
        record.tidy()?;
        for origin in &record.origins {
            if self.store.site_at(origin).await?.is_some_and(|(owner, _)| owner != record.id) {
                bail!("{origin} already belongs to a site");
            }
        }
        let saved = self.store.save_site(record.to_row(&self.keys)?, clock::now()).await?;
        if saved { self.site(&record.id).await } else { Ok(None) }
    }

    pub async fn remove_site(&self, id: &str) -> Result<()> {
        self.store.remove_site(id).await?;
        self.sites.0.write().unwrap().remove(id);
        self.operations.deletions.note();
        Ok(())
    }

    /// The site once its tools are known. Only the first discovery is waited for; later ones run in the
    /// background, and a failed one leaves the tools as they were.
    pub async fn with_tools(&self, site: Arc<Site>) -> Result<Arc<Site>> {
        let Some(connection) = &site.connection else { return Ok(site) };
        let is_first = site.discovery.is_none();
        let discover = || self.clone().discover(site.clone(), connection.clone());
        connection.discovery_pace.refresh(self.config.mcp_refresh, is_first, discover).await;
        Ok(if is_first { self.site(&site.id).await?.unwrap_or(site) } else { site })
    }

    async fn discover(self, site: Arc<Site>, connection: Arc<Connection>) -> bool {
        let found = gate::discover(&connection.client, &site, self.config.read_timeout).await;
        *connection.discovery_error.write().unwrap() =
            found.as_ref().err().map(|failure| failure.code.clone());
        let discovery = match found {
            Ok(discovery) if site.discovery.as_ref() == Some(&discovery) => return true,
            Ok(discovery) => discovery,
            Err(failure) => {
                tracing::warn!(site = site.id, code = failure.code, cause = ?failure.cause, "cannot list the tools");
                gate::log_discovery(&self, &site, &failure).await;
                return false;
            }
        };
        let known = &site.settings.actions.tools;
        for tool in discovery.tools.iter().filter(|tool| !known.is_empty() && !known.contains_key(&tool.name))
        {
            tracing::warn!(site = site.id, tool = ?tool.name, "a new tool stays off until you switch it on");
        }
        let saved = self.change_site(&site.id, |record| {
            if record.settings.actions.endpoint == site.settings.actions.endpoint {
                record.set_discovery(discovery.clone());
            }
            Ok(())
        });
        saved
            .await
            .inspect_err(|error| tracing::error!(site = site.id, "cannot store the tools: {error:#}"))
            .is_ok()
    }
}
