//! The pools of connections.

use std::time::Duration;

use anyhow::{Context, Result};
use sqlx::Connection;
use sqlx::any::AnyPoolOptions;

use super::{Location, Store, migrations};
use crate::config::Config;
use crate::keys::Keys;

/// A PostgreSQL connection that has been idle for this long may have been lost, and is tried before use.
const TRUSTED_IDLE: Duration = Duration::from_secs(1);

impl Store {
    /// The database, up to date, and the keys that it is written with.
    pub async fn open(config: &Config) -> Result<(Self, Keys)> {
        let location = Location::of(config)?;
        let open = async {
            let keys = migrations::prepare(config, &location).await?;
            let store = match location {
                Location::Postgres(_) => Self::postgres(&location.url()?).await?,
                Location::Sqlite(_) => Self::sqlite(&location.url()?).await?,
            };
            anyhow::Ok((store, keys))
        };
        open.await.with_context(|| format!("cannot open {location}"))
    }

    async fn postgres(url: &str) -> Result<Self> {
        let pool = pool(16).before_acquire(|connection, about| {
            Box::pin(async move { Ok(about.idle_for < TRUSTED_IDLE || connection.ping().await.is_ok()) })
        });
        let pool = pool.connect(url).await?;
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
            writer: connect(1, "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON").await?,
            durable_writer: connect(1, "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON").await?,
            readers: connect(4, "PRAGMA query_only = ON").await?,
        })
    }
}

fn pool(connections: u32) -> AnyPoolOptions {
    AnyPoolOptions::new()
        .max_connections(connections)
        .test_before_acquire(false)
        .acquire_timeout(Duration::from_secs(10))
}
