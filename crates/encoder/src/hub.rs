//! Fetches a model into the cache that Hugging Face's own tools use.
//!
//! The `hf-hub` crate would bring a second storage client and a second TLS provider for four files.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::header::{ACCEPT_ENCODING, HeaderMap, LOCATION};
use reqwest::{Client, Method, RequestBuilder, redirect};
use rustls::ClientConfig;
use sha1::Sha1;
use sha2::digest::DynDigest;
use sha2::{Digest, Sha256};
use tokio::fs;
use tokio::io::AsyncWriteExt;

use crate::model::FILES;

const MAX_SILENCE: Duration = Duration::from_secs(300);

pub struct Hub {
    endpoint: String,
    cache: PathBuf,
    token: Option<String>,
    is_offline: bool,
}

/// What the hub says of a file before it is fetched.
struct Listed {
    commit: String,
    /// SHA-256 for a large file, and git's SHA-1 for a small one.
    checksum: String,
    size: u64,
}

impl Hub {
    /// Reads `HF_ENDPOINT`, `HF_HUB_CACHE`, `HF_HOME`, `XDG_CACHE_HOME`, `HF_TOKEN` and `HF_HUB_OFFLINE`.
    pub fn new(variable: impl Fn(&str) -> Option<String>) -> Self {
        let path = |name| variable(name).map(PathBuf::from);
        let caches =
            path("XDG_CACHE_HOME").unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".cache"));
        let home = path("HF_HOME").unwrap_or(caches.join("huggingface"));
        let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".to_owned());
        let is_on = |value: String| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase());
        Self {
            endpoint: endpoint.trim_end_matches('/').to_owned(),
            cache: path("HF_HUB_CACHE").unwrap_or(home.join("hub")),
            token: variable("HF_TOKEN"),
            is_offline: variable("HF_HUB_OFFLINE").is_some_and(is_on),
        }
    }

    /// The folder of a model that is whole in the cache.
    pub fn cached(&self, name: &str) -> Option<PathBuf> {
        let repository = self.repository(name);
        let commit = std::fs::read_to_string(repository.join("refs/main")).ok()?;
        let snapshot = repository.join("snapshots").join(commit.trim());
        FILES.iter().all(|file| snapshot.join(file).is_file()).then_some(snapshot)
    }

    /// The model's folder, downloaded unless it is cached. `progress` is told the bytes done and in all.
    pub async fn fetch(
        &self,
        name: &str,
        tls: &ClientConfig,
        progress: impl Fn(u64, u64),
    ) -> Result<PathBuf> {
        if let Some(folder) = self.cached(name) {
            return Ok(folder);
        }
        ensure!(!self.is_offline, "{name} is not in {}, and HF_HUB_OFFLINE is set", self.cache.display());
        let client = |redirects| {
            let builder = Client::builder().tls_backend_preconfigured(tls.clone()).redirect(redirects);
            builder
                .read_timeout(MAX_SILENCE)
                .user_agent(concat!("webnav/", env!("CARGO_PKG_VERSION")))
                .build()
        };
        let (lister, downloader) = (client(within_the_hub())?, client(redirect::Policy::default())?);
        let address =
            |revision: &str, file: &str| format!("{}/{name}/resolve/{revision}/{file}", self.endpoint);

        let mut files = Vec::new();
        for file in FILES {
            let listed = list(self.request(&lister, Method::HEAD, &address("main", file))).await;
            files.push((file, listed.with_context(|| format!("cannot find {file} of {name}"))?));
        }
        let commit = &files[0].1.commit;
        let repository = self.repository(name);
        let snapshot = repository.join("snapshots").join(commit);
        let (mut done, total) = (0, files.iter().map(|(_, listed)| listed.size).sum());
        for (file, listed) in &files {
            let blob = repository.join("blobs").join(&listed.checksum);
            if !blob.is_file() {
                let request = self.request(&downloader, Method::GET, &address(commit, file));
                let downloaded =
                    download(request, listed, &blob, |bytes| progress(done + bytes, total)).await;
                downloaded.with_context(|| format!("cannot download {file} of {name}"))?;
            }
            done += listed.size;
            link(&blob, &snapshot, file).await?;
        }
        fs::create_dir_all(repository.join("refs")).await?;
        fs::write(repository.join("refs/main"), commit).await?;
        Ok(snapshot)
    }

    fn repository(&self, name: &str) -> PathBuf {
        self.cache.join(format!("models--{}", name.replace('/', "--")))
    }

    fn request(&self, client: &Client, method: Method, address: &str) -> RequestBuilder {
        let request = client.request(method, address).header(ACCEPT_ENCODING, "identity");
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }
}

