//! A card's inputs. The server judges the values, and answers with the same card and its errors.

use webnav_protocol::{Input, InputKind, Pair};

use super::Place;
use crate::dom::{El, el, words};

pub fn inputs(inputs: &[Input], place: Place) -> Option<El> {
    let root = (!inputs.is_empty()).then(|| el("div", "inputs"))?;
    for (index, item) in inputs.iter().enumerate() {
        let id = ["notes", &place.entry.to_string(), "-", &index.to_string()].concat();
        root.add(input(item, &id));
    }
    Some(root)
}

fn input(input: &Input, notes_id: &str) -> El {
    let typed = |kind| el("input", "control").attr("type", kind);
    let control = match input.kind {
        InputKind::Heading => return el("h4", "").maybe(words("span", "", &input.label)),
        InputKind::Hidden => typed("hidden"),
        InputKind::Text => typed("text").attr("dir", "auto"),
        InputKind::Number => typed("text").attr("inputmode", "decimal"),
        InputKind::Email => typed("email").attr("autocomplete", "email").attr("dir", "ltr"),
        InputKind::Date => typed("date"),
        InputKind::Checkbox => el("input", "").attr("type", "checkbox"),
        InputKind::Paragraph => el("textarea", "control").attr("rows", "2").attr("dir", "auto"),
        InputKind::Select => select(input),
    };
    // A `name` would hide the form's own member of that name, and tools choose the names.
    let control = control.attr("data-name", &input.name).attr("data-key", &input.name);
    match input.kind {
        InputKind::Checkbox => control.flag("checked", input.value == "true"),
        _ => control.set_value(&input.value),
    }
    if input.kind == InputKind::Hidden {
        return control;
    }
    let when = |holds: bool, value| if holds { value } else { "" };
    let notes =
        el("div", "notes").maybe(words("p", "muted", &input.hint)).maybe(words("p", "refused", &input.error));
    let control = control
        .attr("aria-required", when(input.required, "true"))
        .attr("aria-invalid", when(!input.error.is_empty(), "true"))
        .attr("aria-describedby", notes_id);
    let label = el("label", when(input.kind == InputKind::Checkbox, "check"))
        .maybe(words("span", if input.required { "label required" } else { "label" }, &input.label))
        .child(control.attr("aria-label", &input.label));
    el("div", "").child(label).child(notes.attr("id", notes_id))
}

fn select(input: &Input) -> El {
    let select = el("select", "control");
    // Without a blank, the first choice would go out as if the shopper had made it.
    let offers = |value: &str| input.choices.iter().any(|choice| choice.value == value);
    let settled = input.required && offers(&input.value);
    if !settled && !offers("") {
        select.add(el("option", ""));
    }
    for choice in &input.choices {
        let option = el("option", "").text(&choice.label);
        option.set_value(&choice.value);
        select.add(option);
    }
    select
}

pub fn values(card: &El) -> Vec<Pair> {
    let mut values = Vec::new();
    for control in card.find_all("[data-name]:not([type=checkbox]:not(:checked))") {
        let value = if control.is(":checked") { "true".into() } else { control.value() };
        values.push(Pair { name: control.read("data-name"), value });
    }
    values
}
