//! `webnav backup` and `webnav compact`.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::base::Config;
use crate::base::keys::MASTER_KEY_FILE;
use crate::db::backup::{self, POSTGRES_FILE};
use crate::db::{self};

pub async fn run(config: &Config, path: &Path) -> Result<()> {
    super::name_the_data(config);
    backup::write(config, path).await?;
    println!("Backup:    {}", path.display());
    match config.master_key {
        None => println!(
            "It includes the generated master key ({MASTER_KEY_FILE}), which opens every stored secret: keep it private."
        ),
        Some(_) => {
            println!("It does not include WEBNAV_MASTER_KEY, and cannot be opened without it: keep that too.")
        }
    }
    match config.database_url {
        None => println!("To restore, copy its files into an empty data folder and start the server."),
        Some(_) => println!(
            "To restore into an empty database: pg_restore --no-owner --dbname URL {}",
            path.join(POSTGRES_FILE).display()
        ),
    }
    Ok(())
}

pub async fn compact(config: Config) -> Result<()> {
    super::name_the_data(&config);
    ensure!(config.database_url.is_none(), "this is for SQLite: on PostgreSQL, run VACUUM FULL");
    let location = db::location(&config)?;
    location.compact(u64::MAX).await.with_context(|| format!("cannot compact {location}"))?;
    // If a reader is in the way, it is the server's, which empties the log with its next sweep.
    location.empty_write_ahead_log().await?;
    println!("Compacted {location}");
    Ok(())
}
