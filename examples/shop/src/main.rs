//! Runs the demo shop by itself, beside a Webnav server that you start. README.md lists its variables.

use anyhow::{Context, Result};
use base64::{Engine, engine::general_purpose::STANDARD};
use tokio::net::TcpListener;
use url::Url;
use webnav_demo_shop::{Config, NAME, router};

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn address(name: &str) -> Result<Option<String>> {
    let Some(value) = variable(name) else { return Ok(None) };
    let url = Url::parse(&value).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    Ok(Some(url.with_context(|| format!("{name} must be an http or https address, not {value}"))?.into()))
}

fn random_secret() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).context("cannot make a secret; set WEBNAV_SECRET")?;
    Ok(STANDARD.encode(bytes))
}

#[tokio::main]
async fn main() -> Result<()> {
    let listen = variable("SHOP_LISTEN").unwrap_or("127.0.0.1:4000".into());
    let listener = TcpListener::bind(&listen).await.with_context(|| format!("cannot listen on {listen}"))?;
    let local_url = format!("http://localhost:{}", listener.local_addr()?.port());
    let config = Config {
        public_url: address("SHOP_PUBLIC_URL")?.unwrap_or(local_url),
        webnav_url: address("WEBNAV_PUBLIC_URL")?.unwrap_or("http://127.0.0.1:8080".into()),
        secret: variable("WEBNAV_SECRET").map_or_else(random_secret, Ok)?,
        mcp_auth_token: variable("MCP_AUTH_TOKEN"),
        vouching_token: None,
        agent_upstream: address("SHOP_AGENT_UPSTREAM")?,
    };
    println!("{NAME} is open at {}", config.public_url);
    Ok(axum::serve(listener, router(config)).await?)
}
