//! Keeps each site's help pages indexed for search.

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::OnceCell;
use webnav_understanding::Help;

use super::pages;
use crate::db::Db;
use crate::site::{PerSite, Site};

/// Each site's index, built when it is first searched.
pub struct HelpIndexes {
    db: Db,
    built: PerSite<OnceCell<Arc<Help>>>,
}

impl HelpIndexes {
    pub fn new(db: Db) -> Self {
        Self { db, built: PerSite::default() }
    }

    pub async fn of(&self, site: &Site) -> Result<Arc<Help>> {
        let build = || async {
            let pages = pages::list(&self.db, &site.id).await?;
            let index =
                move || Help::new(pages.iter().map(|page| (&*page.title, &*page.url, &*page.markdown)));
            Ok(Arc::new(tokio::task::spawn_blocking(index).await?))
        };
        self.built.get_or_make(site, |_| Ok(OnceCell::new()))?.get_or_try_init(build).await.cloned()
    }

    pub fn keep_only(&self, site_ids: &[String]) {
        self.built.keep_only(site_ids);
    }
}
