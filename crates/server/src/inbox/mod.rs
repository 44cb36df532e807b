//! Reaching a person: the requests that shoppers leave, the merchant's takeover, and the webhook.

mod asking;
pub mod details;
mod request;
pub mod takeover;
pub mod webhook;
mod words;

use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use self::asking::{button, leave, offer, press, submit};
pub use self::details::Details;
pub use self::request::{Filed, file_from_agent, file_lead};
pub use self::words::asks_for_person;
use crate::app::App;
use crate::site::origin;
use crate::site::settings::Settings;
use crate::store::inbox::Person;

const EVERY: Duration = Duration::from_secs(1);
const MAX_HOURS_CHARS: usize = 300;

/// What a conversation remembers about reaching a person.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reaching {
    pub person: Person,
    /// The entries of the contact card and the form, until the form is sent.
    offered: Vec<u32>,
}

/// Ends the waits and takeovers whose time is up, and delivers the webhooks that are due.
pub async fn watch(app: App) {
    let mut sending = tokio::task::JoinSet::new();
    loop {
        if let Err(error) = takeover::end_lapsed(&app).await {
            tracing::error!("cannot check the live conversations: {error:#}");
        }
        if let Err(error) = webhook::send_due(&app, &mut sending).await {
            tracing::error!("cannot check the webhook's queue: {error:#}");
        }
        tokio::select! {
            () = tokio::time::sleep(EVERY) => {}
            Some(_) = sending.join_next() => {}
        }
    }
}

/// Spells the contact details and the webhook's address in their one right way, or says what is wrong.
pub fn tidy_settings(settings: &mut Settings) -> Result<()> {
    settings.contact_email = details::email(&settings.contact_email)
        .context("the contact email must be an address such as help@shop.example")?;
    settings.contact_phone = details::phone(&settings.contact_phone)
        .context("the contact phone must be a number such as +1 555 010 0123")?;
    settings.contact_hours = details::line(&settings.contact_hours, MAX_HOURS_CHARS)
        .with_context(|| format!("the opening hours may have {MAX_HOURS_CHARS} characters"))?;
    settings.webhook_url = match settings.webhook_url.trim() {
        "" => String::new(),
        typed => origin::address(typed).context("the webhook's address cannot be used")?.into(),
    };
    Ok(())
}

/// The best way to reach the shop when the chat cannot; empty for none.
pub fn contact_link(settings: &Settings) -> String {
    match settings {
        Settings { contact_url: url, .. } if !url.is_empty() => url.clone(),
        Settings { contact_email: email, .. } if !email.is_empty() => details::mailto(email),
        Settings { contact_phone: phone, .. } if !phone.is_empty() => details::tel(phone),
        _ => String::new(),
    }
}
