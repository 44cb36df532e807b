//! Whether the model is answering, and a button that tests it.

use maud::{Markup, html};

use super::form::FormValues;
use super::page::SitePage;
use super::parts::{panel, sentence, time};
use super::problem::Reply;

pub async fn test(page: SitePage, _: FormValues) -> Reply {
    match page.app.assistant.model() {
        Some(model) if model.check().await => {
            Ok(page
                .done(&page.url("/assistant"), "The model works: it called a tool and accepted the result."))
        }
        _ => super::assistant::show(page).await,
    }
}

/// Says why the model's latest request failed, if it did.
pub fn failure_notice(page: &SitePage) -> Markup {
    let failure = page.app.assistant.model().and_then(|model| model.latest_failure());
    html! {
        @if let Some((error, at)) = failure {
            div.notice.bad role="alert" {
                p { strong { "The model is failing, so shoppers get buttons and search." } }
                p { (sentence(&error.to_string())) " (" (time(at)) ")" }
                @if let Some(fix) = error.fix() { p { (fix) } }
            }
        }
    }
}

pub fn test_panel(page: &SitePage) -> Markup {
    let Some(settings) = &page.app.config.model else {
        return html! {
            p.notice.info {
                "No model is set, so shoppers get buttons, forms and search. These settings apply once the server starts with "
                code { "WEBNAV_MODEL" } "."
            }
        };
    };
    let body = html! {
        (failure_notice(page))
        form method="post" action=(page.url("/assistant/test")) {
            (page.csrf())
            div.buttons { button { "Test the model" } }
        }
    };
    let lead = format!("The model is {}. A test has it call one tool, in two short requests.", settings.spec);
    panel("Model", &lead, body)
}
