//! Cards. The server has decided every word; each part here only turns its data into elements.

pub mod button;
mod inputs;
mod lists;
mod options;
mod products;

use webnav_protocol::{Card, ChatRequest, Tone};

use crate::dom::{El, el, icon, part, words};
use crate::link::Links;

/// What a card needs from the widget around it.
pub trait Stage {
    fn string(&self, key: &str) -> &str;
    fn links(&self) -> &Links;
    fn ask(&'static self, request: ChatRequest, press: Press);
    /// The host window is about to go to another page.
    fn leave(&self);
}

#[derive(Clone, Debug, PartialEq)]
pub enum Press {
    /// Leads to an answer at the end of the transcript, and counts once however often it is pressed.
    Once,
    /// Changes a quantity where it stands.
    Step,
    /// Puts the product of this name in the basket.
    Add(String),
}

/// A card's place in the conversation.
#[derive(Clone, Copy)]
pub struct Place {
    pub stage: &'static dyn Stage,
    pub entry: u32,
}

const ALERT: &str =
    "M12 9v4m0 4h.01M10.3 4 2.5 17.5A2 2 0 0 0 4.2 20.5h15.6a2 2 0 0 0 1.7-3L13.7 4a2 2 0 0 0-3.4 0z";

pub fn card(card: &Card, place: Place) -> El {
    let (tone, outline) = match card.tone {
        Tone::Plain => ("plain", ""),
        Tone::Muted => ("muted", ""),
        Tone::Login => ("login", "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4"),
        Tone::Confirm => ("confirm", "M12 3 4 6v6c0 5 4 8 8 9 4-1 8-4 8-9V6zM9 12l2 2 4-4"),
        Tone::Success => ("success", "M5 13l4 4L19 7"),
        Tone::Warning => ("warning", ALERT),
        Tone::Error => ("error", ALERT),
    };
    let root = part("div", "card")
        .attr("data-tone", tone)
        .attr("role", "group")
        .attr("aria-label", &card.title)
        .maybe(heading(card, outline))
        .maybe(each("ul", "lines", &card.lines, &|line| lists::line(line, place)))
        .maybe(card.total.as_ref().map(|total| el("dl", "total").child(lists::field(total))))
        .maybe(each("dl", "fields", &card.fields, &lists::field))
        .maybe(each("ol", "timeline", &card.timeline, &lists::step))
        .maybe(products::carousel(&card.products, place))
        .maybe(options::options(card, place))
        .maybe(inputs::inputs(&card.inputs, place))
        .maybe(each("div", "cautions", &card.cautions, &|text| {
            el("div", "caution").child(icon(ALERT)).maybe(words("p", "", text))
        }))
        .maybe(each("div", "buttons", &card.buttons, &|button| button::button(button, place, Press::Once)));
    if card.inputs.is_empty() {
        return root;
    }
    // In a form, Enter in an input presses the primary button.
    el("form", "").attr("novalidate", "novalidate").on("submit", |event| event.prevent_default()).child(root)
}

fn heading(card: &Card, outline: &str) -> Option<El> {
    let titles =
        el("div", "titles").maybe(words("h3", "", &card.title)).maybe(words("p", "muted", &card.subtitle));
    (titles.has_child_nodes() || !card.badge.is_empty()).then(|| {
        el("div", "card-heading")
            .maybe((!outline.is_empty()).then(|| el("div", "emblem").child(icon(outline))))
            .child(titles)
            .maybe(words("span", "badge", &card.badge))
    })
}

/// An element with a child for each item, or nothing when there are none.
fn each<T>(tag: &str, class: &str, items: &[T], draw: &dyn Fn(&T) -> El) -> Option<El> {
    (!items.is_empty()).then(|| items.iter().fold(el(tag, class), |list, item| list.child(draw(item))))
}
