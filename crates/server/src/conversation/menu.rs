//! What the widget offers between turns.

use webnav_cards::strings::{Lang, Strings};
use webnav_protocol::{Button, Pair, State};

use super::{Conversation, Person};
use crate::base::clock;
use crate::button::ButtonCommand;
use crate::shop::{CREATE_ORDER, LIST_PRODUCTS, Priced, Shop, Tool};

/// A button for each tool, then one for a person.
pub fn menu(shop: &Shop, person: Person, strings: Strings) -> Vec<Button> {
    let tools = shop.tools.enabled().map(|tool| tool_button(shop, tool, Vec::new(), strings));
    tools.chain([person_button(person, strings)]).collect()
}

pub fn tool_button(shop: &Shop, tool: &Tool, values: Vec<Pair>, strings: Strings) -> Button {
    let action = match tool.name() {
        LIST_PRODUCTS if tool.check(&serde_json::json!({})).is_ok() => ButtonCommand::Browse { from: 0 },
        CREATE_ORDER if shop.tools.can_fill_basket() => ButtonCommand::Basket,
        name => ButtonCommand::Open { tool: name.to_owned(), values },
    };
    action.button(&tool.title(strings))
}

pub(super) fn state(shop: &Shop, lang: Lang, conversation: &Conversation) -> State {
    let strings = shop.site.strings(lang);
    let memory = &conversation.memory;
    let awaits_login = memory.awaiting_login.iter().any(|call| call.expires_at > clock::now());
    State {
        busy: conversation.is_busy(),
        menu: if conversation.is_busy() { Vec::new() } else { menu(shop, memory.staff.person, strings) },
        live: memory.staff.person.is_in_touch(),
        basket: basket_button(&memory.basket, strings),
        on_token: if awaits_login { ButtonCommand::Resume.encode() } else { String::new() },
        ..State::default()
    }
}

fn basket_button(basket: &[Priced], strings: Strings) -> Option<Button> {
    let count: u32 = basket.iter().map(|item| item.quantity).sum();
    let mut label = strings.fill("chat.view_basket", &[("count", &count.to_string())]);
    if let Some(total) = Priced::total(basket, strings) {
        label += &format!(" · {}", total.value);
    }
    (count > 0).then(|| ButtonCommand::Basket.primary(&label))
}

fn person_button(person: Person, strings: Strings) -> Button {
    match person {
        Person::Joined => ButtonCommand::LeavePerson.button(strings.get("inbox.leave")),
        _ => ButtonCommand::Person.button(strings.get("inbox.ask")),
    }
}
