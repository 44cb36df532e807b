//! Pages of the site that the merchant adds by their address, and that are read again each day.

use anyhow::{Result, anyhow};
use webnav_outbound::origin;
use webnav_search::read_address;

use super::fetching::{Guarded, origins};
use super::{Crawler, HelpPage, Source, pages, written};
use crate::base::clock::{self, DAY};
use crate::db::sql;
use crate::site::{self, Site};

impl Crawler {
    /// Reads the page at an address as it was typed: whole, without its scheme, or as a path.
    pub async fn read_typed(&self, site: &Site, typed: &str) -> Result<HelpPage> {
        let (origins, typed) = (origins(site), typed.trim());
        let mut url = match origin::address(typed) {
            Ok(url) if origins.iter().any(|own| own.host() == url.host()) => url,
            whole if typed.contains("://") => whole?,
            _ => origins[0].join(typed)?,
        };
        url.set_fragment(None);
        let page = read_address(&Guarded(&self.outbound), &origins, &url, None).await;
        Ok(HelpPage::read(Source::Added, written::checked(page.map_err(|cause| anyhow!(cause))?)?))
    }

    /// A page that cannot be read keeps its text, and the dashboard says why.
    pub(super) async fn refresh_added(&self) -> Result<()> {
        let due = sql!(
            "SELECT site_id, id, updated_at FROM help_pages WHERE source = 'added' AND updated_at <= $1",
            clock::now() - DAY
        );
        for (site_id, id, read_at) in self.db.rows::<(String, String, i64)>(due).await? {
            let claim = sql!(
                "UPDATE help_pages SET updated_at = $4 WHERE site_id = $1 AND id = $2 AND updated_at = $3",
                &site_id,
                &id,
                read_at,
                clock::now()
            );
            if self.db.write(vec![claim.or_abandon()]).await?
                && let Some(site) = self.sites.get(&site_id).await?
                && let Some(stored) = pages::list(&self.db, &site_id).await?.iter().find(|page| page.id == id)
            {
                self.refresh(&site, stored).await?;
            }
        }
        Ok(())
    }

    async fn refresh(&self, site: &Site, stored: &HelpPage) -> Result<()> {
        let (url, earlier) = (stored.url.parse()?, stored.content());
        let read = read_address(&Guarded(&self.outbound), &origins(site), &url, Some(&earlier)).await;
        let read = read.map_err(|cause| anyhow!(cause)).and_then(written::checked);
        let problem = read.as_ref().err().map(ToString::to_string).unwrap_or_default();
        // This is the condition too: a page that was edited or deleted meanwhile stays so.
        let mut statements =
            vec![pages::note_problem(&site.id, &stored.id, Source::Added, &problem).or_abandon()];
        if let Ok(page) = read
            && (&page.title, &page.markdown) != (&stored.title, &stored.markdown)
        {
            let fresh = HelpPage::new(
                stored.id.clone(),
                Source::Added,
                webnav_search::Page { url: earlier.url, ..page },
            );
            statements.insert(0, site::touch(&site.id));
            statements.push(pages::put(&site.id, &fresh, clock::now()));
        }
        self.db.write(statements).await.map(drop)
    }
}
