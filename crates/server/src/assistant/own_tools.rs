//! The tools that the model is offered: the shop's, and searches of ours in place of whole lists.

use anyhow::Result;
use serde_json::{Value, json};
use webnav_cards::Listing;
use webnav_model::{Message, ToolSpec, Tools};
use webnav_protocol::{Button, Entry};

use super::finding;
use crate::clock;
use crate::conversation::{self, Shown, Turn};
use crate::site::{Excerpt, LIST_PRODUCTS, Site};
use crate::store::calls::Asker;
use crate::store::help::record_unanswered;

/// OpenAI refuses a request with more.
const MAX_OFFERED: usize = 128;
const PRODUCTS_SHOWN: usize = 8;
const EXCERPTS_READ: usize = 3;
const DESCRIPTION_CHARS: usize = 160;

#[derive(Clone, Copy)]
pub(super) enum OwnTool {
    SearchProducts,
    SearchHelp,
    AskForPerson,
}

pub(super) fn offer(site: &Site) -> Tools {
    let shop_tools = site.tools.enabled().filter(|tool| tool.name() != LIST_PRODUCTS).map(|tool| ToolSpec {
        name: tool.name().to_owned(),
        description: tool.spec.description.clone(),
        schema: tool.spec.input_schema.clone(),
    });
    let mut tools: Vec<_> = OwnTool::all(site).map(|tool| tool.spec(site)).chain(shop_tools).collect();
    if tools.len() > MAX_OFFERED {
        tracing::warn!(
            site = site.id,
            "a model takes {MAX_OFFERED} tools, so the last ones have only their buttons"
        );
        tools.truncate(MAX_OFFERED);
    }
    Tools::new(tools)
}

impl OwnTool {
    fn all(site: &Site) -> impl Iterator<Item = Self> {
        site.tools
            .get(LIST_PRODUCTS)
            .map(|_| Self::SearchProducts)
            .into_iter()
            .chain([Self::SearchHelp, Self::AskForPerson])
    }

    pub(super) fn named(name: &str, site: &Site) -> Option<Self> {
        // The shop's own descriptions mention list_products, so models ask for it though it is not offered.
        let name = if name == LIST_PRODUCTS { Self::SearchProducts.name(site) } else { name.to_owned() };
        Self::all(site).find(|tool| tool.name(site) == name)
    }

    /// A shop's own tool keeps its name.
    fn name(self, site: &Site) -> String {
        let mut name = match self {
            Self::SearchProducts => "search_products",
            Self::SearchHelp => "search_help",
            Self::AskForPerson => "ask_for_person",
        }
        .to_owned();
        while site.tools.offered(&name).is_some() {
            name.insert_str(0, "webnav_");
        }
        name
    }

    fn spec(self, site: &Site) -> ToolSpec {
        let description = match self {
            Self::AskForPerson => {
                let description = "Shows the shop's contact details and a form that reaches its staff. \
                                   Call it when the shopper wants a person.";
                let schema = json!({ "type": "object", "properties": {} });
                return ToolSpec { name: self.name(site), description: description.to_owned(), schema };
            }
            Self::SearchProducts => {
                "Shows products, with their SKUs and prices. Use it whenever the shopper asks what the shop \
                 sells or names a product, also to get a SKU for an order. An empty query lists some."
            }
            Self::SearchHelp => {
                "Searches the shop's help pages: shipping, returns, sizes, payment and other policies."
            }
        };
        let query = json!({ "type": "string", "description": "A few keywords, in the shop's language" });
        ToolSpec {
            name: self.name(site),
            description: description.to_owned(),
            schema: json!({ "type": "object", "properties": { "query": query }, "required": ["query"] }),
        }
    }

    /// `sources` gathers links to the help pages that the model reads.
    pub(super) async fn run(
        self,
        turn: &mut Turn,
        arguments: &Value,
        sources: &mut Vec<Button>,
        tell: impl FnOnce(String) -> Message,
    ) -> Result<Shown> {
        let query = arguments["query"].as_str().unwrap_or_default().trim();
        match self {
            Self::AskForPerson => return crate::inbox::offer(turn, tell).await.map(|()| Shown::Question),
            Self::SearchProducts => return search_products(turn, query, tell).await,
            Self::SearchHelp => {
                let found = search_help(turn, query, sources).await?;
                turn.add(Entry::default(), &[tell(found)]);
            }
        }
        Ok(Shown::Answer)
    }
}

async fn search_products(
    turn: &mut Turn,
    query: &str,
    tell: impl FnOnce(String) -> Message,
) -> Result<Shown> {
    let Some(catalogue) = turn.app.catalogue(&turn.site).await else {
        // The shop may list its products only for a signed-in shopper, or be down: let it say which.
        let asked = conversation::ask(turn, Asker::Model, LIST_PRODUCTS, json!({}));
        return conversation::show(turn, asked, tell).await;
    };
    let found: Vec<_> = match query {
        "" => catalogue.listings().iter().take(PRODUCTS_SHOWN).collect(),
        _ => finding::products(&catalogue, query, PRODUCTS_SHOWN).matches,
    };
    let told = if found.is_empty() {
        record_question(turn);
        "No product matches. Try other keywords, or say so.".to_owned()
    } else {
        format!("The shopper sees these as cards, in this order:\n{}", numbered(&found))
    };
    let card = (!found.is_empty()).then(|| turn.site.carousel(turn.visit.caller.lang, found));
    turn.add(Entry { card, ..Entry::default() }, &[tell(told)]);
    Ok(Shown::Answer)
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

async fn search_help(turn: &mut Turn, query: &str, sources: &mut Vec<Button>) -> Result<String> {
    let site = turn.site.clone();
    let found = finding::excerpts(site.help(&turn.app.store).await?, query, EXCERPTS_READ);
    let mut told = String::new();
    if !found.is_good() {
        record_question(turn);
        told += if found.matches.is_empty() {
            "The help pages say nothing about this. Tell the shopper that you do not know."
        } else {
            "These match only in part. Unless they answer the question, say that you do not know.\n\n"
        };
    }
    for excerpt in found.matches {
        told += &format!("## {}\n{}\n\n", excerpt.heading, excerpt.markdown);
        sources.extend(source_button(excerpt).filter(|source| !sources.contains(source)));
    }
    Ok(told)
}

fn record_question(turn: &mut Turn) {
    let question = &turn.conversation.memory.last_message;
    turn.also(record_unanswered(&turn.conversation, question, clock::now()));
}

pub(super) fn source_button(excerpt: &Excerpt) -> Option<Button> {
    let url = webnav_cards::link::checked(&excerpt.url)?;
    Some(Button { label: excerpt.page_title.clone(), url, ..Button::default() })
}
