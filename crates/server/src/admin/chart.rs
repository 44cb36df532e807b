//! A count for each day, as bars.

use maud::{Markup, html};

use super::parts::grouped;
use crate::base::clock::DAY;

const HEIGHT: i64 = 100;
const STEP: usize = 10;

/// `values` holds one for each day from `first_day`.
pub fn chart(title: &str, tone: &str, link: &str, first_day: i64, values: &[i64]) -> Markup {
    let (total, most) = (values.iter().sum(), values.iter().copied().max().unwrap_or(0));
    let date = |offset: usize| {
        let start = jiff::Timestamp::from_millisecond((first_day + offset as i64) * DAY).unwrap_or_default();
        start.strftime("%b %-d").to_string()
    };
    let summary =
        format!("{title} by day: {} in all, and at most {} in a day", grouped(total), grouped(most));
    html! {
        section class={ "panel chart " (tone) } {
            div.row {
                div { h2 { a.plain href=(link) { (title) } } p.figure { (grouped(total)) } }
                @if most > 0 { p.hint { "Peak " (grouped(most)) " a day" } }
            }
            svg viewBox={ "0 0 " (values.len() * STEP) " " (HEIGHT) } preserveAspectRatio="none" role="img" aria-label=(summary) {
                @for (offset, &value) in values.iter().enumerate() {
                    @let height = if value == 0 { 0 } else { (value * HEIGHT / most).max(2) };
                    g {
                        title { (date(offset)) ": " (grouped(value)) }
                        rect.track x=(offset * STEP + 1) width=(STEP - 2) height=(HEIGHT) {}
                        rect x=(offset * STEP + 1) width=(STEP - 2) y=(HEIGHT - height) height=(height) {}
                    }
                }
            }
            div.row.hint { span { (date(0)) } span { "Today" } }
        }
    }
}
