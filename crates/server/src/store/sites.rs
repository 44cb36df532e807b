//! Sites and their origins.

use anyhow::Result;

use super::{Statement, Store, sql};
use crate::clock::Millis;

/// A site as it is stored; `site::Record` reads its members.
pub struct SiteRow {
    pub id: String,
    pub version: i64,
    pub origins: Vec<String>,
    pub settings: String,
    pub secrets: String,
    pub discovery: String,
}

impl Store {
    /// The id and version of the site that has this origin.
    pub async fn site_at(&self, origin: &str) -> Result<Option<(String, i64)>> {
        self.row_by_key(sql!(
            "SELECT id, version FROM sites JOIN origins ON site_id = id WHERE origin = $1",
            origin
        ))
        .await
    }

    pub async fn site_version(&self, id: &str) -> Result<Option<i64>> {
        Ok(self
            .row_by_key(sql!("SELECT version FROM sites WHERE id = $1", id))
            .await?
            .map(|(version,)| version))
    }

    pub async fn site_ids(&self) -> Result<Vec<String>> {
        let rows = self.rows(sql!("SELECT id FROM sites ORDER BY created_at, id")).await?;
        Ok(rows.into_iter().map(|(id,)| id).collect())
    }

    pub async fn site(&self, id: &str) -> Result<Option<SiteRow>> {
        let site = sql!("SELECT version, settings, secrets, discovery FROM sites WHERE id = $1", id);
        let Some((version, settings, secrets, discovery)) = self.row(site).await? else { return Ok(None) };
        let origins =
            self.rows(sql!("SELECT origin FROM origins WHERE site_id = $1 ORDER BY position", id)).await?;
        let origins = origins.into_iter().map(|(origin,)| origin).collect();
        Ok(Some(SiteRow { id: id.to_owned(), version, origins, settings, secrets, discovery }))
    }

    /// Stores a new site, or the next version of one. False if someone else changed it first.
    pub async fn save_site(&self, site: SiteRow, now: Millis) -> Result<bool> {
        let id = &site.id;
        let SiteRow { version, settings, secrets, discovery, .. } = &site;
        let save = match version {
            0 => sql!(
                "INSERT INTO sites (id, version, settings, secrets, discovery, created_at)
                 VALUES ($1, 1, $2, $3, $4, $5)",
                id,
                settings,
                secrets,
                discovery,
                now,
            ),
            // Never an insert, which would bring back a site that was just removed.
            _ => sql!(
                "UPDATE sites SET version = version + 1, settings = $2, secrets = $3, discovery = $4
                 WHERE id = $1 AND version = $5",
                id,
                settings,
                secrets,
                discovery,
                *version,
            ),
        };
        let mut statements = vec![save.or_abandon(), sql!("DELETE FROM origins WHERE site_id = $1", id)];
        statements.extend(site.origins.iter().zip(0_i64..).map(|(origin, position)| {
            sql!("INSERT INTO origins (origin, site_id, position) VALUES ($1, $2, $3)", origin, id, position)
        }));
        self.write_durably(statements).await
    }

    pub async fn remove_site(&self, id: &str) -> Result<()> {
        self.write_durably(vec![sql!("DELETE FROM sites WHERE id = $1", id)]).await.map(drop)
    }
}

/// Makes every server load the site again.
pub(super) fn touch(id: &str) -> Statement {
    sql!("UPDATE sites SET version = version + 1 WHERE id = $1", id)
}
