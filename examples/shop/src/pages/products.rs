//! The front page and the product pages.

use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};
use maud::{Markup, html};

use super::Visit;
use crate::{
    catalogue::{CATEGORIES, PRODUCTS, Product},
    ledger::MAX_QUANTITY,
};

const PROMISES: [(&str, &str, &str); 3] = [
    ("/help/shipping", "Free shipping", "Anywhere, with duties paid."),
    ("/help/returns", "60 days to decide", "Take it out and get it muddy."),
    ("/help/warranty", "Mended for ten years", "We would sooner repair than resell."),
];

pub async fn home(visit: Visit) -> Markup {
    let main = html! {
        section.hero {
            h1 { "Kit for the " em { "long way round." } }
            p { "Twenty-four things for walking, camping and making coffee outside. Each one can be mended." }
            button.button type="button" data-open-chat hidden { "Ask the assistant" }
        }
        ul.promises {
            @for (path, promise, detail) in PROMISES {
                li { a href=(path) { strong { (promise) } span.muted { (detail) } } }
            }
        }
        @for category in &CATEGORIES {
            section.shelf id=(category.anchor()) {
                header { h2 { (category.name) } p.muted { (category.blurb) } }
                (tiles(category.products()))
            }
        }
    };
    visit.page("Kit for the long way round", main)
}

pub async fn product(visit: Visit, Path(slug): Path<String>) -> Response {
    let Some(product) = PRODUCTS.iter().find(|product| product.slug == slug) else {
        return visit.not_found();
    };
    let neighbours = PRODUCTS.iter().filter(|other| other.category == product.category && other.slug != slug);
    let main = html! {
        article.product data-sku=(product.sku) data-name=(product.name) {
            img src=(product.picture()) alt=(product.name) width="400" height="400";
            div {
                a.eyebrow href={ "/#" (product.category.to_lowercase()) } { (product.category) }
                h1 { (product.name) }
                p.price { (product.price) }
                p.lede { (product.desc) }
                p.muted { (product.story) }
                form.buy method="post" action="/orders" {
                    input type="hidden" name="sku" value=(product.sku);
                    input type="number" name="quantity" aria-label="Quantity"
                        value="1" min="1" max=(MAX_QUANTITY) required;
                    button.button { "Buy now" }
                    button.button.quiet type="button" data-open-chat hidden { "Ask about it" }
                }
                dl.facts {
                    @for (label, value) in &product.specs { dt { (label) } dd { (value) } }
                    @if let [smallest, .., largest] = &product.sizes[..] {
                        dt { "Sizes" }
                        dd { a href="/help/sizes" { (smallest) " to " (largest) } ", chosen at payment" }
                    }
                    dt { "SKU" } dd { (product.sku) }
                }
            }
        }
        section.shelf {
            header { h2 { "More in " (product.category) } }
            (tiles(neighbours.take(3)))
        }
    };
    visit.page(&product.name, main).into_response()
}

fn tiles(products: impl Iterator<Item = &'static Product>) -> Markup {
    html! {
        ul.tiles {
            @for product in products {
                li {
                    a href=(product.path()) {
                        .frame { img src=(product.picture()) alt="" width="400" height="400" loading="lazy"; }
                        h3 { (product.name) }
                        span.price { (product.price) }
                        p.muted { (product.desc) }
                    }
                }
            }
        }
    }
}
