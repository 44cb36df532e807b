//! Which of a shop's tools guided mode offers: the standard ones by intent, and the others by their words.

use webnav_cards::{Strings, humanise};
use webnav_search::{Document, Index, WORTH_SHOWING};
use webnav_understanding::{Intent, Understanding};

use crate::shop::{CREATE_ORDER, LIST_PRODUCTS, Shop, Tool};

const TOOLS_SHOWN: usize = 3;
const DESCRIPTION_CHARS: usize = 160;
const LIST_ORDERS: &str = "list_orders";

fn tools_for(intent: Intent) -> &'static [&'static str] {
    match intent {
        Intent::Browse => &[LIST_PRODUCTS],
        Intent::Basket => &[CREATE_ORDER],
        Intent::Track => &["query_logistics"],
        Intent::OrderStatus => &[LIST_ORDERS, "query_order"],
        Intent::Refund => &["create_refund"],
        Intent::Greeting | Intent::Thanks | Intent::Agreement | Intent::Person => &[],
    }
}

pub(super) fn impossible_intents(shop: &Shop) -> Vec<Intent> {
    let is_impossible = |intent: &Intent| {
        let tools = tools_for(*intent);
        !tools.is_empty() && tools.iter().all(|name| shop.tools.get(name).is_none())
    };
    Intent::ALL.into_iter().filter(is_impossible).collect()
}

pub(super) fn choose<'a>(
    shop: &'a Shop,
    found: &Understanding,
    text: &str,
    strings: Strings,
) -> Vec<&'a Tool> {
    let names = found.intents.iter().flat_map(|intent| tools_for(*intent));
    let mut tools: Vec<_> = names.filter_map(|name| shop.tools.get(name)).map(AsRef::as_ref).collect();
    // Someone who gives an order's number needs no list of orders.
    if found.order_number.is_some() && tools.len() > 1 {
        tools.retain(|tool| tool.name() != LIST_ORDERS);
    }
    let mut named = by_words(shop, text, |tool| (tool.title(strings), humanise(tool.name())));
    if !found.is_unanswered() {
        named.retain(|tool| !tool.is_known());
    } else if named.is_empty() {
        // A description is written for a model and names many things, so it is the last resort.
        let description = |tool: &Tool| tool.spec.description.chars().take(DESCRIPTION_CHARS).collect();
        named = by_words(shop, text, |tool| (tool.title(strings), description(tool)));
        named.retain(|tool| !tool.is_known());
    }
    named.retain(|tool| tools.iter().all(|chosen| chosen.name() != tool.name()));
    tools.into_iter().chain(named).take(TOOLS_SHOWN).collect()
}

fn by_words<'a>(
    shop: &'a Shop,
    text: &str,
    title_and_body: impl Fn(&Tool) -> (String, String),
) -> Vec<&'a Tool> {
    let tools: Vec<_> = shop.tools.enabled().collect();
    let texts: Vec<_> = tools.iter().map(|tool| title_and_body(tool)).collect();
    let hits = Index::build(texts.iter().map(|(title, body)| Document { key: "", title, body }))
        .search(text, TOOLS_SHOWN);
    let least = hits.first().map_or(0.0, |best| best.coverage * 0.75).max(WORTH_SHOWING);
    hits.iter().filter(|hit| hit.coverage >= least).map(|hit| &**tools[hit.position]).collect()
}
