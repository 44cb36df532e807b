//! Lines that show for a moment and go.

use crate::browser::clock::Timer;
use crate::state::Notice;
use crate::view::*;

const LINGER_MILLISECONDS: u32 = 3000;

#[component]
pub fn Notices(notices: RwSignal<Vec<Notice>>) -> impl IntoView {
    let line = move |Notice { id, text }| {
        let timer = Timer::default();
        timer.start(LINGER_MILLISECONDS, move || notices.write().retain(|other| other.id != id));
        keep(Box::new(timer));
        view! { <p dir="auto">{text}</p> }
    };
    view! { <Each of=move || notices.get() children=line /> }
}
