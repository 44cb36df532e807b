//! The tools of Webnav's own that the model is offered, such as searches in place of whole lists.

use anyhow::Result;
use serde_json::{Value, json};
use webnav_cards::Listing;
use webnav_model::{Message, ToolSpec};
use webnav_protocol::{Button, Entry};
use webnav_understanding::{Excerpt, Grade, Scope, Seen, Understanding};

use super::briefing::Progress;
use super::tool_offer::ToolOffer;
use super::{Understander, unanswered};
use crate::checkout::calling::{self, Shown};
use crate::conversation::Turn;
use crate::inbox::contact_form;
use crate::shop::call_log::Asker;
use crate::shop::{LIST_PRODUCTS, Shop};

const PRODUCTS_SHOWN: usize = 8;
const DESCRIPTION_CHARS: usize = 160;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum OwnTool {
    SearchProducts,
    SearchHelp,
    AskForPerson,
    /// Only a site with many tools offers this one.
    FindTools,
}

impl OwnTool {
    pub(super) fn all(shop: &Shop) -> impl Iterator<Item = Self> {
        shop.tools.get(LIST_PRODUCTS).map(|_| Self::SearchProducts).into_iter().chain([
            Self::SearchHelp,
            Self::AskForPerson,
            Self::FindTools,
        ])
    }

    pub(super) fn named(name: &str, shop: &Shop) -> Option<Self> {
        // The shop's own descriptions mention list_products, so models ask for it though it is not offered.
        let name = if name == LIST_PRODUCTS { Self::SearchProducts.name(shop) } else { name.to_owned() };
        Self::all(shop).find(|tool| tool.name(shop) == name)
    }

    /// A shop's own tool keeps its name.
    pub(super) fn name(self, shop: &Shop) -> String {
        let mut name = match self {
            Self::SearchProducts => "search_products",
            Self::SearchHelp => "search_help",
            Self::AskForPerson => "ask_for_person",
            Self::FindTools => "find_tools",
        }
        .to_owned();
        while shop.tools.offered(&name).is_some() {
            name.insert_str(0, "webnav_");
        }
        name
    }

    pub(super) fn spec(self, shop: &Shop) -> ToolSpec {
        let description = match self {
            Self::AskForPerson => {
                let description = "Shows the shop's contact details and a form that reaches its staff. \
                                   Call it when the shopper wants a person.";
                let schema = json!({ "type": "object", "properties": {} });
                return ToolSpec { name: self.name(shop), description: description.to_owned(), schema };
            }
            Self::SearchProducts => {
                "Shows products, with their SKUs and prices. Use it whenever the shopper asks what the shop \
                 sells or names a product, also to get a SKU for an order. An empty query lists some."
            }
            Self::FindTools => {
                "The shop has more tools than you see. Finds those for a task, and offers them to you. \
                 Use it before you say that something cannot be done."
            }
            Self::SearchHelp => {
                "Searches the shop's help pages: shipping, returns, sizes, payment and other policies."
            }
        };
        let query = json!({ "type": "string", "description": "A few keywords, in the shop's language" });
        ToolSpec {
            name: self.name(shop),
            description: description.to_owned(),
            schema: json!({ "type": "object", "properties": { "query": query }, "required": ["query"] }),
        }
    }

    pub(super) async fn run(
        self,
        turn: &mut Turn,
        understander: &Understander,
        offer: &ToolOffer,
        arguments: &Value,
        progress: &mut Progress,
        tell: impl FnOnce(String) -> Message,
    ) -> Result<Shown> {
        let query = arguments["query"].as_str().unwrap_or_default().trim();
        let told = match self {
            Self::AskForPerson => {
                progress.has_offered_person = true;
                return contact_form::offer(turn, tell).await.map(|()| Shown::Question);
            }
            Self::SearchProducts => return search_products(turn, understander, query, progress, tell).await,
            Self::SearchHelp => search_help(turn, understander, query, progress).await?,
            Self::FindTools => match offer.matching(query).len() {
                0 => "No tool matches. Try English keywords, or say that it cannot be done.".to_owned(),
                _ => "The tools that match are now offered to you.".to_owned(),
            },
        };
        turn.add(Entry::default(), &[tell(told)]);
        Ok(Shown::Answer)
    }
}

