//! What a merchant chooses for a site.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use webnav_cards::strings::{Replacements, has_stray_brace, placeholders};

use super::agent_settings::Agents;
use super::{contact, origin};

pub const DEFAULT_LOGIN_URL: &str = "/login";
pub const DEFAULT_TOKEN_HEADER: &str = "X-Webnav-User-Token";
const MAX_HOURS_CHARS: usize = 300;
const MAX_NOTIFY_EMAILS: usize = 20;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The shop's host name when empty.
    pub name: String,
    pub logo: String,
    /// A localised default when empty.
    pub greeting: String,
    /// Questions offered before the first message.
    pub starters: Vec<String>,
    /// `#rrggbb`.
    pub accent: String,
    pub theme: Theme,
    /// Where a login card leads when the shop sends no `display` for it.
    pub login_url: String,
    /// Where a shopper can reach the shop when the assistant cannot help.
    pub contact_url: String,
    pub contact_email: String,
    pub contact_phone: String,
    /// When a person answers, in the merchant's words.
    pub contact_hours: String,
    /// Where new requests for a person are announced; nowhere when empty.
    pub webhook_url: String,
    /// Who is mailed when something needs a person.
    pub notify_emails: Vec<String>,
    /// For prices that name no currency; they show as bare numbers when this is empty too.
    pub currency: String,
    pub strings: Replacements,
    /// Added to the model's prompt.
    pub instructions: String,
    /// Model tokens for each day in UTC, after which guided mode answers.
    pub daily_tokens: u32,
    /// A conversation is deleted once it has been idle for this many days.
    pub retention_days: u32,
    pub actions: McpSettings,
    pub agents: Agents,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: String::new(),
            logo: String::new(),
            greeting: String::new(),
            starters: Vec::new(),
            accent: "#3451d1".to_owned(),
            theme: Theme::Auto,
            login_url: DEFAULT_LOGIN_URL.to_owned(),
            contact_url: String::new(),
            contact_email: String::new(),
            contact_phone: String::new(),
            contact_hours: String::new(),
            webhook_url: String::new(),
            notify_emails: Vec::new(),
            currency: String::new(),
            strings: Replacements::new(),
            instructions: String::new(),
            daily_tokens: 2_000_000,
            retention_days: 90,
            actions: McpSettings::default(),
            agents: Agents::default(),
        }
    }
}

impl Settings {
    /// Spells the contact details and the webhook's address in their one right way, or says what is wrong.
    pub(super) fn validate_contact(&mut self) -> Result<()> {
        self.contact_email = contact::email(&self.contact_email)
            .context("the contact email must be an address such as help@shop.example")?;
        for typed in std::mem::take(&mut self.notify_emails) {
            let email =
                contact::email(&typed).with_context(|| format!("{typed:?} is not an email address"))?;
            if !email.is_empty() && !self.notify_emails.contains(&email) {
                self.notify_emails.push(email);
            }
            ensure!(
                self.notify_emails.len() <= MAX_NOTIFY_EMAILS,
                "at most {MAX_NOTIFY_EMAILS} addresses can be mailed"
            );
        }
        self.contact_phone = contact::phone(&self.contact_phone)
            .context("the contact phone must be a number such as +1 555 010 0123")?;
        self.contact_hours = contact::line(&self.contact_hours, MAX_HOURS_CHARS)
            .with_context(|| format!("the opening hours may have {MAX_HOURS_CHARS} characters"))?;
        self.webhook_url = match self.webhook_url.trim() {
            "" => String::new(),
            typed => origin::address(typed).context("the webhook's address cannot be used")?.into(),
        };
        Ok(())
    }

    /// Refuses own wording with a mistyped placeholder, unless `earlier` has it too. Such wording from an earlier
    /// release is never shown, and must not stand in the way of other changes.
    pub fn check_wording(&self, earlier: &Self) -> Result<()> {
        for (lang, texts) in &self.strings {
            for (key, text) in texts.iter().filter(|(key, text)| has_stray_brace(key, text)) {
                let known: Vec<_> = placeholders(key).map(|name| format!("{{{name}}}")).collect();
                ensure!(
                    earlier.strings.get(lang).and_then(|texts| texts.get(key)) == Some(text),
                    "the wording {text:?} has a placeholder that would not be filled in. That text can have {}",
                    if known.is_empty() { "none".to_owned() } else { known.join(", ") }
                );
            }
        }
        Ok(())
    }

    /// The best way to reach the shop when the chat cannot; empty for none.
    pub fn contact_link(&self) -> String {
        match self {
            Self { contact_url: url, .. } if !url.is_empty() => url.clone(),
            Self { contact_email: email, .. } if !email.is_empty() => contact::mailto(email),
            Self { contact_phone: phone, .. } if !phone.is_empty() => contact::tel(phone),
            _ => String::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    Auto,
    Light,
    Dark,
}

impl Theme {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Light => "light",
            Self::Dark => "dark",
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct McpSettings {
    pub enabled: bool,
    pub endpoint: String,
    pub token_header: String,
    /// Tools that need confirmation whatever they say of themselves.
    #[serde(alias = "mcpConfirmTools")]
    pub confirm_tools: BTreeSet<String>,
    /// Empty until the first discovery, which sets the defaults. A tool that appears later is missing here,
    /// and so is off.
    pub tools: BTreeMap<String, ToolSettings>,
    /// The switches were set in the knowledge that the endpoint is privileged.
    pub tools_reviewed: bool,
}

impl Default for McpSettings {
    fn default() -> Self {
        Self {
            enabled: false,
            endpoint: String::new(),
            token_header: DEFAULT_TOKEN_HEADER.to_owned(),
            confirm_tools: BTreeSet::new(),
            tools: BTreeMap::new(),
            tools_reviewed: false,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolSettings {
    pub enabled: bool,
    /// The merchant vouches that this tool, which does not say so itself, only reads.
    pub read: bool,
}
