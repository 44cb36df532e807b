//! Connections and migrations.

use std::borrow::Cow;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use secrecy::ExposeSecret;
use sqlx::SqlStr;
use sqlx::any::AnyPoolOptions;
use sqlx::migrate::{Migration, MigrationType, Migrator};
use url::Url;

use super::Store;
use crate::config::Config;

pub const SQLITE_FILE: &str = "webnav.sqlite";
const MIGRATIONS: &[(&str, &str)] = &[("start", include_str!("../../migrations/0001_start.sql"))];

impl Store {
    pub async fn open(config: &Config) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let store = match &config.database_url {
            Some(url) => {
                Self::postgres(url.expose_secret()).await.context("cannot open WEBNAV_DATABASE_URL")?
            }
            None => {
                let file = std::path::absolute(config.data_dir.join(SQLITE_FILE))?;
                let url =
                    Url::from_file_path(&file).map_err(|()| anyhow!("{} is no file path", file.display()))?;
                Self::sqlite(&format!("sqlite://{}?mode=rwc", url.path()))
                    .await
                    .with_context(|| format!("cannot open {}", file.display()))?
            }
        };
        store.migrate().await?;
        Ok(store)
    }

    async fn postgres(url: &str) -> Result<Self> {
        let pool = pool(16).connect(url).await?;
        Ok(Self { readers: pool.clone(), writer: pool.clone(), durable_writer: pool })
    }

    async fn sqlite(url: &str) -> Result<Self> {
        let connect = |connections, pragmas: &'static str| {
            pool(connections)
                .after_connect(move |connection, _| {
                    Box::pin(async move { sqlx::raw_sql(pragmas).execute(connection).await.map(drop) })
                })
                .connect(url)
        };
        Ok(Self {
            writer: connect(
                1,
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON",
            )
            .await?,
            durable_writer: connect(1, "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON").await?,
            readers: connect(4, "PRAGMA query_only = ON").await?,
        })
    }

    async fn migrate(&self) -> Result<()> {
        let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), version)| {
            Migration::new(
                version,
                Cow::Borrowed(name),
                MigrationType::Simple,
                SqlStr::from_static(sql),
                false,
            )
        });
        let migrator = Migrator::with_migrations(migrations.collect());
        migrator.run(&self.durable_writer).await.context("cannot bring the database up to date")
    }
}

fn pool(connections: u32) -> AnyPoolOptions {
    AnyPoolOptions::new()
        .max_connections(connections)
        .test_before_acquire(false)
        .acquire_timeout(Duration::from_secs(10))
}
