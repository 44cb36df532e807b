//! The real default model, which is downloaded at the first run.

use std::fs;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use tempfile::TempDir;
use tokio::sync::OnceCell;
use webnav_encoder::{DEFAULT_MODEL, Encoder, Hub, MAX_WAITING_MESSAGES, Model, Source, Status};

fn hub() -> Hub {
    Hub::new(|name| std::env::var(name).ok())
}

async fn folder() -> &'static PathBuf {
    static FOLDER: OnceCell<PathBuf> = OnceCell::const_new();
    let fetch =
        async || hub().fetch(DEFAULT_MODEL, &webnav_outbound::machine_tls(), |_, _| {}).await.unwrap();
    FOLDER.get_or_init(fetch).await
}

async fn encoder(vectors: &Path) -> Encoder {
    Encoder::new(Source::Folder(folder().await.clone()), &hub(), vectors.into())
}

fn texts(texts: &[&str]) -> impl ExactSizeIterator<Item = String> {
    texts.iter().map(|text| text.to_string())
}

#[tokio::test]
async fn tokens_and_vectors_are_those_of_the_model_in_floats() {
    let model = Model::load(folder().await).unwrap();
    // From the `tokenizers` library, and from the network in 32-bit floats.
    assert_eq!(
        model.tokens("Wool socks, 2 pairs. 羊毛襪 جوارب").unwrap(),
        [179934, 54, 926, 52480, 11, 180, 17, 24111, 13, 24122, 192, 15929, 61206, 11216, 59860, 179938]
    );
    let long = "We post parcels every weekday. ".repeat(400);
    for (one, other, expected) in [
        ("A mug for coffee", "咖啡用的馬克杯", 0.864),
        ("A mug for coffee", "متى يصل طلبي؟", 0.742),
        (&long, "When do you ship?", 0.859),
    ] {
        let similarity = model.encode(one).unwrap().similarity(&model.encode(other).unwrap());
        assert!((similarity - expected).abs() < 0.01, "{other}: {similarity}");
    }
}

#[tokio::test]
async fn a_restart_encodes_only_what_is_new() {
    let vectors = TempDir::new().unwrap();
    let bytes_kept =
        || fs::read_dir(&vectors).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>();
    let before = encoder(vectors.path()).await.encode_documents(texts(&["mug", "kettle"])).await.unwrap();
    let for_two = bytes_kept();

    let restarted = encoder(vectors.path()).await;
    let after = restarted.encode_documents(texts(&["mug", "kettle", "tent", "mug"])).await.unwrap();
    assert_eq!((&after[..2], bytes_kept()), (&before[..], for_two / 2 * 3));
    assert_eq!(restarted.status(), Status::Ready { waiting: 0 });
    // What shoppers type is never kept.
    assert!(restarted.encode_message(vec!["my address is secret".into()]).await.is_some());
    assert_eq!(bytes_kept(), for_two / 2 * 3);
}

#[tokio::test]
async fn a_message_is_turned_away_at_once_when_too_many_are_waiting() {
    let vectors = TempDir::new().unwrap();
    let encoder = encoder(vectors.path()).await;
    encoder.encode_documents(texts(&[])).await.unwrap();
    let ask = |parts: usize| {
        let asking = pin!(encoder.encode_message(vec!["word ".repeat(200); parts]));
        asking.poll(&mut Context::from_waker(Waker::noop()))
    };
    // The first keeps the thread busy for a thousand times as long as the others take to arrive.
    assert!(ask(20).is_pending());
    assert!((1..MAX_WAITING_MESSAGES).all(|_| ask(0).is_pending()));
    assert_eq!(ask(1), Poll::Ready(None));
}
