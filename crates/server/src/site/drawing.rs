//! Cards in a site's language and currency, with its order buttons.

use webnav_cards::strings::Lang;
use webnav_cards::{Listing, Shop};
use webnav_protocol::Card;

use super::settings::Settings;
use super::{CREATE_ORDER, Site};
use crate::conversation::Action;

impl Site {
    pub fn draw<T>(&self, lang: Lang, draw: impl FnOnce(&Shop) -> T) -> T {
        let strings = self.strings(lang);
        let label = if self.tools.basket_order.is_some() { "chat.add_to_basket" } else { "chat.order" };
        let order_button = |sku: &str| {
            self.tools
                .get(CREATE_ORDER)
                .map(|_| Action::Add { sku: sku.to_owned() }.primary(strings.get(label)))
        };
        let Settings { currency, login_url, .. } = &self.settings;
        draw(&Shop { strings, currency, login_url, order_button: &order_button })
    }

    pub fn carousel<'a>(&self, lang: Lang, listings: impl IntoIterator<Item = &'a Listing>) -> Card {
        let products =
            self.draw(lang, |shop| listings.into_iter().map(|listing| shop.product(listing)).collect());
        Card { products, ..Card::default() }
    }
}
