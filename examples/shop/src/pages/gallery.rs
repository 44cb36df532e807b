//! The card gallery: a merchant pastes a tool result and sees its card.

use maud::{Markup, html};
use serde_json::{Map, Value};

use super::Visit;

pub async fn page(visit: Visit) -> Markup {
    let examples: Map<String, Value> =
        serde_json::from_str(include_str!("../../gallery.json")).expect("gallery.json names its examples");
    let main = html! {
        p.eyebrow { "For merchants" }
        h1 { "Card gallery" }
        p.lede { "Paste what one of your tools returns, and see the card that a shopper would get." }
        .columns.gallery {
            form #gallery {
                label.field {
                    "Example"
                    select #example {
                        @for (name, result) in &examples { option value=(format!("{result:#}")) { (name) } }
                    }
                }
                label.field for="result" { "Tool result" }
                textarea #result rows="13" spellcheck="false" autocapitalize="off" {}
                button.button { "Show the card" }
                div #notes role="status" {}
            }
            div #preview {}
        }
        script type="module" src="/gallery.js" {}
    };
    visit.page_with_widget_in(Some("#preview"), "Card gallery", main)
}
