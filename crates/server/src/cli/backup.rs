//! `webnav backup`.

use std::path::Path;

use anyhow::Result;

use crate::config::Config;
use crate::keys::MASTER_KEY_FILE;
use crate::store::backup::{self, POSTGRES_FILE};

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
