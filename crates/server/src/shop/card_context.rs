//! Cards in a site's language and currency, with its order buttons.

use webnav_cards::strings::Lang;
use webnav_cards::{CardContext, Listing};
use webnav_protocol::Card;

use super::{CREATE_ORDER, Shop};
use crate::button::ButtonCommand;
use crate::site::settings::Settings;

impl Shop {
    pub fn with_card_context<T>(&self, lang: Lang, draw: impl FnOnce(&CardContext) -> T) -> T {
        let strings = self.site.strings(lang);
        let label = if self.tools.basket_order.is_some() { "chat.add_to_basket" } else { "chat.order" };
        let order_button = |sku: &str| {
            self.tools
                .get(CREATE_ORDER)
                .map(|_| ButtonCommand::Add { sku: sku.to_owned() }.primary(strings.get(label)))
        };
        let Settings { currency, login_url, .. } = &self.site.settings;
        draw(&CardContext { strings, currency, login_url, order_button: &order_button })
    }

    pub fn carousel<'a>(&self, lang: Lang, listings: impl IntoIterator<Item = &'a Listing>) -> Card {
        let products = self.with_card_context(lang, |shop| {
            listings.into_iter().map(|listing| shop.product(listing)).collect()
        });
        Card { products, ..Card::default() }
    }
}
