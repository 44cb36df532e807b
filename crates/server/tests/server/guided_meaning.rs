//! Searches with the real encoder, which is downloaded at the first run.

use std::path::{Path, PathBuf};

use axum::Router;
use serde_json::json;
use tokio::sync::OnceCell;
use webnav_encoder::{DEFAULT_MODEL, Encoder, Hub, Source};
use webnav_understanding::Topics;

use crate::support::{Says, TestApp, eventually, serve};

/// It shares no word with the mug.
const ONLY_BY_MEANING: &str = "something to drink my cappuccino from";
const KEPT_VECTORS: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/vectors");

/// The model's folder. The topics' vectors are made too, once for all runs.
async fn model() -> &'static PathBuf {
    static FOLDER: OnceCell<PathBuf> = OnceCell::const_new();
    let prepare = async || {
        let hub = Hub::new(|name| std::env::var(name).ok());
        let folder = hub.fetch(DEFAULT_MODEL, &webnav_outbound::machine_tls(), |_, _| {}).await.unwrap();
        let encoder = Encoder::new(Source::default(), &hub, KEPT_VECTORS.into());
        encoder.encode_documents(Topics::texts_to_encode().into_iter()).await.unwrap();
        folder
    };
    FOLDER.get_or_init(prepare).await
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect()
}

async fn shop(prepare: impl FnOnce(&mut TestApp)) -> TestApp {
    let app = TestApp::with(prepare).await;
    list_products(&app, "12");
    app.add_help(
        "/help",
        "# Help\n\n## Repairs\n\nWe mend torn seams and faulty zips.\n\n## Paying\n\nBy card.",
    )
    .await;
    app
}

fn list_products(app: &TestApp, price: &str) {
    let products = [
        json!({ "sku": "K-1", "name": "Kettle", "price": "30", "desc": "Boils water on the stove." }),
        json!({ "sku": "M-1", "name": "Enamel mug", "price": price, "desc": "A cup for coffee or tea." }),
    ];
    app.shop.answer("list_products", json!({ "ok": true, "data": { "products": products } }));
}

async fn shop_with_encoder(prepare: impl FnOnce(&mut TestApp)) -> TestApp {
    let folder = model().await.to_str().unwrap();
    let app = shop(|app| {
        app.set("WEBNAV_ENCODER", folder);
        prepare(app);
    })
    .await;
    let vectors = app.data_dir().join("vectors");
    std::fs::create_dir_all(&vectors).unwrap();
    for file in files_in(KEPT_VECTORS.as_ref()) {
        std::fs::copy(&file, vectors.join(file.file_name().unwrap())).unwrap();
    }
    app
}

/// The name and the price of the first product shown.
async fn first_product(app: &TestApp, text: &str) -> String {
    let mut shopper = app.shopper();
    shopper.say(text).await;
    let first = shopper.cards().into_iter().flat_map(|card| &card.products).next();
    first.map(|product| format!("{} {}", product.name, product.price)).unwrap_or_default()
}

async fn finds_by_meaning(app: &TestApp, price: &str) {
    let is_the_mug = |shown: String| shown.starts_with("Enamel mug") && shown.contains(price);
    eventually("the mug is found by meaning", async || is_the_mug(first_product(app, ONLY_BY_MEANING).await))
        .await;
}

#[tokio::test]
async fn meaning_answers_and_neither_a_refresh_nor_a_restart_encodes_again() {
    let mut app = shop_with_encoder(|app| app.set("WEBNAV_MCP_REFRESH", "0.05")).await;
    finds_by_meaning(&app, "12").await;
    let mut shopper = app.shopper();
    shopper.say("Mein Reißverschluss ist kaputt, könnt ihr ihn reparieren?").await;
    assert!(shopper.transcript().contains("We mend torn seams"), "{}", shopper.transcript());

    let vectors = app.data_dir().join("vectors");
    let bytes_kept = || files_in(&vectors).iter().map(|file| file.metadata().unwrap().len()).sum::<u64>();
    let before = bytes_kept();
    list_products(&app, "17");
    finds_by_meaning(&app, "17").await;
    app.kill().await;
    app.start().await;
    finds_by_meaning(&app, "17").await;
    assert_eq!(bytes_kept(), before);
}

#[tokio::test]
async fn the_models_search_goes_by_meaning_too() {
    let app = shop_with_encoder(TestApp::use_model).await;
    eventually("the model's search finds the mug", async || {
        let search = Says::Calls(vec![("search_products", json!({ "query": ONLY_BY_MEANING }))]);
        app.model.will([search, Says::Text("Here.")]);
        first_product(&app, "anything").await.starts_with("Enamel mug")
    })
    .await;
}

#[tokio::test]
async fn words_answer_while_the_hub_is_silent_or_refuses() {
    let silent = serve(Router::new().fallback(std::future::pending::<()>)).await;
    let refusing = serve(Router::new()).await;
    for (hub, logged) in [(silent, "downloading the encoder"), (refusing, "404")] {
        let app = shop(|app| {
            app.env.remove("WEBNAV_ENCODER");
            app.set("HF_ENDPOINT", &hub);
            app.set("HF_HOME", app.data_dir().join("huggingface").to_str().unwrap());
        })
        .await;
        assert!(first_product(&app, "mug").await.starts_with("Enamel mug"));
        assert_eq!(first_product(&app, ONLY_BY_MEANING).await, "");
        eventually("the log says so", async || app.log().contains(logged)).await;
    }
}

#[tokio::test]
async fn a_model_is_first_read_at_the_first_search() {
    let empty = tempfile::tempdir().unwrap();
    let app = shop(|app| app.set("WEBNAV_ENCODER", empty.path().to_str().unwrap())).await;
    app.shopper().call("list_products", json!({})).await;
    assert!(!app.log().contains("config.json"));
    assert!(first_product(&app, "mug").await.starts_with("Enamel mug"));
    eventually("the log names the missing file", async || app.log().contains("config.json")).await;
}
