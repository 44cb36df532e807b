//! A site's link to its shop, which outlives changes to the site's other settings.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::Mutex;
use webnav_outbound::Outbound;

use super::catalogue::CatalogueCopy;
use super::gate::ShopClient;
use crate::site::Site;

const RETRY_AFTER: Duration = Duration::from_secs(3);
/// A shop that has failed once may hang, and must not hold up every message.
const WAIT_FOR_RETRY: Duration = Duration::from_secs(2);

pub struct Connection {
    pub client: ShopClient,
    /// Why the tools could not be listed, as an error code.
    pub(super) discovery_error: RwLock<Option<String>>,
    pub(super) discovery_refresh: RefreshThrottle,
    pub(super) catalogue: RwLock<Option<Arc<CatalogueCopy>>>,
    /// Why the last refresh of the catalogue failed, as an error code.
    pub(super) catalogue_error: RwLock<Option<String>>,
    pub(super) catalogue_refresh: RefreshThrottle,
}

impl Connection {
    pub fn new(site: &Site, outbound: &Outbound) -> Result<Self> {
        Ok(Self {
            client: ShopClient::new(site, outbound)?,
            discovery_error: RwLock::default(),
            discovery_refresh: RefreshThrottle::default(),
            catalogue: RwLock::default(),
            catalogue_error: RwLock::default(),
            catalogue_refresh: RefreshThrottle::default(),
        })
    }
}

/// Runs one refresh at a time, and none before it is due.
#[derive(Default)]
pub(super) struct RefreshThrottle {
    due: Arc<Mutex<Option<Instant>>>,
    has_failed: Arc<AtomicBool>,
}

impl RefreshThrottle {
    /// Starts `refresh`, which says whether it worked, if one is due. Without `wait` this returns at once.
    /// With it, this waits for the running or due refresh, but only briefly if the last one failed.
    pub(super) async fn run<F>(&self, every: Duration, wait: bool, refresh: impl FnOnce() -> F)
    where
        F: Future<Output = bool> + Send + 'static,
    {
        let run = async {
            let lock = self.due.clone();
            let turn = if wait { Some(lock.lock_owned().await) } else { lock.try_lock_owned().ok() };
            let Some(mut due) = turn.filter(|due| due.is_none_or(|due| due <= Instant::now())) else {
                return;
            };
            let (refresh, has_failed) = (refresh(), self.has_failed.clone());
            let task = tokio::spawn(async move {
                let worked = refresh.await;
                has_failed.store(!worked, Relaxed);
                *due = Some(Instant::now() + if worked { every } else { RETRY_AFTER });
            });
            if wait {
                let _ = task.await;
            }
        };
        if self.has_failed.load(Relaxed) {
            _ = tokio::time::timeout(WAIT_FOR_RETRY, run).await
        } else {
            run.await
        }
    }
}