async fn search_products(
    turn: &mut Turn,
    understander: &Understander,
    query: &str,
    progress: &mut Progress,
    tell: impl FnOnce(String) -> Message,
) -> Result<Shown> {
    let reading = understander.read(&turn.shop, query).await?;
    let Some(catalogue) = &reading.catalogue else {
        // The shop may list its products only for a signed-in shopper, or be down: let it say which.
        let asked = calling::ask(turn, Asker::Model, LIST_PRODUCTS, json!({}));
        return calling::show(turn, asked, tell).await;
    };
    let (mut found, grade) = if query.is_empty() {
        (catalogue.listings().iter().take(PRODUCTS_SHOWN).collect(), Grade::Answer)
    } else {
        let understanding = reading.understand(Seen::default(), Scope::Products);
        (understanding.products, understanding.product_grade)
    };
    found.truncate(PRODUCTS_SHOWN);
    let told = if found.is_empty() {
        record_question(turn);
        "No product matches. Try other keywords, or say so.".to_owned()
    } else {
        let caveat = if grade == Grade::Answer { "" } else { "None is an exact match. " };
        caveat.to_owned() + &shown_products(&found)
    };
    let is_new =
        found.iter().any(|listing| listing.sku.is_empty() || !progress.shown_skus.contains(&listing.sku));
    progress.shown_skus.extend(found.iter().map(|listing| listing.sku.clone()));
    let card = is_new.then(|| turn.shop.carousel(turn.lang, found));
    turn.add(Entry { card, ..Entry::default() }, &[tell(told)]);
    Ok(Shown::Answer)
}

pub(super) fn shown_products(listings: &[&Listing]) -> String {
    format!("The shopper sees these as cards, in this order:\n{}", numbered(listings))
}

pub(super) fn numbered(listings: &[&Listing]) -> String {
    let line = |(listing, number): (&&Listing, u32)| {
        let specs = listing.specs.iter().map(|spec| format!(" {} {};", spec.label, spec.value));
        let about: String = specs.collect::<String>().chars().take(DESCRIPTION_CHARS).collect();
        let description: String = listing.desc.chars().take(DESCRIPTION_CHARS).collect();
        let (name, sku, price, currency) =
            (&listing.name, &listing.sku, &listing.price_text, &listing.currency);
        format!("{number}. {name} (sku {sku}) {price} {currency} {description}{about}\n")
    };
    listings.iter().zip(1..).map(line).collect()
}

async fn search_help(
    turn: &mut Turn,
    understander: &Understander,
    query: &str,
    progress: &mut Progress,
) -> Result<String> {
    let reading = understander.read(&turn.shop, query).await?;
    let found = reading.understand(Seen::default(), Scope::Help);
    if found.is_unanswered() {
        record_question(turn);
    }
    Ok(read_passages(&found, progress))
}

pub(super) fn read_passages(found: &Understanding, progress: &mut Progress) -> String {
    let mut told = match found.passage_grade {
        Grade::Answer => "",
        Grade::Offer => {
            "These match only in part. Unless they answer the question, say that you do not know.\n\n"
        }
        Grade::Declined => "The help pages say nothing about this. Tell the shopper that you do not know.",
    }
    .to_owned();
    for excerpt in &found.passages {
        told += &format!("## {}\n{}\n\n", excerpt.heading, excerpt.markdown);
        let source = source_button(excerpt).filter(|source| !progress.sources.contains(source));
        progress.sources.extend(source);
    }
    told
}

fn record_question(turn: &mut Turn) {
    let question = turn.memory().last_message.clone();
    unanswered::record(turn, &question);
}

pub(super) fn source_button(excerpt: &Excerpt) -> Option<Button> {
    let url = webnav_cards::link::checked(&excerpt.url)?;
    Some(Button { label: excerpt.page_title.clone(), url, ..Button::default() })
}
