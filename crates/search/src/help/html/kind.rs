//! Tells pages that sell or praise from pages that help.

use std::collections::HashSet;

use dom_query::{Document, NodeRef, Selection};

use super::clutter::REVIEWS;
use super::element::{names_money, short_text};
use super::linked_data::LinkedData;
use crate::fold::fold;

const BUY_CONTROLS: &str =
    "form[action*='/cart/add'], [name=add-to-cart], .add_to_cart_button, .add-to-cart, #add-to-cart";
const BUY_LABELS: &str = "add to cart|add to basket|add to bag|in den warenkorb|ajouter au panier|añadir al carrito|\
    adicionar ao carrinho|カートに入れる|장바구니 담기|加入购物车|加入購物車|أضف إلى السلة";
/// So many tiles or reviews make a list of them.
const SEVERAL: usize = 3;
const MAX_TILE_CHARS: usize = 160;
const MAX_TILE_DEPTH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Product,
    Category,
    Reviews,
}

/// How a page shows that it is not a help page.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sign {
    /// Its markup says what it is.
    Declared(Kind),
    /// It holds what such a page holds, as does a help page with a row of products at its foot.
    Apparent(Kind),
}

pub(super) fn sign(document: &Document, data: &LinkedData) -> Option<Sign> {
    declared(document, data).map(Sign::Declared).or_else(|| apparent(document, data).map(Sign::Apparent))
}

fn declared(document: &Document, data: &LinkedData) -> Option<Kind> {
    let has = |selector| document.select_single(selector).exists();
    let headings: HashSet<_> =
        document.select("h1").nodes().iter().take(SEVERAL).map(|h1| fold(&h1.text())).collect();
    // Some themes describe the whole shop as a product on every page, to get stars in search results.
    let mut names = data.of_type(&["Product", "ProductGroup"]).filter_map(|product| product["name"].as_str());
    if has(
        "meta[property='og:type'][content=product i], body.single-product, body.template-product, body.catalog-product-view",
    ) || names.any(|name| headings.contains(&fold(name)))
    {
        return Some(Kind::Product);
    }
    let category = "meta[property='og:type'][content='product.group' i], body.tax-product_cat, \
        body.post-type-archive-product, body.template-collection, body.catalog-category-view";
    has(category).then_some(Kind::Category)
}

fn apparent(document: &Document, data: &LinkedData) -> Option<Kind> {
    let main = document.select_single("main, [role=main]");
    let content = if main.exists() { main } else { document.select_single("body") };
    let own = |selector: &str| {
        content.select(selector).filter(":not(header *, footer *, nav *, aside *, dialog *)")
    };
    let is_buy_label = |label: String| BUY_LABELS.split('|').any(|known| fold(&label).starts_with(known));
    let buttons = own("button");
    let labelled = buttons.nodes().iter().filter(|button| short_text(button, 40).is_some_and(is_buy_label));
    let buys = own(BUY_CONTROLS).length().max(labelled.count());
    let is_described = |types| data.of_type(types).next().is_some();
    if buys >= SEVERAL
        || tiles(&own("a[href]")).len() >= SEVERAL
        || is_described(&["CollectionPage", "OfferCatalog"])
    {
        Some(Kind::Category)
    } else if buys > 0
        || own("[itemtype$='/Product'] h1").exists()
        || data.of_type(&["Product", "ProductGroup"]).any(|product| product.get("offers").is_some())
    {
        Some(Kind::Product)
    } else if own(REVIEWS).length() >= SEVERAL || is_described(&["Review"]) {
        Some(Kind::Reviews)
    } else {
        None
    }
}

/// Removes a front page's products, and those that a help page advertises. Their prices go out of date.
pub(super) fn remove_tiles(document: &Document, is_front_page: bool) {
    let links = if is_front_page { "[href*='/product'], [href]:has(img)" } else { "[href*='/product']" };
    let tiles = tiles(&document.select(links));
    if tiles.len() >= SEVERAL {
        for tile in tiles {
            // An emptied list item would leave its bullet.
            let item = tile
                .parent()
                .filter(|parent| parent.has_name("li") && short_text(parent, MAX_TILE_CHARS).is_some());
            item.unwrap_or(tile).remove_from_parent();
        }
    }
}

/// The small boxes that hold one of `links` and a price, as products do in a category.
fn tiles<'a>(links: &Selection<'a>) -> Vec<NodeRef<'a>> {
    let boxes = links.nodes().iter().filter_map(|link| {
        let around = [*link].into_iter().chain(link.ancestors_it(Some(MAX_TILE_DEPTH)));
        let mut outside_prose =
            around.take_while(|tile| !["p", "td", "body"].iter().any(|name| tile.has_name(name)));
        outside_prose.find(|tile| short_text(tile, MAX_TILE_CHARS).is_some_and(|text| names_money(&text)))
    });
    let mut seen = HashSet::new();
    boxes.filter(|tile| seen.insert(tile.id)).collect()
}
