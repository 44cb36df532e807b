//! Gives each site its shop, and keeps the shop's list of tools fresh.

use std::sync::Arc;

use anyhow::Result;
use webnav_outbound::Outbound;

use super::connection::Connection;
use super::{Shop, Toolbox, gate};
use crate::base::{Keys, ShopTimeouts};
use crate::db::Db;
use crate::site::{PerSite, Site, Sites};

#[derive(Clone)]
pub struct Shops {
    sites: Sites,
    db: Db,
    keys: Keys,
    outbound: Outbound,
    timeouts: ShopTimeouts,
    loaded: Arc<PerSite<Shop>>,
}

impl Shops {
    pub fn new(sites: Sites, db: Db, keys: Keys, outbound: Outbound, timeouts: ShopTimeouts) -> Self {
        Self { sites, db, keys, outbound, timeouts, loaded: Arc::default() }
    }

    /// The shop with the tools that are stored for it. This asks nothing of the shop itself.
    pub fn of(&self, site: &Arc<Site>) -> Result<Arc<Shop>> {
        self.loaded.get_or_make(site, |earlier| self.build(site.clone(), earlier))
    }

    /// The shop as it would be after a change that is not saved.
    pub fn preview_with(&self, shop: &Shop, change: impl FnOnce(&mut Site) -> Result<()>) -> Result<Shop> {
        let mut site = Site::clone(&shop.site);
        change(&mut site)?;
        site.validate()?;
        site.settings.check_wording(&shop.site.settings)?;
        self.build(site.into(), Some(shop))
    }

    fn build(&self, site: Arc<Site>, earlier: Option<&Shop>) -> Result<Shop> {
        let actions = &site.settings.actions;
        let same_server = |earlier: &&Shop| {
            earlier.site.settings.actions.endpoint == actions.endpoint
                && earlier.site.secrets.auth_headers == site.secrets.auth_headers
        };
        let connection = match earlier.filter(same_server).and_then(|earlier| earlier.connection.clone()) {
            _ if !actions.enabled => None,
            Some(kept) => Some(kept),
            None => Some(Arc::new(Connection::new(&site, &self.outbound)?)),
        };
        let (db, keys) = (self.db.clone(), self.keys.clone());
        Ok(Shop { tools: Toolbox::new(&site), site, connection, db, keys, timeouts: self.timeouts })
    }

    pub fn loaded(&self) -> Vec<Arc<Shop>> {
        self.loaded.all()
    }

    pub fn keep_only(&self, site_ids: &[String]) {
        self.loaded.keep_only(site_ids);
    }

    /// The shop once its tools are known. Only the first discovery is waited for; later ones run in the
    /// background, and a failed one leaves the tools as they were.
    pub async fn with_tools(&self, site: &Arc<Site>) -> Result<Arc<Shop>> {
        let shop = self.of(site)?;
        let Some(connection) = &shop.connection else { return Ok(shop) };
        let is_first = shop.site.discovery.is_none();
        let discover = || self.clone().discover(shop.clone(), connection.clone());
        connection.discovery_refresh.run(self.timeouts.refresh, is_first, discover).await;
        if is_first && let Some(site) = self.sites.get(&site.id).await? {
            return self.of(&site);
        }
        Ok(shop)
    }

    async fn discover(self, shop: Arc<Shop>, connection: Arc<Connection>) -> bool {
        let site = &shop.site;
        let found = gate::discover(&connection.client, site, self.timeouts.read).await;
        *connection.discovery_error.write().unwrap() =
            found.as_ref().err().map(|failure| failure.code.clone());
        let discovery = match found {
            Ok(discovery) if site.discovery.as_ref() == Some(&discovery) => return true,
            Ok(discovery) => discovery,
            Err(failure) => {
                tracing::warn!(site = site.id, code = failure.code, cause = ?failure.cause, "cannot list the tools");
                gate::log_discovery(&shop, &failure).await;
                return false;
            }
        };
        let known = &site.settings.actions.tools;
        for tool in discovery.tools.iter().filter(|tool| !known.is_empty() && !known.contains_key(&tool.name))
        {
            tracing::warn!(site = site.id, tool = ?tool.name, "a new tool stays off until you switch it on");
        }
        let saved = self.sites.change(&site.id, |latest| {
            if latest.settings.actions.endpoint == site.settings.actions.endpoint {
                latest.set_discovery(discovery.clone(), &self.outbound);
            }
            Ok(())
        });
        saved
            .await
            .inspect_err(|error| tracing::error!(site = site.id, "cannot store the tools: {error:#}"))
            .is_ok()
    }
}
