//! Settings from the environment.

use std::fmt::Display;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use ipnet::IpNet;
use secrecy::SecretString;
use url::Url;
use webnav_encoder::{Hub, Source};
use webnav_model::Settings as ModelSettings;
use webnav_outbound::GuardPolicy;

use super::logging::Logging;

pub struct Config {
    /// `WEBNAV_LISTEN`; `127.0.0.1:8080` when unset.
    pub listen: SocketAddr,
    /// `WEBNAV_PUBLIC_URL`, without a final slash; the listening address when unset.
    pub public_url: Option<String>,
    /// `WEBNAV_DATA_DIR`; the platform's data folder when unset.
    pub data_dir: PathBuf,
    /// `WEBNAV_DATABASE_URL`; SQLite in the data folder when unset.
    pub database_url: Option<SecretString>,
    /// `WEBNAV_MASTER_KEY`; generated into the data folder when unset.
    pub master_key: Option<SecretString>,
    /// `WEBNAV_MODEL` and the variables that start with it; guided mode when unset.
    pub model: Option<ModelSettings>,
    pub shop_timeouts: ShopTimeouts,
    /// `WEBNAV_ENCODER`; a multilingual model from the Hugging Face hub when unset.
    pub encoder: Source,
    /// The `HF_*` variables; the public hub and the usual cache when unset.
    pub hub: Hub,
    /// `WEBNAV_SMTP_URL`; no mail is sent when unset.
    pub smtp_url: Option<SecretString>,
    /// `WEBNAV_MAIL_FROM`: the address that mail comes from. It is set together with `smtp_url`.
    pub mail_from: Option<String>,
    /// `WEBNAV_TRUSTED_PROXIES`; nobody's `X-Forwarded-For` is believed when unset.
    pub trusted_proxies: Vec<IpNet>,
    /// `WEBNAV_PRIVATE_ORIGINS` and `ACTIONS_ALLOW_INSECURE`; public HTTPS only when unset.
    pub guard: GuardPolicy,
    /// `WEBNAV_RATE_LIMITS`; on when unset.
    pub rate_limits: bool,
    /// `WEBNAV_CLIENT_TIMEOUT`: how long a client may idle, or take to send or to read; when unset 75 seconds,
    /// which outlasts the minute for which most proxies keep a connection.
    pub client_timeout: Duration,
    /// `WEBNAV_LOG`; text from the level `info` when unset.
    pub logging: Logging,
    /// `WEBNAV_METRICS_TOKEN`; `/metrics` is off when unset.
    pub metrics_token: Option<SecretString>,
}

#[derive(Clone, Copy)]
pub struct ShopTimeouts {
    /// `WEBNAV_MCP_TIMEOUT`: the time for one read; 15 seconds when unset.
    pub read: Duration,
    /// `WEBNAV_MCP_REFRESH`: the age at which tools and products are listed again; 5 minutes when unset.
    pub refresh: Duration,
}

impl ShopTimeouts {
    /// Giving up on a write leaves its outcome unknown, so it gets longer than a read.
    pub fn write(self) -> Duration {
        self.read * 4
    }
}

impl Config {
    pub fn from_env() -> Result<Self> {
        Self::read(|name| std::env::var(name).ok())
    }

    pub fn read(lookup: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let env = Variables(&lookup);
        Ok(Self {
            listen: env.parsed("WEBNAV_LISTEN", listen_address)?.unwrap_or(([127, 0, 0, 1], 8080).into()),
            public_url: env
                .parsed("WEBNAV_PUBLIC_URL", web_address)?
                .map(|url| url.as_str().trim_end_matches('/').to_owned()),
            data_dir: match env.text("WEBNAV_DATA_DIR") {
                Some(folder) => folder.into(),
                None => dirs::data_dir().context("no home folder: set WEBNAV_DATA_DIR")?.join("webnav"),
            },
            database_url: env.text("WEBNAV_DATABASE_URL").map(Into::into),
            master_key: env.text("WEBNAV_MASTER_KEY").map(Into::into),
            model: model_settings(&env)?,
            shop_timeouts: ShopTimeouts {
                read: env.parsed("WEBNAV_MCP_TIMEOUT", seconds)?.unwrap_or(Duration::from_secs(15)),
                refresh: env.parsed("WEBNAV_MCP_REFRESH", seconds)?.unwrap_or(Duration::from_secs(5 * 60)),
            },
            encoder: env.parsed("WEBNAV_ENCODER", str::parse)?.unwrap_or_default(),
            hub: Hub::new(|name| env.text(name)),
            smtp_url: env.text("WEBNAV_SMTP_URL").map(Into::into),
            mail_from: env.text("WEBNAV_MAIL_FROM"),
            trusted_proxies: env.list("WEBNAV_TRUSTED_PROXIES", network)?,
            guard: GuardPolicy {
                private_origins: env
                    .list("WEBNAV_PRIVATE_ORIGINS", |text| Ok(web_address(text)?.origin()))?,
                allow_insecure: env.parsed("ACTIONS_ALLOW_INSECURE", switch)?.unwrap_or(false),
            },
            rate_limits: env.parsed("WEBNAV_RATE_LIMITS", switch)?.unwrap_or(true),
            client_timeout: env.parsed("WEBNAV_CLIENT_TIMEOUT", seconds)?.unwrap_or(Duration::from_secs(75)),
            logging: env.parsed("WEBNAV_LOG", Logging::parse)?.unwrap_or_default(),
            metrics_token: env.text("WEBNAV_METRICS_TOKEN").map(Into::into),
        })
    }

