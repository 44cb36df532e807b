//! The outbound guard: HTTPS with a verified certificate, to public addresses only.

mod address;
mod error;
pub mod origin;
mod resolver;

use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use http::Method;
use reqwest::RequestBuilder;
use reqwest::dns::Resolve;
use rustls::pki_types::CertificateDer;
use rustls::{ClientConfig, RootCertStore};
use url::{Host, Origin, Url};

pub use crate::address::{Reserved, classify};
pub use crate::error::Error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const IDLE_CONNECTION: Duration = Duration::from_secs(50);
const IDLE_CONNECTIONS_PER_HOST: usize = 64;

/// The operator's exceptions to the guard. The default has none.
#[derive(Clone, Debug, Default)]
pub struct GuardPolicy {
    /// Exact origins that may be private or plain HTTP.
    pub private_origins: Vec<Origin>,
    /// Lets every origin be private or plain HTTP. Certificates are still verified.
    pub allow_insecure: bool,
}

/// Makes guarded requests to the addresses that a dashboard user can enter. Clones share their connections.
#[derive(Clone)]
pub struct Outbound(Arc<Shared>);

struct Shared {
    policy: GuardPolicy,
    resolver: Arc<dyn Resolve>,
    /// `None` stands for the machine's own roots, which are read on first use.
    roots: Option<Arc<RootCertStore>>,
    /// Indexed by whether the origin is exempt, then by [`Connection`], so that exempt and guarded
    /// origins never share a pool.
    clients: [[OnceLock<reqwest::Client>; 2]; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Connection {
    Pooled,
    /// Opened for this request alone, so the server cannot have closed it while it lay idle.
    Fresh,
}

impl Outbound {
    /// Uses the system's resolver, and trusts its roots and those in `SSL_CERT_FILE`.
    pub fn new(policy: GuardPolicy) -> Self {
        Self::assemble(policy, Arc::new(resolver::System), None)
    }

    /// Uses this resolver and trusts only these roots.
    pub fn with_network(policy: GuardPolicy, resolver: Arc<dyn Resolve>, roots: RootCertStore) -> Self {
        Self::assemble(policy, resolver, Some(Arc::new(roots)))
    }

    fn assemble(policy: GuardPolicy, resolver: Arc<dyn Resolve>, roots: Option<Arc<RootCertStore>>) -> Self {
        Self(Arc::new(Shared { policy, resolver, roots, clients: Default::default() }))
    }

    /// Whether this address is reached only because the operator has lifted the guard for it.
    pub fn is_exempt(&self, url: &Url) -> bool {
        matches!(self.0.policy.admit(url), Ok(true))
    }

    /// Starts a request that follows no redirect and uses no proxy. The caller bounds its time and size.
    ///
    /// A wrong scheme or a private IP address is refused here. A host name is checked when `send`
    /// resolves it.
    pub fn request(&self, method: Method, url: &Url) -> Result<RequestBuilder, Error> {
        self.request_on(Connection::Pooled, method, url)
    }

    pub fn request_on(
        &self,
        connection: Connection,
        method: Method,
        url: &Url,
    ) -> Result<RequestBuilder, Error> {
        let exempt = self.0.policy.admit(url)?;
        let client = self.0.clients[usize::from(exempt)][connection as usize]
            .get_or_init(|| self.0.client(exempt, connection));
        Ok(client.request(method, url.clone()))
    }
}

impl GuardPolicy {
    /// Makes the checks that need only the URL, and returns whether its origin is exempt from the guard.
    fn admit(&self, url: &Url) -> Result<bool, Error> {
        let (Some(host), "http" | "https") = (url.host(), url.scheme()) else {
            return Err(Error::NotHttps);
        };
        if self.allow_insecure || self.private_origins.contains(&url.origin()) {
            return Ok(true);
        }
        // Literal addresses never reach the resolver.
        let reserved = match host {
            Host::Ipv4(address) => classify(address.into()),
            Host::Ipv6(address) => classify(address.into()),
            Host::Domain(name) if name.trim_end_matches('.').rsplit('.').next() == Some("localhost") => {
                Some(Reserved::Loopback)
            }
            Host::Domain(_) => None,
        };
        match reserved {
            Some(why) => Err(Error::NotPublic(host.to_string(), why)),
            None if url.scheme() == "http" => Err(Error::NotHttps),
            None => Ok(false),
        }
    }
}

impl Shared {
    fn client(&self, exempt: bool, connection: Connection) -> reqwest::Client {
        let tls = tls(self.roots.clone().unwrap_or_else(|| MACHINE_ROOTS.clone()));
        let resolver = self.resolver.clone();
        let resolver: Arc<dyn Resolve> =
            if exempt { resolver } else { Arc::new(resolver::PublicOnly(resolver)) };
        reqwest::Client::builder()
            .tls_backend_preconfigured(tls)
            .dns_resolver(resolver)
            .https_only(!exempt)
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .http1_only()
            // Hand-written servers often look a header up by its usual spelling.
            .http1_title_case_headers()
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(IDLE_CONNECTION)
            .pool_max_idle_per_host(if connection == Connection::Fresh {
                0
            } else {
                IDLE_CONNECTIONS_PER_HOST
            })
            .user_agent(concat!("webnav/", env!("CARGO_PKG_VERSION")))
            .build()
            .expect("nothing in this configuration comes from outside")
    }
}

/// The first `max_bytes` of a body. The rest is not read.
pub async fn read_up_to(mut response: reqwest::Response, max_bytes: usize) -> Result<Vec<u8>, Error> {
    let mut body = Vec::new();
    while body.len() < max_bytes
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk[..chunk.len().min(max_bytes - body.len())]);
    }
    Ok(body)
}

