//! `webnav admin`: ways into the dashboard.

use anyhow::{Context, Result};

use crate::admin::password_link;
use crate::app::App;
use crate::base::clock::DAY;
use crate::site::contact;
use crate::staff::{Account, accounts};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a one-time link that sets an account's password and signs its browsers out
    ResetPassword {
        /// The account's email; the first owner's account when left out
        email: Option<String>,
    },
}

pub async fn run(app: &App, Command::ResetPassword { email }: Command) -> Result<()> {
    let account = match email {
        None => first_owner(app).await?,
        Some(typed) => {
            let email =
                contact::email(&typed).with_context(|| format!("{typed:?} is not an email address"))?;
            let account = accounts::with_email(&app.db, &email).await?;
            account.with_context(|| format!("no account has the email {email}"))?
        }
    };
    let whose = if account.email.is_empty() { String::new() } else { format!(" for {}", account.email) };
    let link = password_link(app, &account, DAY).await?;
    println!("Open this link within a day to choose a new password{whose}:\n\n{link}");
    Ok(())
}

pub async fn announce(app: &App) -> Result<()> {
    if accounts::all(&app.db).await?.iter().any(Account::has_password) {
        println!("Dashboard: {}/admin", app.config.public_url());
    } else {
        println!("Set up:    {}", password_link(app, &first_owner(app).await?, DAY).await?);
    }
    Ok(())
}

async fn first_owner(app: &App) -> Result<Account> {
    accounts::all(&app.db).await?.into_iter().find(Account::is_owner).context("no account is an owner's")
}
