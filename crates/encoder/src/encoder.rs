//! The encoder as a server uses it: fetched in the background, loaded late, and never in anyone's way.
//!
//! Messages and documents each have one thread, so that a message never waits behind a catalogue.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::Result;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rustls::ClientConfig;
use tokio::sync::{OnceCell, Semaphore, oneshot, watch};

use crate::store::Store;
use crate::{Hub, Model, Source, Status, Vector};

/// About a fifth of a second of work. A message that finds more waiting is not encoded.
pub const MAX_WAITING_MESSAGES: usize = 24;
/// Documents are encoded this many at a time, so that a small site does not wait for a large one.
const BATCH: usize = 32;
const FIRST_RETRY: Duration = Duration::from_secs(15);
const LONGEST_RETRY: Duration = Duration::from_secs(3600);

pub struct Encoder {
    source: Source,
    vectors_folder: PathBuf,
    status: Mutex<Status>,
    /// The model's folder, once it is on disk.
    folder: watch::Sender<Option<PathBuf>>,
    loaded: OnceCell<Option<Arc<Loaded>>>,
    threads: OnceLock<Threads>,
    places: Arc<Semaphore>,
    waiting_documents: AtomicUsize,
}

struct Threads {
    messages: ThreadPool,
    documents: ThreadPool,
}

struct Loaded {
    model: Model,
    /// None where the folder cannot be written to.
    store: Mutex<Option<Store>>,
}

impl Encoder {
    /// Does no work yet. Vectors will be kept in `vectors_folder`.
    pub fn new(source: Source, hub: &Hub, vectors_folder: PathBuf) -> Self {
        let folder = match &source {
            Source::Off => None,
            Source::Hub(name) => hub.cached(name),
            Source::Folder(folder) => Some(folder.clone()),
        };
        let status = match (&source, &folder) {
            (Source::Off, _) => Status::Off,
            (_, Some(_)) => Status::Unused,
            (_, None) => Status::Downloading { done: 0, total: 0 },
        };
        Self {
            source,
            vectors_folder,
            status: Mutex::new(status),
            folder: watch::Sender::new(folder),
            loaded: OnceCell::new(),
            threads: OnceLock::new(),
            places: Arc::new(Semaphore::new(MAX_WAITING_MESSAGES)),
            waiting_documents: AtomicUsize::new(0),
        }
    }

    pub fn status(&self) -> Status {
        match self.status.lock().unwrap().clone() {
            Status::Ready { .. } => Status::Ready { waiting: self.waiting_documents.load(Relaxed) },
            status => status,
        }
    }

    /// Downloads the model if it is not on disk, and tries again until that succeeds.
    pub async fn fetch(&self, hub: &Hub, tls: impl FnOnce() -> ClientConfig) {
        let Source::Hub(name) = &self.source else { return };
        if self.folder.borrow().is_some() {
            return;
        }
        tracing::info!("downloading the encoder {name}; words alone answer until it is here");
        let (tls, logged_tenths, mut pause) = (tls(), AtomicU64::new(0), FIRST_RETRY);
        let progress = |done: u64, total: u64| {
            self.set_status(Status::Downloading { done, total });
            let tenths = done * 10 / total.max(1);
            if logged_tenths.swap(tenths, Relaxed) < tenths {
                tracing::info!("downloading the encoder: {}% of {} MB", tenths * 10, total / 1_000_000);
            }
        };
        let folder = loop {
            match hub.fetch(name, &tls, &progress).await {
                Ok(folder) => break folder,
                Err(error) => self.fail(&error),
            }
            tokio::time::sleep(pause).await;
            pause = LONGEST_RETRY.min(pause * 2);
        };
        self.set_status(Status::Unused);
        self.folder.send_replace(Some(folder));
    }

    /// The vectors of a message's parts. None, at once, if the model is not loaded or too many are waiting.
    pub async fn encode_message(&self, parts: Vec<String>) -> Option<Vec<Vector>> {
        let loaded = self.loaded.get()?.clone()?;
        let place = self.places.clone().try_acquire_owned().ok()?;
        let encoded = run_on(&self.threads().messages, move || {
            let _place = place;
            parts.iter().map(|part| loaded.model.encode(part)).collect()
        });
        encoded.await.inspect_err(|error| tracing::warn!("cannot encode a message: {error:#}")).ok()
    }

