//! How long a site keeps what shoppers write.

use anyhow::Context;
use axum::response::Response;
use maud::html;

use super::form::FormValues;
use super::page::SitePage;
use super::parts::panel;
use crate::site::Site;

pub async fn show(page: SitePage) -> Response {
    render(&page, &FormValues::default().with("retention_days", page.site.settings.retention_days))
}

fn render(page: &SitePage, typed: &FormValues) -> Response {
    let form = html! {
        form method="post" action=(page.url("/privacy")) {
            (page.csrf())
            (typed.input("retention_days", "Days to keep a conversation").kind("number").required()
                .hint("From 1 to 3650, counted from its last activity. If you lower this, older conversations \
                       are deleted for good within ten minutes."))
            div.buttons { button.primary { "Save" } }
        }
    };
    let deleted = html! {
        p {
            "The transcript, its confirmations, its unanswered questions, and its requests and leads in the \
             inbox, answered or not. The call log keeps each call's time, tool, outcome and order id."
        }
        p { "A shopper can delete their own conversation from the widget at any time, to the same effect." }
    };
    let body = html! { (panel("Retention", "", form)) (panel("What is deleted", "", deleted)) };
    page.render("Privacy", "What shoppers write is kept for a limited time.", body)
}

pub async fn save(page: SitePage, typed: FormValues) -> Response {
    let change = |site: &mut Site| {
        let days = typed.get("retention_days").parse().ok();
        site.settings.retention_days = days.context("the days must be a whole number, such as 90")?;
        Ok(())
    };
    match page.app.sites.change(&page.site.id, change).await {
        Ok(_) => page.done(&page.url("/privacy"), "Retention saved."),
        Err(cause) => render(&page.refused(&cause), &typed),
    }
}
