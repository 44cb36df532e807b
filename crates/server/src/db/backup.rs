//! A consistent copy of a database that is in use. It neither migrates nor creates one.

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use secrecy::ExposeSecret;
use url::Url;
use webnav_db::{Connection, create_private_file, sync_folder};

use super::migrations::check_key;
use super::{Location, SQLITE_FILE, sql};
use crate::base::Config;
use crate::base::keys::MASTER_KEY_FILE;

pub const POSTGRES_FILE: &str = "webnav.dump";

/// Fills the new folder `path`, which appears only once it is whole.
pub async fn write(config: &Config, path: &Path) -> Result<()> {
    let (location, path) = (super::location(config)?, std::path::absolute(path)?);
    ensure!(
        path.symlink_metadata().is_err(),
        "{} already exists, and a backup never overwrites: name a new folder",
        path.display()
    );
    if let Location::Sqlite(file) = &location {
        ensure!(file.try_exists()?, "there is no database at {location}: is WEBNAV_DATA_DIR the server's?");
    }
    let cannot_open = || format!("cannot open {location}");
    let mut connection = Connection::open(&location).await.with_context(cannot_open)?;
    // A copy that its key does not open would be no backup.
    check_key(config, &mut connection).await.with_context(cannot_open)?;

    let parent = path.parent().unwrap_or(&path);
    let mut draft = tempfile::Builder::new();
    #[cfg(unix)]
    draft.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let draft = draft.prefix(".webnav-backup-").tempdir_in(parent);
    let draft = draft.with_context(|| format!("cannot write in {}", parent.display()))?;
    let copy = draft.path().join(if config.database_url.is_some() { POSTGRES_FILE } else { SQLITE_FILE });
    let file = create_private_file(&copy)?;
    match &location {
        Location::Postgres(url) => pg_dump(url.expose_secret(), file.try_clone()?).await?,
        Location::Sqlite(_) => {
            let copy = copy.to_str().context("the backup's path is not UTF-8")?;
            let done = connection.execute(sql!("VACUUM INTO $1", copy)).await;
            done.context("cannot copy the database")?;
        }
    }
    file.sync_all()?;
    connection.close().await;
    if config.master_key.is_none() {
        let mut key = create_private_file(&draft.path().join(MASTER_KEY_FILE))?;
        key.write_all(&std::fs::read(config.data_dir.join(MASTER_KEY_FILE))?)?;
        key.sync_all()?;
    }
    sync_folder(draft.path())?;
    std::fs::rename(draft.path(), &path).with_context(|| format!("cannot make {}", path.display()))?;
    Ok(sync_folder(parent)?)
}

async fn pg_dump(url: &str, into: std::fs::File) -> Result<()> {
    let mut command = tokio::process::Command::new("pg_dump");
    let (url, password) = split_password(Url::parse(url)?);
    command.envs(password.map(|password| ("PGPASSWORD", password)));
    command.args(["--format=custom", "--no-password", "--dbname", url.as_str()]);
    match command.stdin(Stdio::null()).stdout(into).status().await {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => bail!("pg_dump failed ({status}), so there is no backup"),
        Err(error) if error.kind() == ErrorKind::NotFound => bail!(
            "a backup of PostgreSQL needs pg_dump on the PATH, as new as the database server: \
             on Debian, install postgresql-client"
        ),
        Err(error) => Err(error).context("cannot run pg_dump"),
    }
}

/// Every user of the machine can read a program's arguments.
fn split_password(mut url: Url) -> (Url, Option<String>) {
    let pairs = url.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
    let (secret, public): (Vec<_>, Vec<_>) = pairs.partition(|pair| pair.starts_with("password="));
    let password = secret.last().and_then(|pair| pair.strip_prefix("password=")).or(url.password());
    let password = password.map(|text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into());
    let query = public.join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    let _ = url.set_password(None);
    (url, password)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_stays_out_of_the_arguments() {
        for typed in [
            "postgres://me:p%40ss@db/shop?sslmode=require",
            "postgres://me@db/shop?password=p%40ss&sslmode=require",
        ] {
            let (url, password) = split_password(typed.parse().unwrap());
            assert_eq!(url.as_str(), "postgres://me@db/shop?sslmode=require");
            assert_eq!(password.unwrap(), "p@ss");
        }
    }
}
