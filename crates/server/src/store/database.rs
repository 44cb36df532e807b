//! Reads and transactions, on whichever database is configured.

use std::sync::Arc;

use anyhow::{Context, Result};
use secrecy::ExposeSecret;
use sqlx::PgPool;

use super::sqlite::{Durability, Sqlite};
use super::statement::Row;
use super::{Location, Statement, migrations, postgres};
use crate::config::Config;
use crate::keys::Keys;

#[derive(Clone)]
pub struct Store(Engine);

#[derive(Clone)]
enum Engine {
    Sqlite(Arc<Sqlite>),
    Postgres(PgPool),
}

impl Store {
    /// The database, up to date, and the keys that it is written with.
    pub async fn open(config: &Config) -> Result<(Self, Keys)> {
        let location = Location::of(config)?;
        let open = async {
            let keys = migrations::prepare(config, &location).await?;
            let engine = match &location {
                Location::Sqlite(file) => Engine::Sqlite(Sqlite::open(file)?.into()),
                Location::Postgres(url) => Engine::Postgres(postgres::pool(url.expose_secret()).await?),
            };
            anyhow::Ok((Self(engine), keys))
        };
        open.await.with_context(|| format!("cannot open {location}"))
    }

    pub(super) async fn rows<T: Row>(&self, statement: Statement) -> Result<Vec<T>> {
        match &self.0 {
            Engine::Sqlite(sqlite) => sqlite.clone().rows(statement).await,
            // Boxed, so that the driver's large futures take no room in every turn on SQLite.
            Engine::Postgres(pool) => Box::pin(postgres::read(pool, statement)).await,
        }
    }

    pub(super) async fn row<T: Row>(&self, statement: Statement) -> Result<Option<T>> {
        Ok(self.rows(statement).await?.pop())
    }

    /// Only for a look-up by primary key, which SQLite answers sooner than another thread could be woken.
    pub(super) async fn row_by_key<T: Row>(&self, statement: Statement) -> Result<Option<T>> {
        match &self.0 {
            Engine::Sqlite(sqlite) => Ok(sqlite.rows_now(&statement)?.pop()),
            Engine::Postgres(_) => self.row(statement).await,
        }
    }

    /// Runs all the statements or none. False means that a condition among them did not hold.
    pub async fn write(&self, statements: Vec<Statement>) -> Result<bool> {
        self.transact(statements, Durability::Crash).await
    }

    pub(super) async fn write_durably(&self, statements: Vec<Statement>) -> Result<bool> {
        self.transact(statements, Durability::PowerCut).await
    }

    async fn transact(&self, statements: Vec<Statement>, durability: Durability) -> Result<bool> {
        match &self.0 {
            Engine::Sqlite(sqlite) => sqlite.write(statements, durability).await,
            Engine::Postgres(pool) => Box::pin(postgres::transact(pool, statements)).await,
        }
    }
}
