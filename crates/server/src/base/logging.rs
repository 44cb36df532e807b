//! The log, on standard error.

use anyhow::{Result, anyhow};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

#[derive(Clone, Copy)]
pub struct Logging {
    level: LevelFilter,
    is_json: bool,
}

impl Default for Logging {
    fn default() -> Self {
        Self { level: LevelFilter::INFO, is_json: false }
    }
}

impl Logging {
    /// Reads a level, `json`, or both.
    pub fn parse(text: &str) -> Result<Self> {
        let mut logging = Self::default();
        for word in text.split([',', ' ']).filter(|word| !word.is_empty()) {
            if word.eq_ignore_ascii_case("json") {
                logging.is_json = true;
            } else {
                let expected = "expected error, warn, info or debug, with or without json: `warn,json`";
                logging.level = word.parse().map_err(|_| anyhow!(expected))?;
            }
        }
        Ok(logging)
    }

    pub fn start(self) {
        // Libraries stay silent at every level: sqlx would pass on queries and PostgreSQL's notices, which
        // can quote what a shopper wrote.
        let ours = tracing_subscriber::registry().with(Targets::new().with_target("webnav", self.level));
        // Reporting that the log cannot be written would panic when its disk is full.
        let lines = tracing_subscriber::fmt::layer().log_internal_errors(false);
        let lines = lines.with_writer(std::io::stderr).with_target(false);
        if self.is_json {
            ours.with(lines.json().flatten_event(true)).init();
        } else {
            ours.with(lines).init();
        }
    }
}