    pub fn public_url(&self) -> String {
        self.public_url.clone().unwrap_or_else(|| format!("http://localhost:{}", self.listen.port()))
    }
}

fn model_settings(env: &Variables) -> Result<Option<ModelSettings>> {
    let thinking = env.parsed("WEBNAV_MODEL_THINKING", |text| Ok(text.parse()?))?;
    let patience = env.parsed("WEBNAV_MODEL_TIMEOUT", seconds)?;
    Ok(env.text("WEBNAV_MODEL").map(|spec| {
        let defaults = ModelSettings::new(&spec);
        ModelSettings {
            url: env.text("WEBNAV_MODEL_URL"),
            key: env.text("WEBNAV_MODEL_KEY").map(Into::into),
            thinking: thinking.unwrap_or(defaults.thinking),
            patience: patience.unwrap_or(defaults.patience),
            spec,
        }
    }))
}

struct Variables<'a>(&'a dyn Fn(&str) -> Option<String>);

impl Variables<'_> {
    fn text(&self, name: &str) -> Option<String> {
        self.0(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    fn parsed<T>(&self, name: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        self.text(name).map(|value| parse(&value).with_context(|| format!("{name} is {value:?}"))).transpose()
    }

    fn list<T>(&self, name: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
        let items = |text: &str| text.split([',', ' ']).filter(|item| !item.is_empty()).map(&parse).collect();
        Ok(self.parsed(name, items)?.unwrap_or_default())
    }
}

fn expect<T: FromStr<Err: Display>>(text: &str, what: &str) -> Result<T> {
    text.parse().map_err(|_| anyhow!("expected {what}"))
}

fn listen_address(text: &str) -> Result<SocketAddr> {
    expect(&text.replace("localhost", "127.0.0.1"), "an address and a port, such as 127.0.0.1:8080")
}

fn web_address(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.context("expected an address that starts with https:// or http://")
}

fn seconds(text: &str) -> Result<Duration> {
    match expect::<f64>(text, "a number of seconds")? {
        seconds if seconds > 0.0 && seconds <= 3600.0 => Ok(Duration::from_secs_f64(seconds)),
        _ => bail!("expected more than 0 and at most 3600 seconds"),
    }
}

fn network(text: &str) -> Result<IpNet> {
    text.parse()
        .or_else(|_| expect::<IpAddr>(text, "IP addresses or ranges such as 10.0.0.0/8").map(Into::into))
}

fn switch(text: &str) -> Result<bool> {
    match text.to_lowercase().as_str() {
        "1" | "true" | "on" | "yes" => Ok(true),
        "0" | "false" | "off" | "no" => Ok(false),
        _ => bail!("expected on or off"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &str, value: &str) -> Result<Config> {
        Config::read(|asked| (asked == name).then(|| value.to_owned()))
    }

    #[test]
    fn a_switch_set_to_false_leaves_the_guard_on() {
        for off in ["0", "false", " OFF ", ""] {
            assert!(!with("ACTIONS_ALLOW_INSECURE", off).unwrap().guard.allow_insecure, "{off:?}");
        }
        assert!(with("ACTIONS_ALLOW_INSECURE", "True").unwrap().guard.allow_insecure);
    }

    #[test]
    fn a_bad_value_is_named_with_its_variable() {
        for (name, value) in [
            ("WEBNAV_LISTEN", "8080"),
            ("WEBNAV_LOG", "loud"),
            ("WEBNAV_MODEL_THINKING", "a lot"),
            ("WEBNAV_ENCODER", "/no/such/folder"),
            ("WEBNAV_MCP_TIMEOUT", "-1"),
            ("WEBNAV_MCP_TIMEOUT", "NaN"),
            ("WEBNAV_TRUSTED_PROXIES", "10.0.0.1, nginx"),
            ("WEBNAV_PRIVATE_ORIGINS", "localhost:4000"),
        ] {
            let error = format!("{:#}", with(name, value).err().unwrap());
            assert!(error.contains(name) && error.contains("expected"), "{error}");
        }
    }
}
