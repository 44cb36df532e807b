//! Cards, with a component for each part. The server has decided every word.

mod cautions;
mod fields;
mod heading;
mod inputs;
mod lines;
mod options;
mod products;
mod scope;
mod timeline;

use webnav_protocol::Card;

use self::cautions::Cautions;
use self::fields::{Fields, Total};
use self::heading::Heading;
use self::inputs::Inputs;
use self::lines::Lines;
use self::options::Options;
use self::products::Carousel;
pub use self::scope::CardScope;
use self::timeline::Timeline;
use super::button::ButtonView;
use crate::browser::json;
use crate::view::*;

/// Binds each member of the card to a closure that reads it. Like a pattern without `..`, this does not
/// compile unless it names every member.
macro_rules! destructure {
    (let Card { $($member:ident,)* } = $card:ident) => {
        let _names_every_member = |Card { $($member: _,)* }: Card| ();
        $(let $member = move || $card.part(|card| &card.$member);)*
    };
}

/// When the card changes, only the parts that differ are drawn again. A part that is added to [`Card`] fails
/// to compile here until it is named and drawn.
#[component]
#[deny(unused_variables)]
pub fn CardView(card: CardScope) -> impl IntoView {
    destructure! {
        let Card {
            tone, title, badge, subtitle, lines, total, fields, timeline, products, options, submit, inputs,
            form_key, cautions, buttons,
        } = card
    }
    // The key is not drawn. The card's controls reach it through the scope.
    _ = form_key;
    provide_context(card);

    view! {
        <div class="card" part="card" role="group" aria-label=title data-tone=move || json::name_of(&tone())>
            <With value=move || (tone(), title(), subtitle(), badge()) let((tone, title, subtitle, badge))>
                <Heading tone title subtitle badge />
            </With>
            <When is=move || !lines().is_empty()>
                <Lines lines />
            </When>
            <With value=total let:total>
                <Total total />
            </With>
            <With value=fields let:fields>
                <Fields fields />
            </With>
            <With value=timeline let:steps>
                <Timeline steps />
            </With>
            <With value=products let:products>
                <Carousel products />
            </With>
            <With value=move || (options(), submit()) let((options, submit))>
                <Options options submit title=title() />
            </With>
            <When is=move || !inputs().is_empty()>
                <Inputs inputs />
            </When>
            <With value=cautions let:cautions>
                <Cautions cautions />
            </With>
            <When is=move || !buttons().is_empty()>
                <div class="buttons">
                    <Each of=buttons let:button>
                        <ButtonView button />
                    </Each>
                </div>
            </When>
        </div>
    }
}
