use webnav_protocol::Tone;

use crate::components::icon::{self, Icon};
use crate::components::text::{Paragraph, Phrase};
use crate::view::*;

#[component]
pub fn Heading(tone: Tone, title: String, subtitle: String, badge: String) -> impl IntoView {
    let has_words = !(title.is_empty() && subtitle.is_empty() && badge.is_empty());
    has_words.then(|| {
        view! {
            <div class="card-heading">
                {emblem(tone).map(|outline| view! { <div class="emblem"><Icon outline /></div> })}
                <div class="titles">
                    {(!title.is_empty()).then(|| view! { <h3><Phrase text=title /></h3> })}
                    <Paragraph class="muted" text=subtitle />
                </div>
                <Phrase class="badge" text=badge />
            </div>
        }
    })
}

fn emblem(tone: Tone) -> Option<&'static str> {
    match tone {
        Tone::Plain | Tone::Muted => None,
        Tone::Login => Some(icon::LOCK),
        Tone::Confirm => Some(icon::SHIELD),
        Tone::Success => Some(icon::CHECK),
        Tone::Warning | Tone::Error => Some(icon::ALERT),
    }
}
