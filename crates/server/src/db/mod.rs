//! The server's database: where it is, its schema, its backups, and clearing deleted text from its files.
//!
//! Queries are not here. Each feature keeps its own, beside its types.

pub mod backup;
mod migrations;
mod scrubbing;

use anyhow::{Context, Result};
use secrecy::ExposeSecret;
use url::Url;
pub use webnav_db::{Db, Location, Statement, named, sql};

pub use self::scrubbing::Scrubber;
use crate::base::clock::Millis;
use crate::base::{Config, Keys};

const SQLITE_FILE: &str = "webnav.sqlite";

/// Where a list that runs from new to old goes on: at the rows before this time and id.
#[derive(Clone)]
pub struct Cursor {
    pub at: Millis,
    pub id: String,
}

pub fn location(config: &Config) -> Result<Location> {
    let Some(url) = &config.database_url else {
        return Ok(Location::Sqlite(std::path::absolute(config.data_dir.join(SQLITE_FILE))?));
    };
    Url::parse(url.expose_secret())
        .ok()
        .filter(|url| matches!(url.scheme(), "postgres" | "postgresql"))
        .context("WEBNAV_DATABASE_URL is not of the form postgres://USER:PASSWORD@HOST/DATABASE")?;
    Ok(Location::Postgres(url.clone()))
}

/// The database, up to date, and the keys that it is written with.
pub async fn open(config: &Config) -> Result<(Db, Keys)> {
    let location = location(config)?;
    let open = async {
        let keys = migrations::prepare(config, &location).await?;
        anyhow::Ok((Db::open(&location).await?, keys))
    };
    open.await.with_context(|| format!("cannot open {location}"))
}
