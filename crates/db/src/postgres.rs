//! Statements on PostgreSQL.

use std::time::Duration;

use anyhow::{Result, anyhow};
use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgArguments, PgPoolOptions};
use sqlx::{Arguments, Connection, PgConnection, PgExecutor, PgPool, Postgres};
use tokio::time::timeout;

use crate::Statement;
use crate::location::PATIENCE;
use crate::statement::{Argument, Row};

/// A connection that has been idle for this long may have been lost, and is tried before use.
const TRUSTED_IDLE: Duration = Duration::from_secs(1);
/// Short enough to get through a whole pool of lost connections within one request's patience.
const PING_WAIT: Duration = Duration::from_millis(500);
/// A database that has failed over may never close its connections. Removing a large site fits in this.
const MAX_SILENCE: Duration = Duration::from_secs(60);

pub(crate) async fn pool(url: &str) -> Result<PgPool> {
    let pool = PgPoolOptions::new().max_connections(16).acquire_timeout(PATIENCE);
    let pool = pool.test_before_acquire(false).before_acquire(|connection, about| {
        Box::pin(async move {
            // On an error the pool drops the connection at once, where `false` would try to close it politely.
            if about.idle_for >= TRUSTED_IDLE {
                timeout(PING_WAIT, connection.ping()).await.map_err(std::io::Error::from)??;
            }
            Ok(true)
        })
    });
    Ok(pool.connect(url).await?)
}

pub(crate) async fn rows<T: Row>(executor: impl PgExecutor<'_>, statement: Statement) -> Result<Vec<T>> {
    Ok(sqlx::query_as_with(statement.sql, bind(statement.arguments)?).fetch_all(executor).await?)
}

/// False if the statement is a condition that did not hold.
pub(crate) async fn execute(executor: impl PgExecutor<'_>, statement: Statement) -> Result<bool> {
    let done = sqlx::query_with(statement.sql, bind(statement.arguments)?).execute(executor).await?;
    Ok(!statement.is_condition || done.rows_affected() > 0)
}

pub(crate) async fn read<T: Row>(pool: &PgPool, statement: Statement) -> Result<Vec<T>> {
    let mut connection = pool.acquire().await?;
    let answer = timeout(MAX_SILENCE, rows(&mut *connection, statement)).await;
    answer.unwrap_or_else(|_| Err(abandon(connection)))
}

pub(crate) async fn transact(pool: &PgPool, statements: Vec<Statement>) -> Result<bool> {
    let mut connection = pool.acquire().await?;
    let answer = timeout(MAX_SILENCE, commit(&mut connection, statements)).await;
    answer.unwrap_or_else(|_| Err(abandon(connection)))
}

/// Back in the pool, it would keep its place until TCP gives up, a quarter of an hour later.
fn abandon(connection: PoolConnection<Postgres>) -> anyhow::Error {
    drop(connection.detach());
    anyhow!("the database gave no answer within {MAX_SILENCE:?}")
}

async fn commit(connection: &mut PgConnection, mut statements: Vec<Statement>) -> Result<bool> {
    if statements.len() == 1 {
        return execute(connection, statements.remove(0)).await;
    }
    let mut transaction = connection.begin().await?;
    for statement in statements {
        if !execute(&mut *transaction, statement).await? {
            transaction.rollback().await?;
            return Ok(false);
        }
    }
    transaction.commit().await?;
    Ok(true)
}

fn bind(arguments: Vec<Argument>) -> sqlx::Result<PgArguments> {
    let mut bound = PgArguments::default();
    for argument in arguments {
        match argument {
            Argument::Integer(integer) => bound.add(integer),
            Argument::Text(text) => bound.add(text),
        }
        .map_err(sqlx::Error::Encode)?;
    }
    Ok(bound)
}
