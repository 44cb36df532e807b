use webnav_protocol::Step;

use crate::components::text::Paragraph;
use crate::view::*;

#[component]
pub fn Timeline(steps: Vec<Step>) -> impl IntoView {
    view! { <ol class="timeline">{steps.into_iter().map(|step| view! { <StepRow step /> }).collect_view()}</ol> }
}

#[component]
fn StepRow(step: Step) -> impl IntoView {
    let Step { title, detail, time } = step;
    view! {
        <li>
            <Paragraph class="step" text=title />
            <Paragraph class="muted" text=detail />
            <Paragraph class="muted time" text=time />
        </li>
    }
}
