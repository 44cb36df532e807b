//! Reads and transactions.

use anyhow::Result;
use sqlx::any::AnyRow;
use sqlx::{AnyPool, FromRow};

use super::Statement;

#[derive(Clone)]
pub struct Store {
    pub(super) readers: AnyPool,
    pub(super) writer: AnyPool,
    /// Its commits outlive a power cut. On SQLite the others outlive only a crash, which spares an fsync.
    pub(super) durable_writer: AnyPool,
}

impl Store {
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