    /// The vectors of texts that are worth keeping. Waits for the download, and loads the model at the first
    /// call. None if the encoder is off or its model cannot be used.
    pub async fn encode_documents(
        &self,
        texts: impl ExactSizeIterator<Item = String>,
    ) -> Option<Vec<Vector>> {
        let mut waiting = Waiting::new(&self.waiting_documents, texts.len());
        let loaded = self.loaded.get_or_init(|| self.load()).await.as_ref()?;
        let (mut vectors, mut texts) = (Vec::with_capacity(texts.len()), texts);
        while texts.len() > 0 {
            let (batch, loaded): (Vec<_>, _) = (texts.by_ref().take(BATCH).collect(), loaded.clone());
            let encode =
                move || batch.iter().map(|text| loaded.kept_or_new(text)).collect::<Result<Vec<_>>>();
            let encoded = run_on(&self.threads().documents, encode).await;
            vectors.extend(encoded.inspect_err(|error| self.fail(error)).ok()?);
            waiting.lower_to(texts.len());
        }
        Some(vectors)
    }

    async fn load(&self) -> Option<Arc<Loaded>> {
        if self.source == Source::Off {
            return None;
        }
        let folder = self.folder.subscribe().wait_for(Option::is_some).await.ok()?.clone()?;
        self.set_status(Status::Loading);
        let vectors_folder = self.vectors_folder.clone();
        let loaded = run_on(&self.threads().documents, move || {
            let model = Model::load(&folder)?;
            let store = Store::open(&vectors_folder.join(&model.fingerprint), model.width);
            let store = store.inspect_err(|error| tracing::warn!(%error, "vectors cannot be kept on disk"));
            Ok(Arc::new(Loaded { model, store: Mutex::new(store.ok()) }))
        });
        let loaded = loaded.await.inspect_err(|error| self.fail(error)).ok()?;
        self.set_status(Status::Ready { waiting: 0 });
        Some(loaded)
    }

    fn threads(&self) -> &Threads {
        self.threads
            .get_or_init(|| Threads { messages: one_thread("messages"), documents: one_thread("documents") })
    }

    fn set_status(&self, status: Status) {
        *self.status.lock().unwrap() = status;
    }

    fn fail(&self, error: &anyhow::Error) {
        let status = Status::Failed(format!("{error:#}"));
        tracing::warn!("{status}");
        self.set_status(status);
    }
}

impl Loaded {
    fn kept_or_new(&self, text: &str) -> Result<Vector> {
        let mut store = self.store.lock().unwrap();
        if let Some(vector) = store.as_mut().and_then(|store| store.get(text)) {
            return Ok(vector);
        }
        let vector = self.model.encode(text)?;
        if let Some(Err(error)) = store.as_mut().map(|store| store.put(text, &vector)) {
            tracing::warn!(%error, "vectors can no longer be kept on disk");
            *store = None;
        }
        Ok(vector)
    }
}

/// One caller's share of the waiting documents, which is given back if the caller leaves.
struct Waiting<'a> {
    all: &'a AtomicUsize,
    own: usize,
}

impl<'a> Waiting<'a> {
    fn new(all: &'a AtomicUsize, own: usize) -> Self {
        all.fetch_add(own, Relaxed);
        Self { all, own }
    }

    fn lower_to(&mut self, own: usize) {
        self.all.fetch_sub(std::mem::replace(&mut self.own, own) - own, Relaxed);
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.lower_to(0);
    }
}

/// The kernels spread over the pool that they run in, so a pool of one keeps them to one core.
fn one_thread(name: &'static str) -> ThreadPool {
    let builder = ThreadPoolBuilder::new().num_threads(1).thread_name(move |_| format!("encode-{name}"));
    // On Linux a priority is a thread's own, so the threads that serve shoppers go first.
    #[cfg(target_os = "linux")]
    let builder = builder.start_handler(|_| _ = rustix::process::nice(5));
    // Without a handler a panic ends the process. With it, only the caller gets an error.
    builder.panic_handler(drop).build().expect("a thread can be started")
}

async fn run_on<T: Send + 'static>(
    thread: &ThreadPool,
    job: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = oneshot::channel();
    thread.spawn_fifo(move || drop(sender.send(job())));
    receiver.await?
}
