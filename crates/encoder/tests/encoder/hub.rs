//! Downloads from a mock of the hub.

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Path as Part;
use axum::http::{Method, StatusCode};
use axum::response::IntoResponse;
use axum::routing::get;
use sha1::Sha1;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use webnav_encoder::{Encoder, Hub, Source, Status};
use webnav_outbound::machine_tls;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const WEIGHTS: &str = "the weights";

async fn serve(router: Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    origin
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// As on the real hub, the large file is in another host's storage. Also returns the files downloaded.
async fn mock_hub(stored_weights: &'static str) -> (String, Arc<Mutex<Vec<String>>>) {
    let storage = serve(Router::new().fallback(async move || stored_weights)).await;
    let downloads = Arc::new(Mutex::new(Vec::new()));
    let seen = downloads.clone();
    let file = async move |method: Method, Part((_, file)): Part<(String, String)>| {
        if method == Method::GET {
            seen.lock().unwrap().push(file.clone());
        }
        let commit = ("x-repo-commit", COMMIT.to_owned());
        if file == "model.safetensors" {
            let checksum = ("x-linked-etag", format!("\"{}\"", hex(&Sha256::digest(WEIGHTS))));
            let headers =
                [commit, checksum, ("x-linked-size", WEIGHTS.len().to_string()), ("location", storage)];
            return (StatusCode::FOUND, headers).into_response();
        }
        let checksum = hex(&Sha1::digest(format!("blob {}\0{file}", file.len())));
        ([commit, ("etag", format!("\"{checksum}\""))], file).into_response()
    };
    (serve(Router::new().route("/acme/tiny/resolve/{revision}/{*file}", get(file))).await, downloads)
}

fn hub(endpoint: &str, home: &Path) -> Hub {
    Hub::new(|name| match name {
        "HF_ENDPOINT" => Some(endpoint.to_owned()),
        "HF_HOME" => Some(home.display().to_string()),
        _ => None,
    })
}

#[tokio::test]
async fn a_model_is_fetched_once_into_the_standard_layout() {
    let ((endpoint, downloads), home) = (mock_hub(WEIGHTS).await, TempDir::new().unwrap());
    let (hub, progress) = (hub(&endpoint, home.path()), Mutex::new(Vec::new()));
    for _ in 0..2 {
        let note = |done, total| progress.lock().unwrap().push((done, total));
        let folder = hub.fetch("acme/tiny", &machine_tls(), note).await.unwrap();
        assert_eq!(folder, home.path().join("hub/models--acme--tiny/snapshots").join(COMMIT));
        assert_eq!(fs::read_to_string(folder.join("model.safetensors")).unwrap(), WEIGHTS);
        assert_eq!(
            fs::read_to_string(folder.join("1_Pooling/config.json")).unwrap(),
            "1_Pooling/config.json"
        );
    }
    assert_eq!(downloads.lock().unwrap().len(), 4);
    let progress = progress.into_inner().unwrap();
    assert!(progress.is_sorted() && progress.last().is_some_and(|(done, total)| done == total));
}

#[tokio::test]
async fn a_file_with_the_wrong_checksum_is_not_kept() {
    let ((endpoint, _), home) = (mock_hub("the weighed").await, TempDir::new().unwrap());
    let hub = hub(&endpoint, home.path());
    let error = format!("{:#}", hub.fetch("acme/tiny", &machine_tls(), |_, _| {}).await.unwrap_err());
    assert!(error.contains("model.safetensors") && error.contains("checksum"), "{error}");
    assert_eq!(hub.cached("acme/tiny"), None);
    assert_eq!(fs::read_dir(home.path().join("hub/models--acme--tiny/blobs")).unwrap().count(), 3);
}

#[tokio::test]
async fn a_model_that_the_hub_lacks_is_named() {
    let ((endpoint, _), home) = (mock_hub(WEIGHTS).await, TempDir::new().unwrap());
    let error = hub(&endpoint, home.path()).fetch("acme/typo", &machine_tls(), |_, _| {}).await.unwrap_err();
    assert!(format!("{error:#}").contains("acme/typo") && format!("{error:#}").contains("404"), "{error:#}");
}

#[tokio::test]
async fn a_model_is_not_read_until_it_is_needed_and_a_broken_one_says_why() {
    let ((endpoint, _), home) = (mock_hub(WEIGHTS).await, TempDir::new().unwrap());
    let hub = hub(&endpoint, home.path());
    let encoder = Encoder::new(Source::Hub("acme/tiny".into()), &hub, home.path().join("vectors"));
    assert_eq!(encoder.status(), Status::Downloading { done: 0, total: 0 });
    assert_eq!(encoder.encode_message(vec!["mug".into()]).await, None);
    encoder.fetch(&hub, machine_tls).await;
    assert_eq!(encoder.status(), Status::Unused);
    assert_eq!(encoder.encode_documents(["mug".to_owned()].into_iter()).await, None);
    let status = encoder.status().to_string();
    assert!(status.contains("words alone answer") && status.contains("config.json"), "{status}");
}

#[test]
fn a_source_is_off_a_folder_or_a_name() {
    let folder = TempDir::new().unwrap();
    assert_eq!("OFF".parse::<Source>().unwrap(), Source::Off);
    assert_eq!(
        folder.path().to_str().unwrap().parse::<Source>().unwrap(),
        Source::Folder(folder.path().into())
    );
    assert_eq!("acme/tiny-1.5".parse::<Source>().unwrap(), Source::Hub("acme/tiny-1.5".into()));
    for mistake in ["tiny", "./no/folder", "../tiny", "acme/tiny/more", "https://hub.example/acme"] {
        assert!(mistake.parse::<Source>().is_err(), "{mistake}");
    }
}
