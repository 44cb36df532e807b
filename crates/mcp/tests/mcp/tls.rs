use std::sync::Arc;

use http::HeaderMap;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{RootCertStore, ServerConfig};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use url::Url;
use webnav_mcp::Client;
use webnav_outbound::{GuardPolicy, Outbound};

use crate::guard::{ToLoopback, in_child, ran_as_child};
use crate::mock::*;

struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    fn new(name: &str) -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, name);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    async fn shop(&self, host: &str, valid_until: i32) -> Mock {
        let mut params = CertificateParams::new([host.to_owned()]).unwrap();
        params.not_after = rcgen::date_time_ymd(valid_until, 1, 1);
        let key = KeyPair::generate().unwrap();
        let chain = vec![params.signed_by(&key, &self.0).unwrap().der().clone()];
        let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
        #[allow(deprecated, reason = "the provider that the crate itself uses")]
        let config = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .unwrap();
        Mock::listen(Some(Arc::new(config).into()), guide).await
    }

    /// Even with the guard off, certificates count.
    fn client(&self, url: Url) -> Client {
        let mut roots = RootCertStore::empty();
        roots.add(self.0.der().clone()).unwrap();
        let policy = GuardPolicy { allow_insecure: true, ..GuardPolicy::default() };
        Client::new(Outbound::with_network(policy, Arc::new(ToLoopback), roots), url, HeaderMap::new())
    }
}

#[tokio::test]
async fn a_trusted_certificate_for_the_name_is_accepted() {
    let authority = Authority::new("ours");
    let shop = authority.shop("shop.test", 3000).await;
    let result = authority.client(shop.named("https://shop.test")).write(call("a")).await.unwrap();
    assert_eq!(result["ok"], true);
}

#[tokio::test]
async fn a_bad_certificate_is_named_and_nothing_is_sent() {
    let authority = Authority::new("ours");
    for (shop, cause) in [
        (authority.shop("shop.test", 2001).await, "expired"),
        (authority.shop("other.test", 3000).await, "another host name"),
        (Authority::new("theirs").shop("shop.test", 3000).await, "no trusted authority"),
    ] {
        let error = authority.client(shop.named("https://shop.test")).write(call("a")).await.unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert!(error.fix().contains("SSL_CERT_FILE"));
        assert_eq!((verdict(&error), shop.all().len()), (("MCP_UNREACHABLE".into(), false), 0));
    }
}

#[tokio::test]
async fn https_to_a_plain_port_is_named() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("https://{}/", listener.local_addr().unwrap()).parse().unwrap();
    tokio::spawn(async move {
        let (mut socket, _) = listener.accept().await.unwrap();
        socket.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").await.unwrap();
        socket.read_to_end(&mut Vec::new()).await
    });
    let error = Authority::new("ours").client(url).discover(PATIENT).await.unwrap_err();
    assert!(error.fix().contains("serves HTTPS"), "{error}");
}

#[tokio::test]
async fn the_roots_in_ssl_cert_file_are_trusted() {
    if ran_as_child().await {
        return;
    }
    let authority = Authority::new("ours");
    let shop = authority.shop("127.0.0.1", 3000).await;
    let url = shop.named("https://127.0.0.1");
    assert!(client_for(&url, HeaderMap::new()).discover(PATIENT).await.is_err());

    let file = format!("{}/root-{}.pem", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    std::fs::write(&file, authority.0.pem()).unwrap();
    in_child("tls::the_roots_in_ssl_cert_file_are_trusted", &url, &[("SSL_CERT_FILE", &file)]).await;
    std::fs::remove_file(file).unwrap();
    assert_eq!(shop.seen("tools/list").len(), 1);
}
