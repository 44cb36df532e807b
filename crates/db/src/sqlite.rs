//! Statements on SQLite. One thread writes, and commits together all the transactions that are waiting.
//!
//! sqlx's own SQLite driver crosses threads for each statement, which costs more than most statements do.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};

use anyhow::{Context, Result, anyhow};
use rusqlite::{CachedStatement, Connection, OpenFlags};
use tokio::sync::{Semaphore, oneshot};

use crate::Statement;
use crate::location::PATIENCE;
use crate::statement::{Argument, Row};

const LONG_READS_AT_ONCE: usize = 4;
const MAX_GROUP: usize = 64;
/// Each checkpoint holds a commit up for an fsync, so they come a quarter as often as SQLite's default.
const WRITER_SETTINGS: &str = "PRAGMA wal_autocheckpoint = 4000; PRAGMA temp_store = MEMORY";

/// What a commit must outlive. A power cut costs an fsync.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Durability {
    Crash,
    PowerCut,
}

pub(crate) struct Sqlite {
    file: PathBuf,
    idle_readers: Mutex<Vec<Connection>>,
    long_reads: Arc<Semaphore>,
    writer: mpsc::Sender<Transaction>,
}

struct Transaction {
    statements: Vec<Statement>,
    durability: Durability,
    done: oneshot::Sender<Result<bool>>,
}

impl Sqlite {
    pub(crate) fn open(file: &Path) -> Result<Self> {
        let connection = connect(file)?;
        connection.execute_batch(WRITER_SETTINGS)?;
        let (writer, waiting) = mpsc::channel();
        std::thread::Builder::new()
            .name("sqlite-writer".to_owned())
            .spawn(move || write_all(&connection, &waiting))?;
        let long_reads = Semaphore::new(LONG_READS_AT_ONCE).into();
        Ok(Self { file: file.to_owned(), idle_readers: Mutex::default(), long_reads, writer })
    }

    pub(crate) async fn rows<T: Row>(self: Arc<Self>, statement: Statement) -> Result<Vec<T>> {
        let permit = self.long_reads.clone().acquire_owned().await?;
        tokio::task::spawn_blocking(move || {
            let _permit = permit;
            self.rows_now(&statement)
        })
        .await?
    }

    /// A reader of the write-ahead log never waits for the writer.
    pub(crate) fn rows_now<T: Row>(&self, statement: &Statement) -> Result<Vec<T>> {
        let idle = self.idle_readers.lock().unwrap().pop();
        let reader = idle.map_or_else(|| connect(&self.file), Ok)?;
        let rows = rows(&reader, statement)?;
        self.idle_readers.lock().unwrap().push(reader);
        Ok(rows)
    }

    pub(crate) async fn write(&self, statements: Vec<Statement>, durability: Durability) -> Result<bool> {
        let (done, outcome) = oneshot::channel();
        let _ = self.writer.send(Transaction { statements, durability, done });
        outcome.await.context("the database's writer has stopped")?
    }
}

pub(crate) fn connect(file: &Path) -> Result<Connection> {
    let connection = Connection::open_with_flags(
        file,
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(64);
    connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")?;
    Ok(connection)
}

pub(crate) fn rows<T: Row>(connection: &Connection, statement: &Statement) -> Result<Vec<T>> {
    let mut prepared = prepare(connection, statement)?;
    Ok(prepared.raw_query().mapped(|row| T::try_from(row)).collect::<Result<_, _>>()?)
}

/// False if the statement is a condition that did not hold.
pub(crate) fn execute(connection: &Connection, statement: &Statement) -> Result<bool> {
    let changed = prepare(connection, statement)?.raw_execute()?;
    Ok(!statement.is_condition || changed > 0)
}

fn prepare<'c>(connection: &'c Connection, statement: &Statement) -> Result<CachedStatement<'c>> {
    let mut prepared = connection.prepare_cached(statement.sql)?;
    // To SQLite `$2` is a name, and places go by first use.
    for place in 1..=prepared.parameter_count() {
        let number = prepared.parameter_name(place).and_then(|name| name[1..].parse::<usize>().ok());
        match number
            .and_then(|number| statement.arguments.get(number - 1))
            .context("an argument is missing")?
        {
            Argument::Integer(integer) => prepared.raw_bind_parameter(place, integer)?,
            Argument::Text(text) => prepared.raw_bind_parameter(place, text)?,
        }
    }
    Ok(prepared)
}

fn write_all(connection: &Connection, waiting: &mpsc::Receiver<Transaction>) {
    let mut set_to = None;
    while let Ok(first) = waiting.recv() {
        let group: Vec<_> = [first].into_iter().chain(waiting.try_iter()).take(MAX_GROUP).collect();
        let committed =
            set_durability(connection, &group, &mut set_to).and_then(|()| commit(connection, &group));
        let outcomes = committed.unwrap_or_else(|error| {
            let _ = connection.execute_batch("ROLLBACK");
            group.iter().map(|_| Err(anyhow!("{error:#}"))).collect()
        });
        for (transaction, outcome) in group.into_iter().zip(outcomes) {
            let _ = transaction.done.send(outcome);
        }
    }
}

fn set_durability(connection: &Connection, group: &[Transaction], set_to: &mut Option<&str>) -> Result<()> {
    let needs_fsync = group.iter().any(|transaction| transaction.durability == Durability::PowerCut);
    let needed = if needs_fsync { "PRAGMA synchronous = FULL" } else { "PRAGMA synchronous = NORMAL" };
    if *set_to != Some(needed) {
        connection.execute_batch(needed)?;
        *set_to = Some(needed);
    }
    Ok(())
}

/// Each transaction has a savepoint, so that one that fails or is abandoned leaves the others alone.
fn commit(connection: &Connection, group: &[Transaction]) -> Result<Vec<Result<bool>>> {
    let run = |sql| connection.prepare_cached(sql)?.raw_execute();
    run("BEGIN IMMEDIATE")?;
    let mut outcomes = Vec::with_capacity(group.len());
    for transaction in group {
        run("SAVEPOINT one")?;
        let mut results = transaction.statements.iter().map(|statement| execute(connection, statement));
        match results.find(|held| !matches!(held, Ok(true))) {
            None => outcomes.push(Ok(true)),
            // After a full disk or the like, SQLite has rolled the whole group back.
            Some(Err(error)) if connection.is_autocommit() => return Err(error),
            Some(outcome) => {
                run("ROLLBACK TO one")?;
                outcomes.push(outcome);
            }
        }
        run("RELEASE one")?;
    }
    run("COMMIT")?;
    Ok(outcomes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql;

    #[test]
    fn a_transaction_that_fails_or_is_abandoned_leaves_the_rest_of_its_group_alone() {
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch("CREATE TABLE t (n BIGINT PRIMARY KEY, s TEXT)").unwrap();
        let insert = |n: i64| sql!("INSERT INTO t (s, n) VALUES ($2, $1)", n, "text");
        let never = sql!("DELETE FROM t WHERE n = 99").or_abandon();
        let group = [vec![insert(1)], vec![insert(2), never], vec![insert(3), insert(1)], vec![insert(4)]]
            .map(|statements| Transaction {
                statements,
                durability: Durability::Crash,
                done: oneshot::channel().0,
            });
        let outcomes: Vec<_> = commit(&connection, &group).unwrap().into_iter().map(Result::ok).collect();
        assert_eq!(outcomes, [Some(true), Some(false), None, Some(true)]);
        assert_eq!(rows::<(i64,)>(&connection, &sql!("SELECT n FROM t ORDER BY n")).unwrap(), [(1,), (4,)]);
    }
}
