//! Joins the encoder to a shop's catalogue and help pages, for guided mode and for the model's searches.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use anyhow::Result;
use tokio::sync::OnceCell;
use tokio::task::{AbortHandle, JoinHandle, spawn_blocking};
use webnav_encoder::{Encoder, Status, Vector};
use webnav_understanding::{
    Catalogue, Help, Intent, Meaning, Message, Scope, Seen, Topics, Understanding, understand,
};

use super::tool_choice;
use crate::base::{Config, METRICS};
use crate::db::Db;
use crate::help::HelpIndexes;
use crate::shop::Shop;

/// The first search after a start or a change waits this long for the model to load and for the vectors to
/// be read from disk. If they must be made, that takes longer, and words answer in the meantime.
const WAIT_FOR_VECTORS: Duration = Duration::from_secs(3);

pub struct Understander {
    pub encoder: Arc<Encoder>,
    pub(super) help: HelpIndexes,
    topics: Arc<OnceCell<Option<Arc<Topics>>>>,
    catalogue_jobs: Jobs<Catalogue>,
    help_jobs: Jobs<Help>,
}

/// A message with all that it is understood against.
pub(super) struct Reading {
    pub message: Message,
    pub catalogue: Option<Arc<Catalogue>>,
    help: Arc<Help>,
    cannot: Vec<Intent>,
    meaning: Option<(Arc<Topics>, Vec<Vector>)>,
}

impl Understander {
    pub fn new(config: &Config, db: Db) -> Self {
        Self {
            encoder: Encoder::new(config.encoder.clone(), &config.hub, config.data_dir.join("vectors"))
                .into(),
            help: HelpIndexes::new(db),
            topics: Arc::default(),
            catalogue_jobs: Jobs::default(),
            help_jobs: Jobs::default(),
        }
    }

    pub(super) async fn read(&self, shop: &Arc<Shop>, text: &str) -> Result<Reading> {
        let (catalogue, help) = (shop.catalogue().await, self.help.of(&shop.site).await?);
        let jobs = self.make_vectors(&shop.site.id, catalogue.as_ref(), &help);
        if !matches!(self.encoder.status(), Status::Downloading { .. } | Status::Failed(_)) {
            let _ = tokio::time::timeout(WAIT_FOR_VECTORS, futures_util::future::join_all(jobs)).await;
        }
        let message = Message::read(text);
        let mut meaning = None;
        if help.has_vectors() && catalogue.as_ref().is_none_or(|catalogue| catalogue.has_vectors()) {
            let vectors = self.encoder.encode_message(message.texts_to_encode()).await;
            meaning = self.topics.get().cloned().flatten().zip(vectors);
        }
        if meaning.is_some() { &METRICS.searches_by_meaning } else { &METRICS.searches_by_words }.inc();
        Ok(Reading { message, catalogue, help, cannot: tool_choice::impossible_intents(shop), meaning })
    }

    /// Starts on a shop's vectors before anyone has searched it.
    pub async fn prepare(&self, shop: &Arc<Shop>) -> Result<()> {
        if self.encoder.status() != Status::Off {
            let (catalogue, help) = (shop.catalogue().await, self.help.of(&shop.site).await?);
            self.make_vectors(&shop.site.id, catalogue.as_ref(), &help);
        }
        Ok(())
    }

    pub(super) fn keep_only(&self, site_ids: &[String]) {
        self.help.keep_only(site_ids);
        self.catalogue_jobs.keep_only(site_ids);
        self.help_jobs.keep_only(site_ids);
    }

    /// Returns the jobs that this call has started.
    fn make_vectors(&self, site_id: &str, catalogue: Option<&Arc<Catalogue>>, help: &Arc<Help>) -> Vec<Job> {
        if self.encoder.status() == Status::Off {
            return Vec::new();
        }
        let for_help = self.help_jobs.start(site_id, help, |help| {
            let (encoder, topics) = (self.encoder.clone(), self.topics.clone());
            async move {
                let topics = topics.get_or_init(|| learn_topics(&encoder)).await.clone()?;
                let vectors = encoder.encode_documents(help.texts_to_encode().into_iter()).await?;
                spawn_blocking(move || help.set_vectors(&vectors, &topics)).await.ok()
            }
        });
        let for_catalogue = catalogue.and_then(|catalogue| {
            self.catalogue_jobs.start(site_id, catalogue, |catalogue| {
                let encoder = self.encoder.clone();
                async move {
                    catalogue.set_vectors(encoder.encode_documents(catalogue.texts_to_encode()).await?);
                    Some(())
                }
            })
        });
        for_help.into_iter().chain(for_catalogue).collect()
    }
}

async fn learn_topics(encoder: &Encoder) -> Option<Arc<Topics>> {
    let vectors = encoder.encode_documents(Topics::texts_to_encode().into_iter()).await?;
    spawn_blocking(move || Topics::learn(&vectors).into()).await.ok()
}

impl Reading {
    pub fn understand<'a>(&'a self, seen: Seen<'a>, scope: Scope) -> Understanding<'a> {
        let catalogue = self.catalogue.as_deref();
        let shop =
            webnav_understanding::Shop { catalogue, help: Some(&self.help), cannot: &self.cannot, seen };
        let meaning = self.meaning.as_ref().map(|(topics, vectors)| Meaning { topics, vectors });
        understand(&self.message, meaning, &shop, scope)
    }

    pub fn has_meaning(&self) -> bool {
        self.meaning.is_some()
    }
}

type Job = JoinHandle<Option<()>>;

/// For each site, the job that makes the vectors of its latest index.
struct Jobs<T>(Mutex<HashMap<String, (Weak<T>, AbortHandle)>>);

impl<T> Default for Jobs<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Jobs<T> {
    /// Does nothing if `index` has had its job. An older index's job is ended, and what it made is kept on disk.
    fn start<F>(&self, site_id: &str, index: &Arc<T>, job: impl FnOnce(Arc<T>) -> F) -> Option<Job>
    where
        F: Future<Output = Option<()>> + Send + 'static,
    {
        let mut jobs = self.0.lock().unwrap();
        if jobs.get(site_id).is_some_and(|(latest, _)| latest.as_ptr() == Arc::as_ptr(index)) {
            return None;
        }
        let job = tokio::spawn(job(index.clone()));
        if let Some((_, older)) = jobs.insert(site_id.to_owned(), (Arc::downgrade(index), job.abort_handle()))
        {
            older.abort();
        }
        Some(job)
    }

    fn keep_only(&self, site_ids: &[String]) {
        let mut jobs = self.0.lock().unwrap();
        jobs.extract_if(|site_id, _| !site_ids.contains(site_id)).for_each(|(_, (_, job))| job.abort());
    }
}
