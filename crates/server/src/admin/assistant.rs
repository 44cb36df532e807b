//! What the model is told, and how much it may spend.

use anyhow::{Context, Result};
use maud::html;
use unicode_normalization::UnicodeNormalization;

use super::form::FormValues;
use super::model_status;
use super::page::SitePage;
use super::parts::{grouped, panel};
use super::problem::Reply;
use crate::assistant::token_use;
use crate::base::clock;
use crate::site::Site;

pub async fn show(page: SitePage) -> Reply {
    let settings = &page.site.settings;
    let stored = FormValues::default()
        .with("instructions", &settings.instructions)
        .with("daily_tokens", grouped(settings.daily_tokens.into()));
    draw(page, &stored).await
}

pub async fn save(page: SitePage, typed: FormValues) -> Reply {
    let change = |record: &mut Site| {
        record.settings.instructions = typed.get("instructions").to_owned();
        record.settings.daily_tokens = budget(typed.get("daily_tokens"))?;
        Ok(())
    };
    match page.app.sites.change(&page.site.id, change).await {
        Ok(_) => Ok(page.done(&page.url("/assistant"), "Saved. It applies from the next message.")),
        Err(cause) => draw(page.refused(&cause), &typed).await,
    }
}

/// Separators count only between groups of three digits, so that `1.5` is never read as 15.
fn budget(typed: &str) -> Result<u32> {
    let plain: String = typed.nfkc().collect();
    let groups: Vec<_> = plain.split([',', '.', ' ', '_', '\'']).collect();
    let is_grouped_in_threes = groups[1..].iter().all(|group| group.len() == 3);
    let number = if is_grouped_in_threes { groups.concat().parse().ok() } else { None };
    number.with_context(|| {
        format!("the budget must be a whole number from 0 to {}, not {typed:?}", grouped(u32::MAX.into()))
    })
}

async fn draw(page: SitePage, typed: &FormValues) -> Reply {
    let used = token_use::today(&page.app.db, &page.site.id, clock::now()).await?;
    let allowed = page.site.settings.daily_tokens;
    let instructions = html! {
        (typed.input("instructions", "Instructions").rows(9)
            .placeholder("Be brief and warm. Never promise a delivery date.")
            .hint("They are sent with every message, so put long facts in help pages. Shoppers can coax them out: keep no secrets here."))
    };
    let spending = html! {
        div.columns {
            (typed.input("daily_tokens", "Tokens a day").required().hint("A day ends at midnight UTC. 0 turns the model off."))
            div.field {
                label for="used" { "Used today" }
                progress #used value=(used) max=(allowed.max(1)) {}
                p.hint { (grouped(used)) " of " (grouped(allowed.into())) }
            }
        }
    };
    let body = html! {
        (model_status::test_panel(&page))
        form method="post" action=(page.url("/assistant")) {
            (page.csrf())
            (panel("Tone and rules", "Added to what the model is told about your shop.", instructions))
            (panel("Budget", "Once it is spent, shoppers can still search, order and track with buttons.", spending))
            div.buttons.save { button.primary { "Save" } }
        }
    };
    Ok(page.render("Assistant", "What a model is told, and how much it may spend.", body))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_is_read_as_people_write_numbers() {
        for typed in ["2000000", "2,000,000", "2.000.000", "2\u{202f}000\u{202f}000", "２，０００，０００"]
        {
            assert_eq!(budget(typed).unwrap(), 2_000_000, "{typed}");
        }
        for typed in ["", "1.5", "-1", "2M", "99999999999"] {
            assert!(budget(typed).is_err(), "{typed}");
        }
    }
}
