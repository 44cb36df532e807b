//! The `webnav` command.

mod admin;
mod backup;
mod contact;
mod demo;
mod pages;
mod probe;
mod site;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::app::App;
use crate::base::Config;
use crate::server;

/// A self-hosted shop assistant. Settings come from WEBNAV_* variables: see docs/configuration.md.
#[derive(Parser)]
#[command(name = "webnav", version)]
enum Command {
    /// Run the server and a demo shop together, set up and ready
    Demo {
        #[arg(long, default_value_t = 4000)]
        shop_port: u16,
    },
    /// Run the server
    Serve,
    /// Add, list, change and remove sites
    #[command(subcommand)]
    Site(site::Command),
    /// Add, list, remove and crawl the help pages that answers come from
    #[command(subcommand)]
    Pages(pages::Command),
    /// Look after the dashboard's sign-in
    #[command(subcommand)]
    Admin(admin::Command),
    /// Test the connection to an MCP server, or the model
    Probe(probe::Options),
    /// Send a shop a signed message, as a muretai agent
    Contact(contact::Options),
    /// Copy the database into a new folder, while the server runs or not
    Backup { path: std::path::PathBuf },
    /// Rewrite the SQLite file without free space or fragments of deleted text; a running server waits
    Compact,
}

pub async fn run() -> Result<ExitCode> {
    let command = Command::parse();
    let config = Config::from_env()?;
    config.logging.start();
    match command {
        Command::Demo { shop_port } => demo::run(config, shop_port).await?,
        Command::Serve => serve(config).await?,
        Command::Site(command) => site::run(&open(config).await?, command).await?,
        Command::Pages(command) => pages::run(&open(config).await?, command).await?,
        Command::Admin(command) => admin::run(&open(config).await?, command).await?,
        Command::Backup { path } => backup::run(&config, &path).await?,
        Command::Compact => backup::compact(config).await?,
        Command::Contact(options) => contact::run(config, options).await?,
        Command::Probe(options) => return probe::run(config, options).await,
    }
    Ok(ExitCode::SUCCESS)
}

fn name_the_data(config: &Config) {
    match config.database_url {
        Some(_) => eprintln!("Data:      PostgreSQL, at WEBNAV_DATABASE_URL"),
        None => eprintln!("Data:      {}", config.data_dir.display()),
    }
}

async fn open(config: Config) -> Result<App> {
    name_the_data(&config);
    App::open(config).await
}

/// Listens before anything is set up, so that port 0 has become a real one by then.
fn listen(config: &mut Config) -> Result<tokio::net::TcpListener> {
    let listener = server::listen(config.listen, "WEBNAV_LISTEN")?;
    config.listen = listener.local_addr()?;
    Ok(listener)
}

async fn serve(mut config: Config) -> Result<()> {
    let listener = listen(&mut config)?;
    let app = open(config).await?;
    advise_on_address(&app.config);
    announce(&app).await?;
    server::serve(app, listener).await;
    Ok(())
}

/// Nothing tells a server on loopback whether a proxy stands before it, so this is said in either case.
fn advise_on_address(config: &Config) {
    if config.public_url.is_none() {
        println!(
            "Note:      script tags and links will name {}, which works on this machine only.\n           \
             For a real shop, set WEBNAV_PUBLIC_URL to the https:// address that shoppers reach.",
            config.public_url()
        );
    }
}

async fn announce(app: &App) -> Result<()> {
    if app.config.guard.allow_insecure {
        tracing::warn!(
            "ACTIONS_ALLOW_INSECURE is on: any address can be reached, so keep this server to yourself"
        );
    }
    println!(
        "Assistant: {}",
        app.config.model.as_ref().map_or("guided mode (set WEBNAV_MODEL for a model)", |model| &model.spec)
    );
    admin::announce(app).await?;
    println!("Server:    {}", app.config.public_url());
    Ok(())
}
