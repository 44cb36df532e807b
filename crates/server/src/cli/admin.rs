//! `webnav admin`: ways into the dashboard.

use anyhow::Result;

use crate::admin::password_link;
use crate::app::App;
use crate::staff;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a one-time link that sets a new password and signs every browser out
    ResetPassword,
}

pub async fn run(app: &App, Command::ResetPassword: Command) -> Result<()> {
    println!("Open this link within a day to choose a new password:\n\n{}", password_link(app).await?);
    Ok(())
}

pub async fn announce(app: &App) -> Result<()> {
    match staff::password_hash(&app.db).await? {
        Some(_) => println!("Dashboard: {}/admin", app.config.public_url()),
        None => println!("Set up:    {}", password_link(app).await?),
    }
    Ok(())
}
