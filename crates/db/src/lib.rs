//! Reads and transactions on SQLite or PostgreSQL. A query is written once, with [`sql!`], and runs on both.
//!
//! This crate knows no table: each feature of the server keeps its own queries.

mod connection;
mod files;
mod location;
mod postgres;
mod sqlite;
mod sqlite_scrub;
mod statement;

use std::sync::Arc;

use anyhow::Result;
use secrecy::ExposeSecret;
use sqlx::PgPool;

pub use crate::connection::Connection;
pub use crate::files::{create_private_file, make_private_folder, sync_folder};
pub use crate::location::Location;
use crate::sqlite::{Durability, Sqlite};
pub use crate::statement::{Argument, Row, Statement};

/// An open database. Clones share their connections.
#[derive(Clone)]
pub struct Db(Engine);

#[derive(Clone)]
enum Engine {
    Sqlite(Arc<Sqlite>),
    Postgres(PgPool),
}

impl Db {
    pub async fn open(location: &Location) -> Result<Self> {
        Ok(Self(match location {
            Location::Sqlite(file) => Engine::Sqlite(Sqlite::open(file)?.into()),
            Location::Postgres(url) => Engine::Postgres(postgres::pool(url.expose_secret()).await?),
        }))
    }

    pub async fn rows<T: Row>(&self, statement: Statement) -> Result<Vec<T>> {
        match &self.0 {
            Engine::Sqlite(sqlite) => sqlite.clone().rows(statement).await,
            // Boxed, so that the driver's large futures take no room in every turn on SQLite.
            Engine::Postgres(pool) => Box::pin(postgres::read(pool, statement)).await,
        }
    }

    pub async fn row<T: Row>(&self, statement: Statement) -> Result<Option<T>> {
        Ok(self.rows(statement).await?.pop())
    }

    /// Only for a look-up by primary key, which SQLite answers sooner than another thread could be woken.
    pub async fn row_by_key<T: Row>(&self, statement: Statement) -> Result<Option<T>> {
        match &self.0 {
            Engine::Sqlite(sqlite) => Ok(sqlite.rows_now(&statement)?.pop()),
            Engine::Postgres(_) => self.row(statement).await,
        }
    }

    /// Runs all the statements or none. False means that a condition among them did not hold.
    pub async fn write(&self, statements: Vec<Statement>) -> Result<bool> {
        self.transact(statements, Durability::Crash).await
    }

    /// As [`Db::write`], and the commit outlives a power cut.
    pub async fn write_durably(&self, statements: Vec<Statement>) -> Result<bool> {
        self.transact(statements, Durability::PowerCut).await
    }

    async fn transact(&self, statements: Vec<Statement>, durability: Durability) -> Result<bool> {
        match &self.0 {
            Engine::Sqlite(sqlite) => sqlite.write(statements, durability).await,
            Engine::Postgres(pool) => Box::pin(postgres::transact(pool, statements)).await,
        }
    }
}
