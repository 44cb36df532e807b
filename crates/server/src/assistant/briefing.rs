//! Gives the model what guided mode has found for a message, and shows it whatever the model then says.
//!
//! Most questions therefore take one request and not two, and a model that picks the wrong tool still
//! leaves the shopper with the right cards.

use anyhow::Result;
use serde_json::json;
use webnav_model::{Message, ToolCall};
use webnav_protocol::{Button, Entry};
use webnav_understanding::Grade;

use super::guided::{self, Findings, Reply};
use super::own_tools::{self, OwnTool};
use super::unanswered;
use crate::checkout::basket;
use crate::conversation::Turn;
use crate::inbox::contact_form;
use crate::shop::LIST_PRODUCTS;

const QUERY_CHARS: usize = 100;

/// What has happened so far in a turn with the model.
#[derive(Default)]
pub(super) struct Progress {
    /// Links to the help pages that the model has read. They go under its next words.
    pub sources: Vec<Button>,
    /// The SKUs on the product cards of this turn.
    pub shown_skus: Vec<String>,
    /// The shop's tools whose answers the shopper has seen.
    pub answered_tools: Vec<String>,
    pub has_spoken: bool,
    pub has_offered_person: bool,
    /// A confirmation or a login card is waiting for the shopper.
    pub awaits_shopper: bool,
}

/// Tells the model of the findings as searches of its own, so that it takes them for data and not for the
/// shopper's words. Products that answer the message are shown at once.
pub(super) async fn open(turn: &mut Turn, findings: &mut Findings<'_>) -> Result<Progress> {
    let mut progress = Progress::default();
    let (text, found) = (findings.text, &mut findings.found);
    // While the shop is down, its products have no prices, and the model's own search says why.
    if !found.products.is_empty() && turn.shop.outage().is_none() {
        let (card, told) = if found.product_grade == Grade::Answer {
            let card = guided::product_card(turn, found);
            let products = std::mem::take(&mut found.products);
            progress.shown_skus = products.iter().map(|listing| listing.sku.clone()).collect();
            (Some(card), own_tools::shown_products(&products))
        } else {
            (
                None,
                format!("None is an exact match. The closest are:\n{}", own_tools::numbered(&found.products)),
            )
        };
        let search = as_search(turn, OwnTool::SearchProducts, text, told);
        turn.add(Entry { card, ..Entry::default() }, &search);
    }
    if !found.passages.is_empty() {
        let told = own_tools::read_passages(found, &mut progress);
        let search = as_search(turn, OwnTool::SearchHelp, text, told);
        turn.add(Entry::default(), &search);
    }
    if turn.has_shown_card() {
        turn.save().await?;
    }
    Ok(progress)
}

fn as_search(turn: &Turn, tool: OwnTool, text: &str, content: String) -> [Message; 2] {
    let name = tool.name(&turn.shop);
    let arguments = json!({ "query": text.chars().take(QUERY_CHARS).collect::<String>() });
    // The model's client makes up an id for a call that has none.
    let call = ToolCall { id: String::new(), name: name.clone(), arguments, signature: None };
    [
        Message::Assistant { text: String::new(), calls: vec![call] },
        Message::Result { call_id: String::new(), name, content },
    ]
}

/// Shows the findings that the model's answer has not made needless.
pub(super) async fn close(turn: &mut Turn, mut findings: Findings<'_>, progress: &Progress) -> Result<()> {
    let has_products = !progress.shown_skus.is_empty();
    let has_answered_with = |name: &str| {
        progress.answered_tools.iter().any(|answered| answered == name)
            || (name == LIST_PRODUCTS && has_products)
    };
    let has_acted = has_products || !progress.answered_tools.is_empty();
    if !has_acted
        && matches!(findings.reply, Reply::Found(_))
        && findings.reply.is_unanswered(&findings.found)
    {
        unanswered::record(turn, findings.text);
    }
    match &mut findings.reply {
        _ if progress.awaits_shopper => {}
        Reply::Person if !progress.has_offered_person => contact_form::press(turn).await?,
        Reply::Basket if !has_acted => basket::open(turn).await?,
        Reply::Found(tools) => {
            if tools.iter().any(|tool| has_answered_with(tool.name())) {
                tools.clear();
            }
            if has_acted {
                findings.found.products.clear();
            }
            if progress.has_spoken {
                findings.found.passages.clear();
            }
            guided::show_found(turn, &findings);
        }
        _ => {}
    }
    Ok(())
}
