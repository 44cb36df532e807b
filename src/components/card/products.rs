//! The product carousel.

use leptos::ev::MouseEvent;
use web_sys::Element;
use webnav_protocol::{Field, Product};
use webnav_session::Press;

use crate::browser::dom;
use crate::chat::{t, use_runtime};
use crate::components::button::ButtonView;
use crate::components::icon::{self, Icon};
use crate::components::link::{Anchor, Picture};
use crate::components::text::{Paragraph, Phrase};
use crate::view::*;

/// This many pixels of the last page stay in view when an arrow turns it.
const OVERLAP: i32 = 40;

#[component]
pub fn Carousel(products: Vec<Product>) -> impl IntoView {
    let (is_at_start, is_at_end) = (RwSignal::new(true), RwSignal::new(false));
    let scrolled = move |event| {
        let track: Element = event_target(&event);
        // The offset is negative in a right-to-left panel.
        let before = track.scroll_left().abs();
        is_at_start.set(before < 2);
        is_at_end.set(track.scroll_width() - track.client_width() - before < 2);
    };
    let has_picture = products.iter().any(|product| !product.image.is_empty());
    let is_single = products.len() == 1;
    view! {
        <div class="carousel">
            <ul class="track" tabindex="0" aria-label=t("products") on:scroll=scrolled>
                {products.into_iter().map(|product| view! { <ProductTile product has_picture /> }).collect_view()}
            </ul>
            <div class="arrows" hidden=is_single>
                <Arrow pages=-1 label=t("previous") outline=icon::CHEVRON_LEFT is_spent=is_at_start />
                <Arrow pages=1 label=t("next") outline=icon::CHEVRON_RIGHT is_spent=is_at_end />
            </div>
        </div>
    }
}

#[component]
fn Arrow(pages: i32, label: String, outline: &'static str, is_spent: RwSignal<bool>) -> impl IntoView {
    let turn = move |click: MouseEvent| {
        let carousel = event_target::<Element>(&click).closest(".carousel").ok().flatten();
        let Some(track) = carousel.and_then(|carousel| dom::find(&carousel, ".track")) else { return };
        let forward = if dom::matches(&track, "[dir=rtl] *") { -1 } else { 1 };
        track.set_scroll_left(track.scroll_left() + forward * pages * (track.client_width() - OVERLAP));
    };
    // A button that is really disabled would drop the focus.
    let disabled = move || is_spent.get().to_string();
    view! {
        <button class="round" type="button" aria-label=label aria-disabled=disabled on:click=turn>
            <Icon outline />
        </button>
    }
}

/// Where any product has a picture, every tile has a frame for one.
#[component]
fn ProductTile(product: Product, has_picture: bool) -> impl IntoView {
    let Product { name, desc, price, image, specs, url, button } = product;
    let button = button.map(|button| {
        let press = if button.action.is_empty() { Press::Once } else { Press::Add(name.clone()) };
        let name = format!("{}: {name}", button.label);
        view! { <ButtonView button press name /> }
    });
    let title = match use_runtime().site.links.in_shop(&url) {
        Some(link) => Either::Left(view! { <p class="name"><Anchor link label=name /></p> }),
        None => Either::Right(view! { <Paragraph class="name" text=name /> }),
    };
    view! {
        <li class="product" part="product">
            {has_picture.then(|| view! { <Picture address=image /> })}
            <div class="about">
                {title}
                <Paragraph class="muted" text=desc />
                <Specs specs />
            </div>
            <Paragraph class="price" text=price />
            {button}
        </li>
    }
}

#[component]
fn Specs(specs: Vec<Field>) -> impl IntoView {
    let row =
        |Field { label, value }| view! { <li><Phrase class="muted" text=label /><Phrase text=value /></li> };
    (!specs.is_empty()).then(|| view! { <ul class="specs">{specs.into_iter().map(row).collect_view()}</ul> })
}
