//! A site: one merchant's origins, settings, tools, catalogue and help pages.

mod catalogue;
mod connection;
pub mod crawling;
mod drawing;
mod help;
pub mod help_pages;
pub mod origin;
mod record;
mod registry;
pub mod settings;
mod tool;

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::OnceCell;
use webnav_cards::strings::{Lang, Strings};
use webnav_mcp::Outbound;

pub use self::catalogue::Catalogue;
pub use self::connection::Connection;
pub use self::help::{Excerpt, Help};
pub use self::record::Record;
pub use self::registry::Sites;
pub use self::tool::{CREATE_ORDER, LIST_PRODUCTS, Tool, Toolbox};
use crate::agent::hosted::Hosted;
use crate::config::Config;
use crate::store::Store;

/// One version of a site, with everything that is worked out from it. A change makes a new one.
pub struct Site {
    record: Record,
    /// None while actions are off.
    pub connection: Option<Arc<Connection>>,
    pub tools: Toolbox,
    pub hosted: Hosted,
    help: OnceCell<Help>,
}

impl std::ops::Deref for Site {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.record
    }
}

impl Site {
    fn new(record: Record, earlier: Option<&Site>, outbound: &Outbound) -> Result<Self> {
        let actions = &record.settings.actions;
        let same_server = |earlier: &&Site| {
            earlier.settings.actions.endpoint == actions.endpoint
                && earlier.secrets.auth_headers == record.secrets.auth_headers
        };
        let connection = match earlier.filter(same_server).and_then(|earlier| earlier.connection.clone()) {
            _ if !actions.enabled => None,
            Some(kept) => Some(kept),
            None => Some(Arc::new(Connection::new(&record, outbound)?)),
        };
        let hosted = Hosted::new(&record);
        Ok(Self { tools: Toolbox::new(&record), hosted, connection, record, help: OnceCell::new() })
    }

    /// The site as it would be after a change that is not saved.
    pub fn as_if(&self, outbound: &Outbound, change: impl FnOnce(&mut Record) -> Result<()>) -> Result<Self> {
        let mut record = self.record.clone();
        change(&mut record)?;
        record.tidy()?;
        Self::new(record, Some(self), outbound)
    }

    pub fn name(&self) -> &str {
        match self.settings.name.as_str() {
            "" => origin::host(&self.origins[0]),
            name => name,
        }
    }

    pub fn script_tag(&self, config: &Config) -> String {
        format!(r#"<script src="{}/widget.js?site={}" defer></script>"#, config.public_url(), self.origins[0])
    }

    pub fn strings(&self, lang: Lang) -> Strings<'_> {
        Strings::new(lang, &self.settings.strings)
    }

    pub async fn help(&self, store: &Store) -> Result<&Help> {
        self.help
            .get_or_try_init(|| async {
                let pages = store.help_pages(&self.id).await?;
                Ok(tokio::task::spawn_blocking(move || Help::new(&pages)).await?)
            })
            .await
    }
}
