//! Sites and their origins.

use anyhow::Result;

use crate::base::clock::Millis;
use crate::db::{Db, Statement, sql};

/// A site as it is stored; [`super::Site`] reads its members.
pub struct SiteRow {
    pub id: String,
    pub version: i64,
    pub origins: Vec<String>,
    pub settings: String,
    pub secrets: String,
    pub discovery: String,
}

/// The id and version of the site that has this origin.
pub async fn version_at(db: &Db, origin: &str) -> Result<Option<(String, i64)>> {
    db.row_by_key(sql!(
        "SELECT id, version FROM sites JOIN origins ON site_id = id WHERE origin = $1",
        origin
    ))
    .await
}

pub async fn version(db: &Db, id: &str) -> Result<Option<i64>> {
    Ok(db.row_by_key(sql!("SELECT version FROM sites WHERE id = $1", id)).await?.map(|(version,)| version))
}

pub async fn ids(db: &Db) -> Result<Vec<String>> {
    let rows = db.rows(sql!("SELECT id FROM sites ORDER BY created_at, id")).await?;
    Ok(rows.into_iter().map(|(id,)| id).collect())
}

pub async fn find(db: &Db, id: &str) -> Result<Option<SiteRow>> {
    let site = sql!("SELECT version, settings, secrets, discovery FROM sites WHERE id = $1", id);
    let Some((version, settings, secrets, discovery)) = db.row(site).await? else { return Ok(None) };
    let origins =
        db.rows(sql!("SELECT origin FROM origins WHERE site_id = $1 ORDER BY position", id)).await?;
    let origins = origins.into_iter().map(|(origin,)| origin).collect();
    Ok(Some(SiteRow { id: id.to_owned(), version, origins, settings, secrets, discovery }))
}

/// Stores a new site, or the next version of one. False if someone else changed it first.
pub async fn save(db: &Db, site: SiteRow, now: Millis) -> Result<bool> {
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
    db.write_durably(statements).await
}

pub async fn remove(db: &Db, id: &str) -> Result<()> {
    db.write_durably(vec![sql!("DELETE FROM sites WHERE id = $1", id)]).await.map(drop)
}

/// Makes every server load the site again.
pub fn touch(id: &str) -> Statement {
    sql!("UPDATE sites SET version = version + 1 WHERE id = $1", id)
}
