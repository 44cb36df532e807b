//! Labelled values.

use webnav_protocol::Field;

use crate::components::text::Phrase;
use crate::view::*;

#[component]
pub fn Fields(fields: Vec<Field>) -> impl IntoView {
    view! { <dl class="fields">{fields.into_iter().map(|field| view! { <FieldRow field /> }).collect_view()}</dl> }
}

#[component]
pub fn Total(total: Option<Field>) -> impl IntoView {
    total.map(|field| view! { <dl class="total"><FieldRow field /></dl> })
}

#[component]
fn FieldRow(field: Field) -> impl IntoView {
    let class = if field.value.contains('\n') { "field tall" } else { "field" };
    view! {
        <div class=class>
            <dt class="muted"><Phrase text=field.label /></dt>
            <dd><Phrase text=field.value /></dd>
        </div>
    }
}
