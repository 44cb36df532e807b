//! Which tools the model is offered.
//!
//! An ordinary site offers all its tools in every request, so that providers' prompt caches work. A site
//! with many offers the standard ones and those that bear on the conversation.

use webnav_cards::humanise;
use webnav_model::{Message, ToolSpec, Tools, estimate_tokens};
use webnav_search::{Document, Index};

use super::own_tools::OwnTool;
use crate::conversation::is_note;
use crate::shop::{LIST_PRODUCTS, Shop, Tool};

/// A site is ordinary while its tools stay within both of these.
const ORDINARY_TOOLS: usize = 32;
const ORDINARY_TOKENS: usize = 8000;
const MAX_CHOSEN: usize = 20;
const CHOSEN_BY_MESSAGE: usize = 5;

pub(super) struct ToolOffer {
    always: Vec<ToolSpec>,
    /// `always`, ready to be sent.
    usual: Tools,
    others: Vec<ToolSpec>,
    /// Finds `others` by their names, titles and descriptions.
    index: Index,
}

impl ToolOffer {
    pub fn new(shop: &Shop) -> Self {
        let tools: Vec<&Tool> =
            shop.tools.enabled().map(AsRef::as_ref).filter(|tool| tool.name() != LIST_PRODUCTS).collect();
        let tokens = |tool: &&Tool| {
            estimate_tokens(&tool.spec.description) + estimate_tokens(&tool.spec.input_schema.to_string())
        };
        let is_ordinary =
            tools.len() <= ORDINARY_TOOLS && tools.iter().map(tokens).sum::<usize>() <= ORDINARY_TOKENS;
        let (always, others): (Vec<_>, Vec<_>) =
            tools.into_iter().partition(|tool| is_ordinary || tool.is_known());

        let title = |tool: &&Tool| {
            format!("{} {}", humanise(tool.name()), tool.spec.title.as_deref().unwrap_or_default())
        };
        let titles: Vec<_> = others.iter().map(title).collect();
        let documents = others.iter().zip(&titles).map(|(tool, title)| Document {
            key: "",
            title,
            body: &tool.spec.description,
        });
        let own = OwnTool::all(shop).filter(|tool| *tool != OwnTool::FindTools || !others.is_empty());
        let always: Vec<_> = own.map(|tool| tool.spec(shop)).chain(always.into_iter().map(spec)).collect();
        Self {
            usual: Tools::new(always.clone()),
            always,
            index: Index::build(documents),
            others: others.into_iter().map(spec).collect(),
        }
    }

    /// The choice follows from the messages alone, newest first, so it changes only when they bring up
    /// something new.
    pub fn for_conversation(&self, messages: &[Message], shop: &Shop) -> Tools {
        if self.others.is_empty() {
            return self.usual.clone();
        }
        let mut tools = self.always.clone();
        for tool in messages.iter().rev().flat_map(|message| self.brought_up_by(message, shop)) {
            if tools.len() == self.always.len() + MAX_CHOSEN {
                break;
            }
            if tools.iter().all(|chosen| chosen.name != tool.name) {
                tools.push(tool.clone());
            }
        }
        Tools::new(tools)
    }

    fn brought_up_by(&self, message: &Message, shop: &Shop) -> Vec<&ToolSpec> {
        match message {
            // A note names the tool of a button that the shopper pressed.
            Message::User(text) if is_note(text) => {
                self.others.iter().filter(|tool| text.contains(&tool.name)).collect()
            }
            Message::User(text) => self.matching(super::prompt::without_surroundings(text)),
            Message::Assistant { calls, .. } => calls
                .iter()
                .flat_map(|call| match OwnTool::named(&call.name, shop) {
                    Some(OwnTool::FindTools) => {
                        self.matching(call.arguments["query"].as_str().unwrap_or_default())
                    }
                    _ => self.others.iter().filter(|tool| tool.name == call.name).collect(),
                })
                .collect(),
            Message::Result { .. } => Vec::new(),
        }
    }

    /// The tools that are not always offered, and that match `text` best.
    pub fn matching(&self, text: &str) -> Vec<&ToolSpec> {
        self.index.search(text, CHOSEN_BY_MESSAGE).iter().map(|hit| &self.others[hit.position]).collect()
    }
}

fn spec(tool: &Tool) -> ToolSpec {
    ToolSpec {
        name: tool.name().to_owned(),
        description: tool.spec.description.clone(),
        schema: tool.spec.input_schema.clone(),
    }
}
