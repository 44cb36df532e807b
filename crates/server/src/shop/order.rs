//! The SKU check: an order is proposed only for real products, under the catalogue's names and prices.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;
use webnav_cards::{Listing, words};
use webnav_connectors::bulk;
use webnav_protocol::{Card, Tone};
use webnav_search::fold;

use super::{Answer, Caller, LIST_PRODUCTS, Proposal, Shop, Tool, code, gate, proposal};

const MAX_ITEMS: usize = 100;
const MAX_QUANTITY: u32 = 1_000_000;
const PRICE_MEMBERS: [&str; 3] = ["price", "unit_price", "unitPrice"];
const SUGGESTIONS: usize = 6;

pub(super) async fn check(
    shop: &Arc<Shop>,
    caller: &Caller,
    tool: &Arc<Tool>,
    mut arguments: Value,
) -> Result<Proposal, Box<Answer>> {
    let endpoint = shop.site.settings.actions.endpoint.clone();
    let proposal = |arguments, items| Proposal { tool: tool.clone(), arguments, endpoint, items };
    let names_skus = items(&arguments).iter().any(|item| item.get("sku").is_some());
    if !places_order(tool.name()) || !(names_skus || tool.takes_basket()) {
        return Ok(proposal(arguments, Vec::new()));
    }
    let asked = arguments.clone();
    let refuse =
        async |code, cause| Box::new(gate::refuse(shop, caller, tool.name(), &asked, code, cause).await);
    let wanted = match wanted_items(&arguments) {
        Ok(wanted) => wanted,
        Err(cause) => return Err(refuse(code::INVALID_ARGUMENTS, cause).await),
    };
    if shop.tools.offered(LIST_PRODUCTS).is_none() {
        return Ok(proposal(arguments, Vec::new()));
    }
    let listings = gate::products(shop, caller).await?;
    let found = bulk::blocking_if(listings.len() > bulk::MANY_PRODUCTS, || find(&wanted, &listings));
    let unknown: Vec<_> =
        wanted.iter().zip(&found).filter(|(_, found)| found.is_none()).map(|(item, _)| item).collect();
    if !unknown.is_empty() {
        let skus: Vec<_> = unknown.iter().map(|item| &item.sku).collect();
        let mut answer = refuse(code::UNKNOWN_SKU, format!("the catalogue has no SKU {skus:?}")).await;
        answer.card = Some(suggest(shop, caller, &unknown, &listings, &answer.result.message).await);
        return Err(answer);
    }
    let mut items = Vec::new();
    for (position, (wanted, listing)) in wanted.iter().zip(found.into_iter().flatten()).enumerate() {
        match arguments.get_mut("items") {
            Some(Value::Array(listed)) => correct(&mut listed[position], listing, true),
            // Beside the order's other arguments, `name` may well be the shopper's.
            _ => correct(&mut arguments, listing, false),
        }
        items.push(proposal::Item { listing: listing.clone(), quantity: wanted.quantity });
    }
    match tool.check(&arguments) {
        Ok(()) => Ok(proposal(arguments, items)),
        Err(cause) => Err(refuse(code::INVALID_ARGUMENTS, cause).await),
    }
}

/// A refund may name a product that the shop no longer lists, so only these are checked.
fn places_order(tool: &str) -> bool {
    matches!(&words(tool)[..], [.., verb, noun] if noun == "order" && ["create", "place", "submit"].contains(&&**verb))
}

/// An order lists its items, or is its own only item.
fn items(arguments: &Value) -> &[Value] {
    arguments["items"].as_array().map_or(std::slice::from_ref(arguments), Vec::as_slice)
}

struct Wanted {
    sku: String,
    name: String,
    quantity: u32,
}

/// Holds whatever the tool's own schema lets through.
fn wanted_items(arguments: &Value) -> Result<Vec<Wanted>, String> {
    let items = Some(items(arguments)).filter(|items| (1..=MAX_ITEMS).contains(&items.len()));
    let read = |item: &Value| {
        let sku = match &item["sku"] {
            Value::String(sku) => sku.clone(),
            Value::Number(sku) => sku.to_string(),
            _ => return Err("each item needs a sku".to_owned()),
        };
        let quantity = item.get("quantity").or(item.get("qty"));
        let is_lone = std::ptr::eq(item, arguments);
        let quantity = quantity.map_or(is_lone.then_some(1), Value::as_u64);
        let quantity =
            quantity.and_then(|quantity| quantity.try_into().ok()).filter(|n| (1..=MAX_QUANTITY).contains(n));
        let quantity =
            quantity.ok_or(format!("each quantity must be a whole number from 1 to {MAX_QUANTITY}"))?;
        Ok(Wanted { sku, quantity, name: item["name"].as_str().unwrap_or_default().to_owned() })
    };
    items.ok_or(format!("items must list from 1 to {MAX_ITEMS} products"))?.iter().map(read).collect()
}

/// Each SKU's product: the one with exactly that SKU, or the only one with it in another case or width.
fn find<'a>(wanted: &[Wanted], listings: &'a [Listing]) -> Vec<Option<&'a Listing>> {
    let mut alike: HashMap<_, Vec<&Listing>> =
        wanted.iter().map(|item| (fold(&item.sku), Vec::new())).collect();
    for listing in listings.iter().filter(|listing| !listing.sku.is_empty()) {
        if let Some(candidates) = alike.get_mut(&fold(&listing.sku)) {
            candidates.push(listing);
        }
    }
    let pick = |item: &Wanted| match alike[&fold(&item.sku)].as_slice() {
        [only] => Some(*only),
        several => several.iter().copied().find(|listing| listing.sku == item.sku),
    };
    wanted.iter().map(pick).collect()
}

/// Replaces what the asker said about a product with what the catalogue says.
fn correct(item: &mut Value, listing: &Listing, names_product: bool) {
    let Some(members) = item.as_object_mut() else { return };
    members.retain(|name, value| {
        match (name.as_str(), listing.price) {
            ("sku", _) if value.is_string() => *value = listing.sku.as_str().into(),
            ("name", _) if names_product => *value = listing.name.as_str().into(),
            (name, None) if PRICE_MEMBERS.contains(&name) => return false,
            (name, Some(price)) if PRICE_MEMBERS.contains(&name) => {
                let number = price.to_string().parse().ok().filter(|_| value.is_number());
                *value = number.map_or_else(|| price.to_string().into(), Value::Number);
            }
            _ => {}
        }
        true
    });
}

async fn suggest(
    shop: &Arc<Shop>,
    caller: &Caller,
    unknown: &[&Wanted],
    listings: &[Listing],
    message: &str,
) -> Card {
    let query: String = unknown.iter().map(|item| format!("{} {} ", item.sku, item.name)).collect();
    let hits = shop.catalogue().await.map(|catalogue| {
        catalogue
            .search(&query, SUGGESTIONS)
            .iter()
            .map(|(listing, _)| listing.sku.clone())
            .collect::<Vec<_>>()
    });
    let mut similar: Vec<_> =
        hits.iter().flatten().filter_map(|sku| listings.iter().find(|listing| listing.sku == *sku)).collect();
    if similar.is_empty() {
        similar.extend(listings.iter().take(SUGGESTIONS));
    }
    Card { tone: Tone::Plain, subtitle: message.to_owned(), ..shop.carousel(caller.lang, similar) }
}
