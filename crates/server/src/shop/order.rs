//! The SKU check: an order is proposed only for real products, under the catalogue's names and prices.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;
use webnav_cards::Listing;
use webnav_cards::write::Priced;
use webnav_cards::write::order::{Wanted, names_skus, places_order, take_from_catalogue, wanted_items};
use webnav_connectors::bulk;
use webnav_protocol::{Card, Tone};
use webnav_search::fold;

use super::{Answer, Caller, LIST_PRODUCTS, Proposal, Shop, Tool, code, gate};

const SUGGESTIONS: usize = 6;

pub(super) async fn check(
    shop: &Arc<Shop>,
    caller: &Caller,
    tool: &Arc<Tool>,
    asked: &Value,
) -> Result<Proposal, Box<Answer>> {
    let mut proposal = Proposal {
        tool: tool.clone(),
        arguments: asked.clone(),
        quote: Vec::new(),
        cautions: Vec::new(),
        endpoint: shop.site.settings.actions.endpoint.clone(),
    };
    if !places_order(tool.name()) || !(names_skus(asked) || tool.takes_basket()) {
        return Ok(proposal);
    }
    let refuse =
        async |code, cause| Box::new(gate::refuse(shop, caller, tool.name(), asked, code, cause).await);
    let wanted = match wanted_items(&tool.spec.input_schema, asked) {
        Ok(wanted) => wanted,
        Err(cause) => return Err(refuse(code::INVALID_ARGUMENTS, cause).await),
    };
    if shop.tools.offered(LIST_PRODUCTS).is_none() {
        return Ok(proposal);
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
    let found: Vec<_> = found.into_iter().flatten().collect();
    take_from_catalogue(&mut proposal.arguments, &found);
    for (item, listing) in wanted.iter().zip(found) {
        proposal.quote.push(Priced::new(listing, item.quantity.unwrap_or(0), &shop.site.settings.currency));
    }
    match tool.check(&proposal.arguments) {
        Ok(()) => Ok(proposal),
        Err(cause) => Err(refuse(code::INVALID_ARGUMENTS, cause).await),
    }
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

async fn suggest(
    shop: &Arc<Shop>,
    caller: &Caller,
    unknown: &[&Wanted],
    listings: &[Listing],
    message: &str,
) -> Card {
    let query: String = unknown.iter().map(|item| format!("{} {} ", item.sku, item.name)).collect();
    let hits = shop.catalogue().await.map(|catalogue| {
        catalogue.search(&query, SUGGESTIONS).map(|listing| listing.sku.clone()).collect::<Vec<_>>()
    });
    let mut similar: Vec<_> =
        hits.iter().flatten().filter_map(|sku| listings.iter().find(|listing| listing.sku == *sku)).collect();
    if similar.is_empty() {
        similar.extend(listings.iter().take(SUGGESTIONS));
    }
    Card { tone: Tone::Plain, subtitle: message.to_owned(), ..shop.carousel(caller.lang, similar) }
}