/// The checksum of a large file is in the hub's redirect to its storage, and not in the storage's answer.
fn within_the_hub() -> redirect::Policy {
    redirect::Policy::custom(|attempt| {
        let is_within = attempt.previous().first().is_some_and(|hub| hub.origin() == attempt.url().origin());
        if is_within && attempt.previous().len() < 5 { attempt.follow() } else { attempt.stop() }
    })
}

async fn list(request: RequestBuilder) -> Result<Listed> {
    let response = request.send().await?.error_for_status()?;
    let headers = response.headers();
    let length = if headers.contains_key(LOCATION) { None } else { header(headers, "content-length") };
    let size = header(headers, "x-linked-size").or(length).and_then(|size| size.parse().ok());
    // Both become names of files, so nothing but a hash will do.
    let hash = |value: Option<&str>| {
        let value = value?.trim_start_matches("W/").trim_matches('"').to_lowercase();
        (matches!(value.len(), 40 | 64) && value.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .then_some(value)
    };
    Ok(Listed {
        commit: hash(header(headers, "x-repo-commit")).context("the hub names no commit")?,
        checksum: hash(header(headers, "x-linked-etag").or(header(headers, "etag")))
            .context("the hub gives no checksum")?,
        size: size.context("the hub gives no size")?,
    })
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// The file gets its name only once it is whole and checked.
async fn download(
    request: RequestBuilder,
    listed: &Listed,
    blob: &Path,
    progress: impl Fn(u64),
) -> Result<()> {
    let mut hasher: Box<dyn DynDigest + Send> = match listed.checksum.len() {
        64 => Box::new(Sha256::new()),
        _ => Box::new(Sha1::new_with_prefix(format!("blob {}\0", listed.size))),
    };
    let blobs = blob.parent().unwrap_or(blob);
    fs::create_dir_all(blobs).await.with_context(|| format!("cannot create {}", blobs.display()))?;
    // A nameless file leaves nothing behind when the server is stopped half way.
    let mut scratch = fs::File::from_std(tempfile::tempfile_in(blobs)?);
    let (mut response, mut received) = (request.send().await?.error_for_status()?, 0);
    while let Some(chunk) = response.chunk().await? {
        received += chunk.len() as u64;
        ensure!(received <= listed.size, "it is longer than the hub said");
        hasher.update(&chunk);
        scratch.write_all(&chunk).await?;
        progress(received);
    }
    ensure!(hex(&hasher.finalize()) == listed.checksum, "its checksum is not the one that the hub gave");
    scratch.flush().await?;
    let (scratch, blob) = (scratch.into_std().await, blob.to_owned());
    tokio::task::spawn_blocking(move || keep(scratch, &blob)).await?
}

fn keep(mut scratch: std::fs::File, blob: &Path) -> Result<()> {
    let create = |path: &Path| std::fs::File::create_new(path);
    let mut named = tempfile::Builder::new().make_in(blob.parent().unwrap_or(blob), create)?;
    std::io::Seek::rewind(&mut scratch)?;
    std::io::copy(&mut scratch, named.as_file_mut())?;
    named.as_file().sync_all()?;
    named.persist(blob)?;
    Ok(())
}

async fn link(blob: &Path, snapshot: &Path, file: &str) -> Result<()> {
    let path = snapshot.join(file);
    fs::create_dir_all(path.parent().unwrap_or(snapshot)).await?;
    // The link is relative, so that the cache can be moved.
    #[cfg(unix)]
    let linked = {
        let blobs = PathBuf::from("../".repeat(2 + file.matches('/').count())).join("blobs");
        fs::symlink(blobs.join(blob.file_name().unwrap_or_default()), &path).await
    };
    #[cfg(not(unix))]
    let linked = fs::hard_link(blob, &path).await;
    // Another server may have made it in the meantime.
    if path.is_file() { Ok(()) } else { linked.with_context(|| format!("cannot create {}", path.display())) }
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
