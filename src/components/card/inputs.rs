//! A card's form. The server judges the values, and answers with the same card and its errors.

use leptos::ev::Event;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};
use webnav_protocol::{Field, Input, InputKind};

use super::CardScope;
use crate::browser::dom::{self, unique_id};
use crate::components::text::{Paragraph, Phrase};
use crate::view::*;

#[component]
pub fn Inputs(inputs: impl Derived<Vec<Input>>) -> impl IntoView {
    let card = expect_context::<CardScope>();
    // An input keeps its row, and so the focus and the caret, while its value and its error change.
    let controls = move || {
        let mut controls = inputs();
        controls.retain(|input| input.kind != InputKind::Hidden);
        for input in &mut controls {
            (input.value, input.error) = Default::default();
        }
        controls
    };
    view! {
        <form class="inputs" id=card.form_element_id() novalidate on:submit=|event| event.prevent_default()>
            <Each of=controls let:input>
                <InputRow card input />
            </Each>
        </form>
    }
}

#[component]
fn InputRow(card: CardScope, input: Input) -> impl IntoView {
    let Input { name, label, kind, required, hint, .. } = input.clone();
    if kind == InputKind::Heading {
        return Either::Left(view! { <h4><Phrase text=label /></h4> });
    }
    let notes_id = unique_id();
    Either::Right(view! {
        <div>
            <label class=if kind == InputKind::Checkbox { "check" } else { "" }>
                <Phrase class=if required { "label required" } else { "label" } text=label />
                <Control card input notes_id=notes_id.clone() />
            </label>
            <div class="notes" id=notes_id>
                <Paragraph class="muted" text=hint />
                <With value=move || card.input(&name).error let:text>
                    <Paragraph class="refused" text />
                </With>
            </div>
        </div>
    })
}

/// A control has no `name`: tools choose the names, and one could hide a member of the form element.
#[component]
fn Control(card: CardScope, input: Input, notes_id: String) -> impl IntoView {
    let Input { name, label, kind, required, .. } = input;
    let control = match kind {
        InputKind::Text | InputKind::Heading | InputKind::Hidden => {
            view! { <input class="control" type="text" dir="auto" /> }
        }
        InputKind::Number => view! { <input class="control" type="text" inputmode="decimal" /> },
        InputKind::Email => view! { <input class="control" type="email" dir="ltr" autocomplete="email" /> },
        InputKind::Date => view! { <input class="control" type="date" /> },
        InputKind::Checkbox => view! { <input class="checkbox" type="checkbox" /> },
        InputKind::Paragraph => view! { <textarea class="control" dir="auto" rows="2" /> },
        InputKind::Select => {
            let option = |Field { label, value }| view! { <option value=value>{label}</option> };
            view! { <select class="control">{choices(card.input(&name)).into_iter().map(option).collect_view()}</select> }
        }
    };
    let refused = name.clone();
    control
        .aria_label(label)
        .aria_describedby(notes_id)
        .aria_required(required.then_some("true"))
        .aria_invalid(move || (!card.input(&refused).error.is_empty()).then_some("true"))
        .directive(bind_to_session, (card, name))
}

/// `prop:value` would also write back what was just typed, which clears a half-entered date and ends an
/// IME's composition.
fn bind_to_session(control: Element, (card, name): (CardScope, String)) {
    let is_checkbox = card.input(&name).kind == InputKind::Checkbox;
    let typed_name = name.clone();
    dom::listen(&control, "input", move |event: Event| {
        let control: HtmlInputElement = event_target(&event);
        let value = if is_checkbox { control.checked().to_string() } else { control.value() };
        card.set_typed(typed_name.clone(), value);
    });

    let control: HtmlInputElement = control.unchecked_into();
    effect(move || {
        let value = card.value(&card.input(&name));
        if is_checkbox {
            control.set_checked(value == "true");
        } else if value != control.value() {
            control.set_value(&value);
        }
    });
}

/// Without a blank, the first choice would look as if the shopper had made it.
fn choices(input: Input) -> Vec<Field> {
    let Input { required, value, mut choices, .. } = input;
    let offers = |value: &str| choices.iter().any(|choice| choice.value == value);
    let is_settled = required && offers(&value);
    if !is_settled && !offers("") {
        choices.insert(0, Field::default());
    }
    choices
}
