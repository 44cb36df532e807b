//! Connections, migrations and transactions.

use std::borrow::Cow;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use secrecy::ExposeSecret;
use sqlx::any::{AnyPoolOptions, AnyRow};
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AnyPool, FromRow, SqlStr};
use url::Url;

use super::Statement;
use crate::config::Config;

pub const SQLITE_FILE: &str = "webnav.sqlite";
const MIGRATIONS: &[(&str, &str)] = &[("start", include_str!("../../migrations/0001_start.sql"))];

#[derive(Clone)]
pub struct Store {
    readers: AnyPool,
    writer: AnyPool,
    /// Its commits outlive a power cut. On SQLite the others outlive only a crash, which spares an fsync.
    durable_writer: AnyPool,
}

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

    pub(super) async fn rows<T>(&self, statement: Statement) -> Result<Vec<T>>
    where
        T: for<'r> FromRow<'r, AnyRow> + Send + Unpin,
    {
        Ok(sqlx::query_as_with(statement.sql, statement.bound()?).fetch_all(&self.readers).await?)
    }

    pub(super) async fn row<T>(&self, statement: Statement) -> Result<Option<T>>
    where
        T: for<'r> FromRow<'r, AnyRow> + Send + Unpin,
    {
        Ok(self.rows(statement).await?.pop())
    }

    /// Runs all the statements or none. False means that a condition among them did not hold.
    pub async fn write(&self, statements: Vec<Statement>) -> Result<bool> {
        transact(&self.writer, statements).await
    }

    pub(super) async fn write_durably(&self, statements: Vec<Statement>) -> Result<bool> {
        transact(&self.durable_writer, statements).await
    }
}

fn pool(connections: u32) -> AnyPoolOptions {
    AnyPoolOptions::new()
        .max_connections(connections)
        .test_before_acquire(false)
        .acquire_timeout(Duration::from_secs(10))
}

async fn transact(pool: &AnyPool, statements: Vec<Statement>) -> Result<bool> {
    let mut transaction = pool.begin().await?;
    for statement in statements {
        let is_condition = statement.is_condition;
        let done = sqlx::query_with(statement.sql, statement.bound()?).execute(&mut *transaction).await?;
        if is_condition && done.rows_affected() == 0 {
            transaction.rollback().await?;
            return Ok(false);
        }
    }
    transaction.commit().await?;
    Ok(true)
}
