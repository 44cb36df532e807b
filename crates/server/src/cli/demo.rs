//! `webnav demo`: the server with the demo shop as its site.

use std::net::{Ipv4Addr, Ipv6Addr};

use anyhow::Result;
use url::Url;
use webnav_demo_shop as shop;
use webnav_search::Page;

use crate::agent::{check, hosted};
use crate::base::{Config, random_id};
use crate::help::{HelpPage, Source, page_id, pages};
use crate::server;
use crate::site::Site;

pub async fn run(mut config: Config, shop_port: u16) -> Result<()> {
    let listener = super::listen(&mut config)?;
    let shop_listener = server::listen(([127, 0, 0, 1], shop_port).into(), "--shop-port")?;
    let shop_port = shop_listener.local_addr()?.port();
    let (shop_url, by_number) =
        (format!("http://localhost:{shop_port}"), format!("http://127.0.0.1:{shop_port}"));
    config.guard.private_origins.extend([Url::parse(&shop_url)?.origin(), Url::parse(&by_number)?.origin()]);
    config.data_dir.push("demo");
    config.database_url = None;
    let app = super::open(config).await?;

    let variable = |name| std::env::var(name).ok().filter(|value: &String| !value.is_empty());
    let mcp_auth_token = variable("MCP_AUTH_TOKEN");
    let webnav_token = mcp_auth_token.clone().unwrap_or_else(random_id);
    let connect = |site: &mut Site| {
        site.set_endpoint(&format!("{shop_url}/mcp"))?;
        site.set_auth_header("Authorization", &format!("Bearer {webnav_token}"));
        Ok(())
    };
    let site = match app.sites.at(&shop_url).await? {
        Some(site) => app.sites.change(&site.id, connect).await?,
        None => {
            let set_up = |site: &mut Site| {
                site.origins = vec![shop_url.clone(), by_number];
                brand(site);
                connect(site)
            };
            let site = app.sites.add(set_up).await?;
            pages::put_all(&app.db, &site.id, &help_pages(), &[]).await?;
            site
        }
    };
    let mut server = app.config.listen;
    if server.ip().is_unspecified() {
        server.set_ip(if server.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    let upstream = hosted::upstream(&format!("http://{server}"), &site, "http://{host}");
    let shop = shop::router(shop::Config {
        public_url: shop_url.clone(),
        webnav_url: app.config.public_url(),
        secret: variable("WEBNAV_SECRET").unwrap_or_else(random_id),
        mcp_auth_token,
        vouching_token: Some(webnav_token),
        agent_upstream: Some(upstream),
    });
    tokio::spawn(axum::serve(shop_listener, shop).into_future());
    if site.discovery.is_none() {
        app.shops.with_tools(&site).await?;
        let all_on = |site: &mut Site| {
            site.switch_all_tools_on();
            site.settings.actions.tools_reviewed = true;
            Ok(())
        };
        app.sites.change(&site.id, all_on).await?;
    }
    // Whoever starts the demo is about to search it.
    tokio::spawn({
        let (app, site) = (app.clone(), app.sites.at(&shop_url).await?.unwrap_or(site.clone()));
        async move { app.assistant.understander.prepare(&app.shops.of(&site)?).await }
    });
    // Its requests wait in the listener's queue until the server starts.
    tokio::spawn({
        let app = app.clone();
        async move { check::run(&app, &site).await }
    });

    super::announce(&app).await?;
    println!("Shop:      {shop_url}");
    server::serve(app, listener).await;
    Ok(())
}

fn brand(site: &mut Site) {
    let settings = &mut site.settings;
    settings.name = shop::NAME.to_owned();
    settings.logo = shop::LOGO_PATH.to_owned();
    settings.accent = shop::ACCENT.to_owned();
    settings.greeting = shop::GREETING.to_owned();
    settings.starters = shop::STARTERS.iter().map(ToString::to_string).collect();
    settings.currency = shop::CURRENCY.to_owned();
    settings.contact_url = shop::CONTACT_PATH.to_owned();
    settings.contact_email = "hello@fellwick.example".to_owned();
    settings.contact_hours = "Monday to Friday, 9:00 to 17:00 Eastern Time".to_owned();
    settings.actions.enabled = true;
}

fn help_pages() -> Vec<HelpPage> {
    let page = |page: shop::HelpPage| {
        let content =
            Page { url: page.path.into(), title: page.title.into(), markdown: page.markdown.into() };
        HelpPage::new(page_id(&[page.path]), Source::Written, content)
    };
    shop::help_pages().into_iter().map(page).collect()
}
