//! What the widget offers between turns.

use webnav_cards::strings::{Lang, Strings};
use webnav_protocol::{Button, Pair, State};

use super::{Action, basket};
use crate::clock;
use crate::inbox;
use crate::site::{CREATE_ORDER, LIST_PRODUCTS, Site, Tool};
use crate::store::conversations::Conversation;
use crate::store::inbox::Person;

/// A button for each tool, then one for a person.
pub fn menu(site: &Site, person: Person, strings: Strings) -> Vec<Button> {
    let tools = site.tools.enabled().map(|tool| tool_button(site, tool, Vec::new(), strings));
    tools.chain([inbox::button(person, strings)]).collect()
}

pub fn tool_button(site: &Site, tool: &Tool, values: Vec<Pair>, strings: Strings) -> Button {
    let can_fill_basket = site.tools.basket_order.is_some() && site.tools.get(LIST_PRODUCTS).is_some();
    let action = match tool.name() {
        LIST_PRODUCTS if tool.check(&serde_json::json!({})).is_ok() => Action::Browse { from: 0 },
        CREATE_ORDER if can_fill_basket => Action::Basket,
        name => Action::Open { tool: name.to_owned(), values },
    };
    action.button(&tool.title(strings))
}

pub(super) fn state(site: &Site, lang: Lang, conversation: &Conversation) -> State {
    let strings = site.strings(lang);
    let memory = &conversation.memory;
    let awaits_login = memory.awaiting_login.iter().any(|call| call.expires_at > clock::now());
    State {
        busy: conversation.is_busy(),
        menu: if conversation.is_busy() { Vec::new() } else { menu(site, memory.reaching.person, strings) },
        live: memory.reaching.person != Person::Away,
        basket: basket::button(&memory.basket, strings),
        on_token: if awaits_login { Action::Resume.encode() } else { String::new() },
        ..State::default()
    }
}
