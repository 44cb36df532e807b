//! Where the database is, and making it there.

use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use secrecy::{ExposeSecret, SecretString};
use tokio::time::{Instant, sleep};
use url::Url;

use super::connection::Connection;
use crate::config::Config;
use crate::keys::make_private_folder;

pub const SQLITE_FILE: &str = "webnav.sqlite";
/// The longest wait for a connection or a lock.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);

pub enum Location {
    Sqlite(PathBuf),
    Postgres(SecretString),
}

impl Location {
    pub fn of(config: &Config) -> Result<Self> {
        let Some(url) = &config.database_url else {
            return Ok(Self::Sqlite(std::path::absolute(config.data_dir.join(SQLITE_FILE))?));
        };
        Url::parse(url.expose_secret())
            .ok()
            .filter(|url| matches!(url.scheme(), "postgres" | "postgresql"))
            .context("WEBNAV_DATABASE_URL is not of the form postgres://USER:PASSWORD@HOST/DATABASE")?;
        Ok(Self::Postgres(url.clone()))
    }

    pub(super) async fn create_and_connect(&self) -> Result<Connection> {
        if let Self::Sqlite(file) = self {
            make_private_folder(file.parent().unwrap_or(file)).context("cannot make its folder")?;
            match create_private(file) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
                _ => {}
            }
        }
        Connection::open(self).await
    }

    /// SQLite does not wait for the lock that this takes, and another server may be starting too.
    pub(super) async fn keep_write_ahead_log(&self, connection: &mut Connection) -> Result<()> {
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

/// A new file that only its owner can read. SQLite gives its side files the same mode.
pub(super) fn create_private(path: &Path) -> std::io::Result<std::fs::File> {
    let mut options = std::fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}
