//! Radio buttons and the one button that submits the choice.

use leptos::prelude::window;
use webnav_protocol::{Card, ChatRequest};

use super::{Place, Press, each};
use crate::dom::{El, el, part, words};

pub fn options(card: &Card, place: Place) -> Option<El> {
    let group = ["choice", &place.entry.to_string()].concat();
    let radios = each("div", "choices", &card.options, &|choice| {
        let radio = el("input", "")
            .attr("type", "radio")
            .attr("name", &group)
            .attr("data-url", &choice.url)
            .attr("data-prompt", &choice.prompt);
        let label = words("span", "name", &choice.label);
        el("label", "choice").child(radio).child(el("span", "titles").maybe(label).maybe(words(
            "span",
            "muted",
            &choice.hint,
        )))
    })?
    .attr("role", "radiogroup")
    .attr("aria-label", if card.title.is_empty() { &card.submit.label } else { &card.title });

    let submit =
        part("button", "button primary").attr("type", "button").maybe(words("span", "", &card.submit.label));
    submit.flag("disabled", true);
    let (chosen, enabled, new_tab) = (radios.clone(), submit.clone(), card.submit.new_tab);
    let radios = radios.on("change", move |_| enabled.flag("disabled", false));
    let submit = submit.on("click", move |_| {
        if let Some(radio) = chosen.find(":checked") {
            choose(&radio, new_tab, place);
        }
    });
    Some(el("div", "options").child(radios).child(submit))
}

fn choose(radio: &El, new_tab: bool, Place { stage, .. }: Place) {
    match stage.links().in_page(&radio.read("data-url")) {
        Some(url) => {
            stage.leave();
            let (target, features) = if new_tab { ("_blank", "noopener") } else { ("_self", "") };
            _ = window().open_with_url_and_target_and_features(&url.href(), target, features);
        }
        None => stage.ask(ChatRequest { text: radio.read("data-prompt"), ..Default::default() }, Press::Once),
    }
}
