mod help;
mod in_flight;
mod merchant;
mod model;
mod relay;
mod server;
pub mod session_shop;
mod shop;
mod shopper;
mod smtp;
mod usage;
pub mod writes;

pub use merchant::{Merchant, PASSWORD, Shown};
pub use model::{Says, ScriptedModel};
pub use relay::Relay;
pub use server::{SITE, TestApp, terminate};
pub use shop::{MockShop, ShopReply};
pub use shopper::{Events, Shopper};
pub use smtp::{Mail, Smtp};

use std::time::Duration;

/// Serves on a free loopback port until the test ends, and returns the origin.
pub async fn serve(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    origin
}

/// Waits for something that another task or process brings about.
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    for _ in 0..1200 {
        if holds().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("gave up waiting until {what}");
}

/// A client that follows no redirect and trusts no certificate: tests speak plain HTTP on loopback.
pub fn http() -> reqwest::Client {
    // rustls deprecates ring for aws-lc, which takes minutes to build.
    #[allow(deprecated)]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]);
    client.redirect(reqwest::redirect::Policy::none()).build().unwrap()
}

/// Serves TLS for 127.0.0.1 with a certificate that no authority has signed, and returns that as PEM.
pub fn self_signed() -> (tokio_rustls::TlsAcceptor, String) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(made.signing_key.serialize_der()).into();
    #[allow(deprecated, reason = "the provider that the server itself uses")]
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![made.cert.der().clone()], key).unwrap();
    (std::sync::Arc::new(config).into(), made.cert.pem())
}
