//! A write that has passed the gate's checks, and the card that asks the shopper about it.

use std::sync::Arc;

use serde_json::Value;
use webnav_cards::strings::Strings;
use webnav_cards::write::{Priced, confirmation_card};
use webnav_protocol::Card;

use super::Tool;

pub struct Proposal {
    pub tool: Arc<Tool>,
    pub arguments: Value,
    /// The products of an order, in the order of its `items`. It is empty without a SKU check.
    pub quote: Vec<Priced>,
    /// Sentences that the shopper should read before confirming.
    pub cautions: Vec<String>,
    /// The MCP endpoint that it was checked against.
    pub(super) endpoint: String,
}

impl Proposal {
    pub fn card(&self, strings: Strings) -> Card {
        let mut card = confirmation_card(&self.tool.spec.input_schema, &self.arguments, &self.quote, strings);
        card.title = self.tool.title(strings);
        card.cautions.clone_from(&self.cautions);
        if self.tool.spec.annotations.open_world == Some(true) {
            card.cautions.push(strings.get("chat.caution_open_world").to_owned());
        }
        card
    }
}