/// TLS settings with the guard's trusted roots, for unguarded requests to addresses that the operator set.
pub fn machine_tls() -> ClientConfig {
    tls(MACHINE_ROOTS.clone())
}

fn tls(roots: Arc<RootCertStore>) -> ClientConfig {
    #[allow(deprecated, reason = "ring has no post-quantum exchange, but builds without cmake")]
    ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
        .with_safe_default_protocol_versions()
        .expect("ring supports the default TLS versions")
        .with_root_certificates(roots)
        .with_no_client_auth()
}

static MACHINE_ROOTS: LazyLock<Arc<RootCertStore>> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(machine_roots());
    Arc::new(roots)
});

/// Reads the system's root certificates, and those in `SSL_CERT_FILE`.
pub fn machine_roots() -> Vec<CertificateDer<'static>> {
    let found = rustls_native_certs::load_native_certs();
    for error in &found.errors {
        tracing::warn!(%error, "some root certificates could not be read");
    }
    let mut roots = found.certs;
    // That library lets the variable replace the system's roots. Here it adds to them.
    #[cfg(all(unix, not(target_os = "macos")))]
    if std::env::var_os("SSL_CERT_FILE").is_some() {
        for folder in openssl_probe::candidate_cert_dirs() {
            roots.extend(rustls_native_certs::load_certs_from_paths(None, Some(folder)).certs);
        }
    }
    roots.retain(|root| RootCertStore::empty().add(root.clone()).is_ok());
    roots
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    /// The roots are read once, so the test runs itself again with the variable set.
    #[test]
    fn ssl_cert_file_adds_to_the_systems_roots() {
        if std::env::var_os("SSL_CERT_FILE").is_some_and(|file| file == "/dev/null") {
            return assert!(!super::MACHINE_ROOTS.is_empty());
        }
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        again.arg("ssl_cert_file_adds").env_clear().env("SSL_CERT_FILE", "/dev/null");
        assert!(String::from_utf8(again.output().unwrap().stdout).unwrap().contains("1 passed"));
    }
}
