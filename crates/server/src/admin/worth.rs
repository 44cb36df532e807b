//! The overview's figures of what the assistant is worth to the shop.

use anyhow::Result;
use maud::{Markup, html};
use webnav_cards::money;
use webnav_cards::strings::Lang;

use super::page::SitePage;
use super::parts::{counted, grouped};
use crate::base::clock::{DAY, HOUR, MINUTE, Millis, SECOND};
use crate::conversation::tallies::{self, Totals};
use crate::inbox::messages;

const NOTHING_YET: &str = "–";

/// `first_day` is in days since 1970.
pub async fn figures(page: &SitePage, first_day: i64) -> Result<Markup> {
    let totals = tallies::since(&page.app.db, &page.site.id, first_day).await?;
    let wait = messages::median_first_wait(&page.app.db, &page.site.id, first_day * DAY).await?;
    let Totals { questions, unanswered, .. } = totals;
    let answered = ((questions - unanswered) * 100).checked_div(questions).map(|share| format!("{share}%"));
    let figures = [
        ("Orders", Some(grouped(totals.orders)), value(&totals)),
        ("Added to the cart", Some(grouped(totals.cart_additions)), "Times, from the chat".to_owned()),
        ("Questions answered", answered, format!("Of {}", counted(questions, "message"))),
        ("First staff reply", wait.map(duration), "The median wait".to_owned()),
    ];
    Ok(html! {
        dl.worth {
            @for (title, figure, detail) in figures {
                div.panel { dt { (title) } dd.amount { (figure.as_deref().unwrap_or(NOTHING_YET)) } dd.hint { (detail) } }
            }
        }
    })
}

/// Currencies are never added together.
fn value(totals: &Totals) -> String {
    let sums: Vec<_> =
        totals.values.iter().map(|(currency, sum)| money::format(*sum, currency, Lang::En)).collect();
    match (sums.join(" + "), totals.unpriced_orders) {
        (sums, _) if sums.is_empty() => "Placed in the chat".to_owned(),
        (sums, 0) => format!("Worth {sums}"),
        (sums, unpriced) => format!("Worth {sums}, and {} without a price", grouped(unpriced)),
    }
}

fn duration(wait: Millis) -> String {
    match wait {
        ..MINUTE => format!("{} s", wait / SECOND),
        MINUTE..HOUR => format!("{} min", wait / MINUTE),
        HOUR..DAY => format!("{} h {} min", wait / HOUR, wait % HOUR / MINUTE),
        _ => format!("{} d {} h", wait / DAY, wait % DAY / HOUR),
    }
}
