//! The parts of a running server, for the entrances' handlers. A feature is handed only those that it needs.

use std::sync::Arc;

use anyhow::Result;
use webnav_outbound::Outbound;

use crate::assistant::Assistant;
use crate::base::{Config, Keys, RateLimits, Stopping};
use crate::conversation::Conversations;
use crate::db::{self, Db, Scrubber};
use crate::help::Crawler;
use crate::inbox::Notifier;
use crate::outbox::mail::Mailer;
use crate::shop::Shops;
use crate::site::Sites;

#[derive(Clone)]
pub struct App(Arc<Parts>);

pub struct Parts {
    pub config: Config,
    pub keys: Keys,
    pub limits: RateLimits,
    pub stopping: Stopping,
    pub outbound: Outbound,
    pub db: Db,
    pub scrubber: Scrubber,
    pub sites: Sites,
    pub crawler: Crawler,
    pub shops: Shops,
    pub conversations: Conversations,
    pub notifier: Notifier,
    pub assistant: Arc<Assistant>,
}

impl std::ops::Deref for App {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl App {
    pub async fn open(config: Config) -> Result<Self> {
        let (db, keys) = db::open(&config).await?;
        let outbound = Outbound::new(config.guard.clone());
        let sites = Sites::new(db.clone(), keys.clone());
        let (stopping, scrubber) = (Stopping::default(), Scrubber::new(db::location(&config)?));
        Ok(Self(Arc::new(Parts {
            assistant: Assistant::new(&config, db.clone())?.into(),
            notifier: Notifier {
                mailer: Mailer::new(&config)?,
                keys: keys.clone(),
                db: db.clone(),
                sites: sites.clone(),
                outbound: outbound.clone(),
                public_url: config.public_url(),
            },
            conversations: Conversations::new(db.clone(), stopping.clone(), scrubber.clone()),
            shops: Shops::new(
                sites.clone(),
                db.clone(),
                keys.clone(),
                outbound.clone(),
                config.shop_timeouts,
            ),
            crawler: Crawler { db: db.clone(), sites: sites.clone(), outbound: outbound.clone() },
            limits: RateLimits::new(&config),
            sites,
            scrubber,
            db,
            outbound,
            stopping,
            keys,
            config,
        })))
    }
}
