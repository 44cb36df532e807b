//! The rows of a card: fields, the steps of a timeline and the lines of an order.

use webnav_protocol::{Button, Field, Line, Step};

use super::button::pressable;
use super::{Place, Press};
use crate::dom::{El, el, icon_button, words};

pub fn field(field: &Field) -> El {
    el("div", if field.value.bytes().any(|byte| byte == b'\n') { "field tall" } else { "field" })
        .child(el("dt", "muted").maybe(words("span", "", &field.label)))
        .child(el("dd", "").maybe(words("span", "", &field.value)))
}

pub fn step(step: &Step) -> El {
    el("li", "").maybe(words("p", "step", &step.title)).maybe(words("p", "muted", &step.detail)).maybe(words(
        "p",
        "muted time",
        &step.time,
    ))
}

pub fn line(line: &Line, place: Place) -> El {
    let stepper = |button: &Option<Button>, outline| {
        let button = button.as_ref()?;
        Some(pressable(icon_button("", &button.label, outline), button, place, Press::Step))
    };
    let count = line.quantity.to_string();
    let quantity = if line.less.is_some() || line.more.is_some() {
        el("div", "stepper")
            .maybe(stepper(&line.less, "M6 12h12"))
            .maybe(words("span", "", &count))
            .maybe(stepper(&line.more, "M6 12h12M12 6v12"))
    } else {
        el("div", "muted").text(&["× ", &count].concat())
    };
    el("li", "line")
        .maybe(place.stage.links().image(&line.image).map(|image| el("div", "picture").child(image)))
        .child(el("div", "titles").maybe(words("p", "name", &line.name)).maybe(words(
            "p",
            "muted",
            &line.detail,
        )))
        .child(el("div", "amount").maybe(words("p", "", &line.amount)).child(quantity))
}
