//! One connection of its own, for work on the whole database: migrating, copying and compacting.

use anyhow::{Result, anyhow};
use secrecy::ExposeSecret;
use sqlx::{Connection as _, PgConnection};
use tokio::task::block_in_place;

use crate::location::PATIENCE;
use crate::statement::Row;
use crate::{Location, Statement, postgres, sqlite};

pub enum Connection {
    Sqlite(rusqlite::Connection),
    Postgres(PgConnection),
}

impl Connection {
    pub async fn open(location: &Location) -> Result<Self> {
        Ok(match location {
            Location::Sqlite(file) => Self::Sqlite(sqlite::connect(file)?),
            Location::Postgres(url) => {
                let connected =
                    tokio::time::timeout(PATIENCE, PgConnection::connect(url.expose_secret())).await;
                Self::Postgres(connected.map_err(|_| anyhow!("no answer within {PATIENCE:?}"))??)
            }
        })
    }

    /// Runs any number of statements that take no arguments.
    pub async fn run(&mut self, script: &'static str) -> Result<()> {
        match self {
            Self::Sqlite(connection) => block_in_place(|| connection.execute_batch(script))?,
            Self::Postgres(connection) => _ = sqlx::raw_sql(script).execute(connection).await?,
        }
        Ok(())
    }

    pub async fn execute(&mut self, statement: Statement) -> Result<()> {
        match self {
            Self::Sqlite(connection) => block_in_place(|| sqlite::execute(connection, &statement)),
            Self::Postgres(connection) => postgres::execute(connection, statement).await,
        }
        .map(drop)
    }

    /// The first value of each row.
    pub async fn column<T>(&mut self, statement: Statement) -> Result<Vec<T>>
    where
        (T,): Row,
    {
        let rows = match self {
            Self::Sqlite(connection) => block_in_place(|| sqlite::rows(connection, &statement))?,
            Self::Postgres(connection) => postgres::rows(connection, statement).await?,
        };
        Ok(rows.into_iter().map(|(value,)| value).collect())
    }

    pub async fn close(self) {
        if let Self::Postgres(connection) = self {
            let _ = connection.close().await;
        }
    }
}
