//! The product carousel.

use webnav_protocol::Product;

use super::button::button;
use super::{Place, Press, each};
use crate::dom::{El, el, icon_button, part, words};

pub fn carousel(products: &[Product], place: Place) -> Option<El> {
    let pictured = products.iter().any(|product| !product.image.is_empty());
    let track = each("ul", "track", products, &|item| product(item, pictured, place))?
        .attr("tabindex", "0")
        .attr("aria-label", place.stage.string("products"));
    let root = el("div", "carousel").child(track.clone());
    if products.len() > 1 {
        let previous = arrow("previous", "M15 6l-6 6 6 6", -1, &track, place).attr("aria-disabled", "true");
        let next = arrow("next", "M9 6l6 6-6 6", 1, &track, place);
        root.add(el("div", "arrows").child(previous.clone()).child(next.clone()));
        track.clone().on("scroll", move |_| {
            let before = track.scroll_left().abs();
            let after = track.scroll_width() - track.client_width() - before;
            // A button that is really disabled would drop the focus.
            for (arrow, room) in [(&previous, before), (&next, after)] {
                _ = arrow.set_attribute("aria-disabled", if room < 2 { "true" } else { "false" });
            }
        });
    }
    Some(root)
}

fn arrow(name: &str, outline: &str, pages: i32, track: &El, place: Place) -> El {
    let track = track.clone();
    icon_button("round", place.stage.string(name), outline).on("click", move |_| {
        let forward = if track.is("[dir=rtl] *") { -1 } else { 1 };
        track.set_scroll_left(track.scroll_left() + forward * pages * (track.client_width() - 40));
    })
}

fn product(product: &Product, pictured: bool, place: Place) -> El {
    let links = place.stage.links();
    let name = match links.anchor("", &product.url) {
        Some((anchor, host)) => {
            Some(el("p", "name").child(anchor.maybe(words("span", "", &product.name))).maybe(host))
        }
        None => words("p", "name", &product.name),
    };
    let specs = each("ul", "specs", &product.specs, &|spec| {
        el("li", "").maybe(words("span", "muted", &spec.label)).maybe(words("span", "", &spec.value))
    });
    let add = product.button.as_ref().map(|add| {
        let press = if add.action.is_empty() { Press::Once } else { Press::Add(product.name.clone()) };
        button(add, place, press).attr("aria-label", &[&add.label, ": ", &product.name].concat())
    });
    part("li", "product")
        .maybe(pictured.then(|| el("div", "picture").maybe(links.image(&product.image))))
        .child(el("div", "about").maybe(name).maybe(words("p", "muted", &product.desc)).maybe(specs))
        .maybe(words("p", "price", &product.price))
        .maybe(add)
}
