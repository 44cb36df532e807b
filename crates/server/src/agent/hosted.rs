//! The identity that we host for a site: its addresses and its cards.

use std::collections::HashMap;
use std::sync::Mutex;

use bytes::Bytes;
use webnav_muretai::{CARD_RESIGN_SECONDS, card, signed_card};

use crate::base::Config;
use crate::site::Site;

/// The door's path on a shop that proxies it.
pub const SHOP_DOOR_PATH: &str = "/agent";

/// A site's signed cards, by the door that they name.
pub(super) type SignedCards = Mutex<HashMap<String, Cards>>;

#[derive(Clone)]
pub(super) struct Cards {
    pub plain: Bytes,
    pub signed: Bytes,
    signed_at: i64,
}

/// The address of the site's door on this server. Its card is served under that address.
pub fn our_door(config: &Config, site: &Site) -> String {
    format!("{}/agent/{}", config.public_url(), site.id)
}

/// What a shop's proxy forwards to. A card must name a door on the origin that serves it, and proxies
/// rewrite headers, so the path says which origin that is.
pub fn upstream(server: &str, site: &Site, origin: &str) -> String {
    format!("{server}/agent/{}/via/{}", site.id, origin.replace("://", "-"))
}

/// The door of the origin that the last segment of an [`upstream`] names.
pub(super) fn shop_door(site: &Site, via: &str) -> Option<String> {
    let origin = via.replacen('-', "://", 1);
    site.origins.contains(&origin).then(|| origin + SHOP_DOOR_PATH)
}

pub(super) fn cards(kept: &SignedCards, site: &Site, door_url: &str, now: i64) -> Cards {
    let mut cards = kept.lock().unwrap();
    let is_fresh = |cards: &&Cards| cards.signed_at.abs_diff(now) < CARD_RESIGN_SECONDS;
    if let Some(fresh) = cards.get(door_url).filter(is_fresh) {
        return fresh.clone();
    }
    let identity = site.identity();
    let description = format!("The assistant of the online shop {}.", site.name());
    let card = card(identity.did(), site.name(), &description, door_url);
    let plain = card.to_string().into();
    let signed = signed_card(&identity, card, now).expect("a card holds no number").to_string().into();
    let fresh = Cards { plain, signed, signed_at: now };
    cards.insert(door_url.to_owned(), fresh.clone());
    fresh
}
