//! A button that is a link, an action or a ready-made message.

use wasm_bindgen::JsCast;
use web_sys::UiEvent;
use webnav_protocol::{Button, ChatRequest};

use super::{Place, Press, inputs};
use crate::dom::{El, el, words};

pub fn button(button: &Button, place: Place, press: Press) -> El {
    let class = if button.primary { "button primary" } else { "button" };
    let label = words("span", "", &button.label);
    let element = match place.stage.links().anchor(class, &button.url) {
        Some((anchor, host)) => anchor.maybe(label).maybe(host),
        None => {
            let kind = if button.primary { "submit" } else { "button" };
            pressable(el("button", class).attr("type", kind).maybe(label), button, place, press)
        }
    };
    element.attr("part", class)
}

/// Makes a click on `element` do what `button` says.
pub(super) fn pressable(element: El, button: &Button, place: Place, press: Press) -> El {
    let (action, prompt) = (button.action.clone(), button.prompt.clone());
    element.flag("disabled", action.is_empty() && prompt.is_empty());
    element.clone().attr("data-key", &button.label).on("click", move |event| {
        // The second half of a double click could land on whatever has replaced the button.
        if press == Press::Once && event.unchecked_ref::<UiEvent>().detail() > 1 {
            return;
        }
        let mut request = ChatRequest::default();
        if action.is_empty() {
            request.text = prompt.clone();
        } else {
            request.action = action.clone();
            request.entry = place.entry;
            if let Ok(Some(card)) = element.closest(".card") {
                request.values = inputs::values(&card.into());
            }
        }
        place.stage.ask(request, press.clone());
    })
}
