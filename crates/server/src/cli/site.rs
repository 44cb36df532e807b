//! `webnav site`: sites without the dashboard.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use webnav_outbound::Outbound;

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
        /// Tools to switch on besides those that start on; any visitor can call them
        #[arg(long, value_name = "NAME,…", value_delimiter = ',', requires = "mcp")]
        tools: Vec<String>,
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
        Command::Add { origin, mcp, header, tools } => {
            add(app, origin, mcp.as_deref(), &header, &tools).await?
        }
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
            let before = find(app, &origin).await?;
            let site =
                app.sites.change(&before.id, |site| merge_settings(site, &patch, &app.outbound)).await?;
            if site.secrets.auth_headers != before.secrets.auth_headers {
                eprintln!(
                    "The auth headers were for the earlier server, and are removed. Add new ones in the dashboard."
                );
            }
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

async fn add(
    app: &App,
    origin: String,
    mcp: Option<&str>,
    headers: &[String],
    tools: &[String],
) -> Result<()> {
    let set_up = |site: &mut Site| {
        site.origins = vec![origin];
        mcp.map_or(Ok(()), |endpoint| connect(site, endpoint, headers))
    };
    let shop = app.shops.with_tools(&app.sites.add(set_up).await?).await?;
    let site = match app.sites.change(&shop.site.id, |site| switch_on(site, tools)).await {
        Ok(site) => site,
        Err(cause) => {
            app.sites.remove(&shop.site.id).await?;
            return Err(cause.context("the site was not added"));
        }
    };
    println!("Added {}. Put this in its pages:\n\n{}", site.origins[0], site.script_tag(&app.config));
    let off: Vec<_> = site.settings.actions.tools.iter().filter(|(_, tool)| !tool.enabled).collect();
    if !off.is_empty() {
        println!(
            "\nThe endpoint is reached with a secret or over a private network, so these tools stay off:\n"
        );
        off.iter().for_each(|(name, _)| println!("  {}", name.escape_debug()));
        println!(
            "\nAny visitor can call a tool that is on. Switch on those made for shoppers with --tools, or in the \
             dashboard under AI Actions."
        );
    }
    if let Some(code) = shop.discovery_error() {
        let endpoint = &site.settings.actions.endpoint;
        eprintln!(
            "\nIts tools could not be listed yet ({code}). `webnav probe {endpoint}` names the cause and the fix."
        );
    }
    Ok(())
}

fn switch_on(site: &mut Site, names: &[String]) -> Result<()> {
    let actions = &mut site.settings.actions;
    for name in names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
        let probe = format!("`webnav probe {}`", actions.endpoint);
        ensure!(site.discovery.is_some(), "--tools needs the tools to be listed: {probe} names the cause");
        let tool = actions.tools.get_mut(name);
        tool.with_context(|| format!("the endpoint has no tool named {name:?}: {probe} lists them"))?
            .enabled = true;
    }
    Ok(())
}

pub(super) fn connect(site: &mut Site, endpoint: &str, headers: &[String]) -> Result<()> {
    site.set_endpoint(endpoint)?;
    site.settings.actions.enabled = true;
    for header in headers {
        let (name, value) = header.split_once(':').context("a header is written 'Name: value'")?;
        site.set_auth_header(name, value);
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

fn merge_settings(site: &mut Site, patch: &Value, outbound: &Outbound) -> Result<()> {
    if let Some(endpoint) = patch["actions"].get("endpoint") {
        site.set_endpoint(Option::deserialize(endpoint).context("the endpoint must be text")?.unwrap_or(""))?;
    }
    let endpoint = site.settings.actions.endpoint.clone();
    let mut settings = serde_json::to_value(&site.settings)?;
    if patch["actions"].get("mcpConfirmTools").is_some() {
        // It is another name for this member, and both at once are refused.
        settings["actions"].as_object_mut().and_then(|actions| actions.shift_remove("confirm_tools"));
    }
    merge(&mut settings, patch, "the settings")?;
    site.settings = serde_json::from_value(settings).context("these settings cannot be used")?;
    site.settings.actions.endpoint = endpoint;
    // Switches that the patch has set to null take their defaults again.
    if let Some(discovery) = site.discovery.take() {
        site.set_discovery(discovery, outbound);
    }
    Ok(())
}

/// JSON Merge Patch (RFC 7396), except that only an object can change an object. Serde would read a list in
/// its place as an object with every default.
fn merge(target: &mut Value, patch: &Value, name: &str) -> Result<()> {
    let Value::Object(members) = target else {
        *target = patch.clone();
        return Ok(());
    };
    for (name, change) in
        patch.as_object().with_context(|| format!("{name} must be a JSON object, not {patch}"))?
    {
        match change {
            Value::Null => _ = members.shift_remove(name),
            change => merge(members.entry(name).or_insert(Value::Null), change, name)?,
        }
    }
    Ok(())
}
