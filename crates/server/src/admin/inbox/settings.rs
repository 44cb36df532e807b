//! The contact details that shoppers see, who is mailed, the webhook, and the latest deliveries.

use anyhow::{Result, anyhow};
use maud::{Markup, html};

use super::tabs;
use crate::admin::form::FormValues;
use crate::admin::page::SitePage;
use crate::admin::parts::{empty, panel, snippet, time};
use crate::admin::problem::Reply;
use crate::base::random_bytes;
use crate::outbox::queue::{self, Delivery, DeliveryState};
use crate::outbox::{Kind, webhook};
use crate::site::Site;

const DELIVERIES_SHOWN: i64 = 20;

pub async fn show(page: SitePage) -> Reply {
    whole(&page, FormValues::default()).await
}

/// Each form sends only its own fields; the other starts from what is stored.
async fn whole(page: &SitePage, typed: FormValues) -> Reply {
    let (settings, url) = (&page.site.settings, page.url("/inbox/settings"));
    let typed = typed
        .with("email", &settings.contact_email)
        .with("phone", &settings.contact_phone)
        .with("hours", &settings.contact_hours)
        .with("contact_url", &settings.contact_url)
        .with("notify_emails", settings.notify_emails.join("\n"))
        .with("webhook_url", &settings.webhook_url);
    let contact = html! {
        form method="post" action=(url) {
            (page.csrf())
            div.columns {
                (typed.input("email", "Email").placeholder("help@shop.example"))
                (typed.input("phone", "Phone").placeholder("+1 555 010 0123"))
            }
            div.columns {
                (typed.input("hours", "Hours").placeholder("Monday to Friday, 9:00 to 17:00"))
                (typed.input("contact_url", "Contact page").placeholder("/contact")
                    .hint("Also offered when the chat cannot be reached."))
            }
            div.buttons { button.primary name="step" value="contact" { "Save contact details" } }
        }
    };
    let mail = html! {
        form method="post" action=(url) {
            (page.csrf())
            @if !page.app.notifier.sends_mail() {
                p.notice.warning {
                    "No mail goes out, to you or to shoppers. Start the server with " code { "WEBNAV_SMTP_URL" }
                    " and " code { "WEBNAV_MAIL_FROM" } "."
                }
            }
            (typed.input("notify_emails", "Addresses to notify").rows(2).hint("One on each line."))
            div.buttons {
                button.primary name="step" value="mail" { "Save addresses" }
                button name="step" value="test_mail" { "Save and send test mail" }
            }
        }
    };
    let hook = html! {
        form method="post" action=(url) {
            (page.csrf())
            (typed.input("webhook_url", "Webhook address").placeholder("https://shop.example/hooks/webnav")
                .hint("Leave it empty to send nothing. A failed delivery is tried again for three days."))
            div.buttons {
                button.primary name="step" value="webhook" { "Save webhook" }
                button name="step" value="test" { "Save and send test" }
            }
        }
        details {
            summary { "Signing secret" }
            form method="post" action=(url) data-confirm="Your receiver will refuse deliveries until it has the new secret." {
                (page.csrf())
                (snippet("the signing secret", &webhook::secret(&page.site.secrets.webhook)))
                div.buttons { button.danger name="step" value="new_secret" { "Replace secret" } }
            }
        }
    };
    let deliveries = queue::latest(&page.app.db, &page.site.id, DELIVERIES_SHOWN).await?;
    let body = html! {
        (tabs(page, "Settings"))
        (panel("Contact details", "Shown to a shopper who asks for a person. Each is optional.", contact))
        (panel("Mail", "Tells you of new requests and leads, unread answers, and writes with an unknown outcome.", mail))
        (panel("Webhook", "Tells your own system of each new request, signed by the Standard Webhooks scheme.", hook))
        @if !deliveries.is_empty() { section.panel aria-label="Latest deliveries" { (table(page, &deliveries)) } }
        @else if !settings.webhook_url.is_empty() {
            div.panel { (empty("No deliveries yet", "The next request will be listed here.")) }
        }
    };
    Ok(page.render("Inbox", "How shoppers reach you, and how you hear of it.", body))
}

fn table(page: &SitePage, deliveries: &[Delivery]) -> Markup {
    html! {
        table.table {
            thead { tr { th { "Thread" } th { "What" } th { "Delivery" } th.number { "Attempts" } th { "Last failure" } th { "Next attempt" } } }
            tbody { @for delivery in deliveries { tr {
                td { a href=(page.url(&format!("/inbox/{}", delivery.conversation_id))) { (time(delivery.created_at)) } }
                td { @match delivery.kind {
                    Kind::Webhook => "Webhook",
                    Kind::Reply => "Mail to the shopper",
                    Kind::Request | Kind::Answer | Kind::UnknownWrite => "Mail to you",
                } }
                td { @match delivery.state {
                    DeliveryState::Delivered => span.badge.good { "Delivered" },
                    DeliveryState::Pending if delivery.cause.is_empty() => span.badge { "Queued" },
                    DeliveryState::Pending => span.badge.warning { "Retrying" },
                    DeliveryState::Failed => span.badge.bad { "Given up" },
                } }
                td.number data-label="Attempts" { (delivery.attempts) }
                td.wide { (delivery.cause) }
                td data-label="Next attempt" { @if delivery.due_at > 0 { (time(delivery.due_at)) } }
            } } }
        }
    }
}

pub async fn save(page: SitePage, typed: FormValues) -> Reply {
    match take_step(&page, &typed).await {
        Ok(message) => Ok(page.done(&page.url("/inbox/settings"), message)),
        Err(cause) => whole(&page.refused(&cause), typed).await,
    }
}

async fn take_step(page: &SitePage, typed: &FormValues) -> Result<&'static str> {
    let (app, step) = (&page.app, typed.get("step"));
    let change = |record: &mut Site| {
        let (settings, field) = (&mut record.settings, |name| typed.get(name).to_owned());
        match step {
            "contact" => {
                [
                    settings.contact_email,
                    settings.contact_phone,
                    settings.contact_hours,
                    settings.contact_url,
                ] = ["email", "phone", "hours", "contact_url"].map(field);
            }
            "webhook" | "test" => {
                app.notifier.check_webhook(typed.get("webhook_url"))?;
                settings.webhook_url = field("webhook_url");
            }
            "mail" | "test_mail" => {
                let addresses = typed.get("notify_emails").split(['\n', ',', ';', '，', '、']);
                settings.notify_emails = addresses.map(str::to_owned).collect();
            }
            "new_secret" => record.secrets.webhook = random_bytes(),
            other => return Err(anyhow!("there is no step named {other:?}")),
        }
        Ok(())
    };
    let site = app.sites.change(&page.site.id, change).await?;
    let tested = match step {
        "test" => app.notifier.test_webhook(&site).await,
        "test_mail" => app.notifier.test_mail(&site).await,
        "new_secret" => return Ok("The secret has been replaced."),
        _ => return Ok("Saved."),
    };
    tested.map_err(|cause| anyhow!("saved, but the test was not delivered. {cause}"))?;
    Ok("Saved, and the test was delivered.")
}
