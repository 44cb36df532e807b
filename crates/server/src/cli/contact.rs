//! `webnav contact`: visits a site as a muretai agent.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use webnav_muretai::{Handoff, Identity, Site, VerifiedCard, Visit};
use webnav_outbound::Outbound;

use crate::agent::{client, seconds};
use crate::base::keys::write_new_key;
use crate::base::{Config, random_bytes};
use crate::site::origin;

const KEY_FILE: &str = "visitor.key";
const MIN_KEY_CHARS: usize = 32;
/// A turn may wait for a model and then for a write.
const WAIT_FOR_REPLY: Duration = Duration::from_secs(180);

#[derive(clap::Args)]
pub struct Options {
    /// The shop's address, or that of its agent card
    site_url: String,
    message: String,
    /// A file with what contact_on_muretai returned on that site, to check before sending
    #[arg(long, value_name = "FILE")]
    envelope: Option<PathBuf>,
    /// The visitor's key, made on first use [default: visitor.key in the data folder]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
}

pub async fn run(mut config: Config, options: Options) -> Result<()> {
    let address = origin::address(&options.site_url)?;
    let site = Site::parse(address.as_str())?;
    // The address that was typed is the user's own choice. One that an envelope names is not.
    config.guard.private_origins.push(address.origin());
    let outbound = Outbound::new(config.guard);

    let handoff = options.envelope.as_deref().map(read_envelope).transpose()?;
    let confirming = handoff.as_ref().map_or_else(|| site.clone(), |handoff| handoff.confirming_site(&site));
    let card = find_card(&outbound, &confirming, site.addressed_did().is_none()).await?;
    match (&handoff, site.addressed_did()) {
        (Some(handoff), _) => {
            handoff
                .check(&site, &card, seconds())?
                .iter()
                .for_each(|warning| eprintln!("Warning: {warning}"));
        }
        (None, Some(named)) => {
            ensure!(card.did == named, "the address names {named}, but its card names {}", card.did);
        }
        (None, None) => {}
    }

    let key_file = options.key.unwrap_or(config.data_dir.join(KEY_FILE));
    let visitor = identity(&key_file).with_context(|| format!("cannot use {}", key_file.display()))?;
    eprintln!("From: {} ({})\nTo:   {} ({})\n", visitor.did(), key_file.display(), card.did, card.door_url);
    let visit = Visit::new(&visitor, &card.did, None, &options.message, seconds(), random_bytes())?;
    let reply = client::fetch(&outbound, &card.door_url, Some(&visit.body()), WAIT_FOR_REPLY).await?;
    let text = visit.verify_reply(&reply, seconds())?.text;
    // A site must not be able to steer the terminal.
    println!("{}", text.replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), ""));
    Ok(())
}

fn read_envelope(file: &Path) -> Result<Handoff> {
    let read = || -> Result<Handoff> {
        let text = std::fs::read_to_string(file)?;
        Ok(Handoff::read(&serde_json::from_str(text.trim_start_matches('\u{feff}'))?)?)
    };
    read().with_context(|| format!("cannot use {}", file.display()))
}

/// The address may be that of a page, whose site has its card at the root.
async fn find_card(outbound: &Outbound, site: &Site, may_be_a_page: bool) -> Result<VerifiedCard> {
    match client::card(outbound, site).await {
        Err(cause) if may_be_a_page && *site != site.root() => {
            client::card(outbound, &site.root()).await.with_context(|| format!("{cause:#}; and at the root"))
        }
        found => found,
    }
}

fn identity(file: &Path) -> Result<Identity> {
    if !file.try_exists()? {
        write_new_key(&std::path::absolute(file)?)?;
    }
    let secret = std::fs::read_to_string(file)?;
    let secret = secret.trim_start_matches('\u{feff}').trim();
    ensure!(secret.len() >= MIN_KEY_CHARS, "a key has at least {MIN_KEY_CHARS} characters");
    Ok(Identity::from_seed(Sha256::digest(secret).into()))
}
