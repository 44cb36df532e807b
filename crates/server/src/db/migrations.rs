//! Brings a database to this release's schema, or refuses it and leaves it as it was.

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};
use webnav_db::Connection;

use super::{Location, sql};
use crate::base::keys::MASTER_KEY_FILE;
use crate::base::{Config, Keys};

/// A version is a position here, from 1. Add to the end, and never change one that has been released.
const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/0001_start.sql"),
    include_str!("../../migrations/0002_help_sources.sql"),
    include_str!("../../migrations/0003_retention_clock.sql"),
    include_str!("../../migrations/0004_quotes_and_doubts.sql"),
    include_str!("../../migrations/0005_staff.sql"),
    include_str!("../../migrations/0006_threads.sql"),
    include_str!("../../migrations/0007_tallies.sql"),
];

/// One transaction that no other starting server can enter does it all, so a refusal or a failure leaves
/// no trace. Returns the keys that the database is written with.
pub(super) async fn prepare(config: &Config, location: &Location) -> Result<Keys> {
    let found = Keys::find(config)?;
    let mut connection = location.create_and_connect().await?;
    let prepared = migrate(config, location, found, &mut connection).await;
    if prepared.is_ok() {
        location.keep_write_ahead_log(&mut connection).await?;
    }
    // This also rolls back a transaction that was refused.
    connection.close().await;
    prepared
}

async fn migrate(
    config: &Config,
    location: &Location,
    found: Option<Keys>,
    connection: &mut Connection,
) -> Result<Keys> {
    connection
        .run(match location {
            Location::Sqlite(_) => "BEGIN IMMEDIATE",
            // The lock's number is "webnav" in ASCII.
            Location::Postgres(_) => "BEGIN; SELECT pg_advisory_xact_lock(131277326803318)",
        })
        .await?;
    let history =
        "CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY, checksum TEXT NOT NULL)";
    connection.run(history).await?;
    let applied =
        connection.column::<String>(sql!("SELECT checksum FROM migrations ORDER BY version")).await?;
    check_history(&applied)?;
    let checked = match applied.len() {
        0 => None,
        _ => Some(check_key(config, connection).await?),
    };
    for (sql, version) in MIGRATIONS.iter().zip(1_i64..).skip(applied.len()) {
        let done = connection.run(sql).await;
        done.with_context(|| format!("migration {version} failed, and nothing was changed"))?;
        connection
            .execute(sql!(
                "INSERT INTO migrations (version, checksum) VALUES ($1, $2)",
                version,
                checksum(sql)
            ))
            .await?;
    }
    let keys = match checked {
        Some(keys) => keys,
        None => {
            let keys = found.map_or_else(|| Keys::generate(config), Ok)?;
            connection
                .execute(sql!(
                    "INSERT INTO installation (key_check, probed_at) VALUES ($1, 0)",
                    key_check(&keys)
                ))
                .await?;
            keys
        }
    };
    connection.run("COMMIT").await?;
    Ok(keys)
}

fn check_history(applied: &[String]) -> Result<()> {
    ensure!(
        applied.len() <= MIGRATIONS.len(),
        "a newer Webnav has written it (schema {}; this one knows {}). Nothing was changed: \
         upgrade Webnav, or restore a backup from before the upgrade",
        applied.len(),
        MIGRATIONS.len(),
    );
    match applied.iter().zip(MIGRATIONS).position(|(stored, sql)| *stored != checksum(sql)) {
        Some(index) => bail!(
            "the build that wrote it had a different migration {}. Nothing was changed: \
             use that build, or start with an empty database",
            index + 1
        ),
        None => Ok(()),
    }
}

/// The keys, provided that they are those that the database was first written with.
pub(super) async fn check_key(config: &Config, connection: &mut Connection) -> Result<Keys> {
    let stored = connection.column::<String>(sql!("SELECT key_check FROM installation")).await?;
    let file = config.data_dir.join(MASTER_KEY_FILE).display().to_string();
    let keys = Keys::find(config)?.with_context(|| {
        format!("its master key is missing. Nothing was changed: restore {file}, or set WEBNAV_MASTER_KEY")
    })?;
    let source = if config.master_key.is_some() { "WEBNAV_MASTER_KEY" } else { &file };
    ensure!(
        stored == [key_check(&keys)],
        "it was written with another master key than the one in {source}. Nothing was changed"
    );
    Ok(keys)
}

fn key_check(keys: &Keys) -> String {
    keys.hash("key check", &[])
}

/// Comments, spacing and a checkout's line ends do not count.
fn checksum(sql: &str) -> String {
    let code = sql.lines().filter(|line| !line.trim_start().starts_with("--"));
    let words: Vec<_> = code.flat_map(str::split_whitespace).collect();
    URL_SAFE_NO_PAD.encode(Sha256::digest(words.join(" ")))
}
