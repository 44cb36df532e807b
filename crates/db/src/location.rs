//! Where the database is, and making it there.

use std::fmt;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use secrecy::SecretString;
use tokio::time::{Instant, sleep};

use crate::connection::Connection;
use crate::{create_private_file, make_private_folder};

/// The longest wait for a connection or a lock.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

pub enum Location {
    Sqlite(PathBuf),
    Postgres(SecretString),
}

impl Location {
    pub async fn create_and_connect(&self) -> Result<Connection> {
        if let Self::Sqlite(file) = self {
            make_private_folder(file.parent().unwrap_or(file)).context("cannot make its folder")?;
            match create_private_file(file) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
                _ => {}
            }
        }
        Connection::open(self).await
    }

    /// SQLite does not wait for the lock that this takes, and another server may be starting too.
    pub async fn keep_write_ahead_log(&self, connection: &mut Connection) -> Result<()> {
        let give_up_at = Instant::now() + PATIENCE;
        while matches!(self, Self::Sqlite(_))
            && let Err(error) = connection.run("PRAGMA journal_mode = WAL").await
        {
            if Instant::now() > give_up_at {
                return Err(error);
            }
            sleep(Duration::from_millis(20)).await;
        }
        Ok(())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sqlite(file) => file.display().fmt(formatter),
            Self::Postgres(_) => formatter.write_str("the database at WEBNAV_DATABASE_URL"),
        }
    }
}
