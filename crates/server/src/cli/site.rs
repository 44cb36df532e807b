//! `webnav site`: sites without the dashboard.

use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::app::App;
use crate::site::{Site, origin};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Register a shop's address and print its script tag
    Add {
        origin: String,
        /// The shop's MCP endpoint
        #[arg(long, value_name = "URL")]
        mcp: Option<String>,
        /// An auth header for the MCP endpoint
        #[arg(long, value_name = "'NAME: VALUE'", requires = "mcp")]
        header: Vec<String>,
    },
    /// List the sites
    List,
    /// Merge JSON into a site's settings and print them; null restores a default
    Set {
        origin: String,
        #[arg(default_value = "{}")]
        json: String,
    },
    /// Remove a site, with its conversations and its call log
    Remove { origin: String },
}

pub async fn run(app: &App, command: Command) -> Result<()> {
    match command {
        Command::Add { origin, mcp, header } => add(app, origin, mcp.as_deref(), &header).await?,
        Command::List => {
            for site in app.sites.all().await? {
                let actions = &site.settings.actions;
                println!(
                    "{}\t{}",
                    site.origins.join(" "),
                    if actions.enabled { &actions.endpoint } else { "no actions" }
                );
            }
        }
        Command::Set { origin, json } => {
            let patch: Value = serde_json::from_str(&json).context("the settings are not JSON")?;
            let site = app
                .sites
                .change(&find(app, &origin).await?.id, |record| merge_settings(record, &patch))
                .await?;
            println!("{}", serde_json::to_string_pretty(&site.settings)?);
        }
        Command::Remove { origin } => {
            let site = find(app, &origin).await?;
            app.sites.remove(&site.id).await?;
            println!("Removed {}", site.origins.join(" "));
        }
    }
    Ok(())
}

async fn add(app: &App, origin: String, mcp: Option<&str>, headers: &[String]) -> Result<()> {
    let set_up = |record: &mut Site| {
        record.origins = vec![origin];
        mcp.map_or(Ok(()), |endpoint| connect(record, endpoint, headers))
    };
    let shop = app.shops.with_tools(&app.sites.add(set_up).await?).await?;
    let site = &shop.site;
    println!("Added {}. Put this in its pages:\n\n{}", site.origins[0], site.script_tag(&app.config));
    if let Some(code) = shop.discovery_error() {
        let endpoint = &site.settings.actions.endpoint;
        eprintln!(
            "\nIts tools could not be listed yet ({code}). `webnav probe {endpoint}` names the cause and the fix."
        );
    }
    Ok(())
}

pub(super) fn connect(record: &mut Site, endpoint: &str, headers: &[String]) -> Result<()> {
    record.set_endpoint(endpoint)?;
    record.settings.actions.enabled = true;
    for header in headers {
        let (name, value) = header.split_once(':').context("a header is written 'Name: value'")?;
        record.set_auth_header(name, value);
    }
    Ok(())
}

pub(super) async fn find(app: &App, typed: &str) -> Result<Arc<Site>> {
    let origin = origin::origin(typed)?;
    app.sites
        .at(&origin)
        .await?
        .with_context(|| format!("no site has the address {origin}: see `webnav site list`"))
}

fn merge_settings(record: &mut Site, patch: &Value) -> Result<()> {
    if let Some(endpoint) = patch["actions"].get("endpoint") {
        record.set_endpoint(endpoint.as_str().unwrap_or_default())?;
    }
    let endpoint = record.settings.actions.endpoint.clone();
    let mut settings = serde_json::to_value(&record.settings)?;
    if patch["actions"].get("mcpConfirmTools").is_some() {
        // It is another name for this member, and both at once are refused.
        merge(&mut settings, &serde_json::json!({ "actions": { "confirm_tools": null } }));
    }
    merge(&mut settings, patch);
    record.settings = serde_json::from_value(settings).context("these settings cannot be used")?;
    record.settings.actions.endpoint = endpoint;
    Ok(())
}

/// JSON Merge Patch, RFC 7396.
fn merge(target: &mut Value, patch: &Value) {
    match (target.as_object_mut(), patch.as_object()) {
        (Some(members), Some(changes)) => {
            for (name, change) in changes {
                match change {
                    Value::Null => _ = members.shift_remove(name),
                    change => merge(members.entry(name).or_insert(Value::Null), change),
                }
            }
        }
        _ => *target = patch.clone(),
    }
}
