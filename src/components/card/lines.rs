//! The products in a basket or an order.

use webnav_protocol::{Button, Line};
use webnav_session::Press;

use crate::components::button::on_press;
use crate::components::icon::{self, Icon};
use crate::components::link::Picture;
use crate::components::text::Paragraph;
use crate::view::*;

#[component]
pub fn Lines(lines: impl Derived<Vec<Line>>) -> impl IntoView {
    // A line with buttons keeps its row, and so the focus, while its figures change.
    let rows = move || {
        let mut rows = lines();
        for line in rows.iter_mut().filter(|line| line.more.is_some()) {
            (line.amount, line.quantity) = Default::default();
        }
        rows
    };
    let row = move |line: Line| {
        let row = line.clone();
        let current = move || {
            let current = lines().into_iter().find(|line| line.more.is_some() && line.more == row.more);
            current.unwrap_or_else(|| row.clone())
        };
        view! { <LineRow line current /> }
    };
    view! {
        <ul class="lines">
            <Each of=rows children=row />
        </ul>
    }
}

#[component]
fn LineRow(line: Line, current: impl Fn() -> Line + Clone + 'static) -> impl IntoView {
    let Line { name, detail, image, less, more, amount: _, quantity: _ } = line;
    let (class, times) = if less.is_some() || more.is_some() { ("stepper", "") } else { ("muted", "× ") };
    let amount = {
        let current = current.clone();
        move || current().amount
    };
    let quantity = move || match current().quantity {
        0 => String::new(),
        quantity => format!("{times}{quantity}"),
    };
    view! {
        <li class="line">
            {(!image.is_empty()).then(|| view! { <Picture address=image /> })}
            <div class="titles">
                <Paragraph class="name" text=name />
                <Paragraph class="muted" text=detail />
            </div>
            <div class="amount">
                <With value=amount let:text>
                    <Paragraph text />
                </With>
                <div class=class>
                    <StepButton button=less outline=icon::MINUS />
                    <With value=quantity let:text>
                        <span>{text}</span>
                    </With>
                    <StepButton button=more outline=icon::PLUS />
                </div>
            </div>
        </li>
    }
}

#[component]
fn StepButton(button: Option<Button>, outline: &'static str) -> impl IntoView {
    button.map(|button| {
        let label = button.label.clone();
        view! {
            <button type="button" aria-label=label on:click=on_press(button, Press::Step)>
                <Icon outline />
            </button>
        }
    })
}
