use crate::components::icon::{self, Icon};
use crate::components::text::Paragraph;
use crate::view::*;

#[component]
pub fn Cautions(cautions: Vec<String>) -> impl IntoView {
    view! { <div class="cautions">{cautions.into_iter().map(|text| view! { <Caution text /> }).collect_view()}</div> }
}

#[component]
fn Caution(text: String) -> impl IntoView {
    view! {
        <div class="caution">
            <Icon outline=icon::ALERT />
            <Paragraph text />
        </div>
    }
}
