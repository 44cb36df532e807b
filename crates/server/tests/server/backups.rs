//! `webnav backup`, and restoring what it wrote.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use crate::support::TestApp;

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

async fn with_tools_on_the_path() -> TestApp {
    TestApp::with(|app| app.set("PATH", &std::env::var("PATH").unwrap())).await
}

#[tokio::test]
async fn a_backup_of_a_busy_server_restores_into_an_empty_place() {
    let live = with_tools_on_the_path().await;
    let shopper = live.talkative_shopper("Wren").await;
    let folder = live.data_dir().with_file_name("Monday's backup");
    let meanwhile = async {
        let mut other = live.shopper();
        loop {
            other.call("query_order", json!({ "order_id": "SO-2" })).await;
        }
    };
    let command = ["backup", folder.to_str().unwrap()];
    let said = tokio::select! { said = live.run(&command) => said, never = meanwhile => never };

    let mut restored = TestApp::blank().await;
    assert_eq!(mode(&folder), 0o700);
    if let Some(url) = restored.env.get("WEBNAV_DATABASE_URL") {
        assert!(said.contains("does not include WEBNAV_MASTER_KEY"), "{said}");
        let dump = folder.join("webnav.dump");
        assert_eq!(mode(&dump), 0o600);
        let mut restore = tokio::process::Command::new("pg_restore");
        assert!(restore.args(["--no-owner", "--dbname", url]).arg(dump).status().await.unwrap().success());
    } else {
        assert!(said.contains("includes the generated master key"), "{said}");
        std::fs::create_dir(restored.data_dir()).unwrap();
        for name in ["master.key", "webnav.sqlite"] {
            assert_eq!([mode(&folder.join(name)), mode(&live.data_dir().join(name))], [0o600; 2]);
            std::fs::copy(folder.join(name), restored.data_dir().join(name)).unwrap();
        }
    }
    restored.set("WEBNAV_PRIVATE_ORIGINS", &live.shop.origin);
    restored.start().await;
    let mut returning = shopper.at(&restored.url);
    (returning.entries, returning.request.after) = Default::default();
    returning.resume().await;
    assert_eq!(returning.transcript(), shopper.transcript());
    returning.press("Confirm").await;
    assert_eq!(live.shop.calls("create_refund")[0].arguments["reason"], "Wren");
}

#[tokio::test]
async fn compacting_gives_back_free_space_while_the_server_runs() {
    let app = TestApp::with(TestApp::use_sqlite).await;
    let mut shopper = app.shopper_about_to_refund().await;
    app.load("CREATE TABLE gone AS SELECT hex(zeroblob(1000000)); DROP TABLE gone").await;
    let free_pages = async || app.sql("SELECT '' || freelist_count FROM pragma_freelist_count").await;
    assert_ne!(free_pages().await, ["0"]);
    app.run(&["compact"]).await;
    assert_eq!(free_pages().await, ["0"]);
    shopper.press("Confirm").await;
    assert_eq!(app.shop.calls("create_refund").len(), 1);
}

#[tokio::test]
async fn a_backup_overwrites_nothing() {
    let app = with_tools_on_the_path().await;
    let (file, folder) = (app.data_dir().with_file_name("file"), app.data_dir().with_file_name("folder"));
    std::fs::write(&file, "precious").unwrap();
    app.run(&["backup", folder.to_str().unwrap()]).await;
    for path in [&file, &folder] {
        assert!(app.refusal(&["backup", path.to_str().unwrap()]).await.contains("never overwrites"));
    }
    assert_eq!(std::fs::read_to_string(file).unwrap(), "precious");
}

#[tokio::test]
async fn a_backup_that_cannot_be_made_says_why_and_leaves_nothing() {
    let mut app = TestApp::blank().await;
    let parent = app.data_dir().with_file_name("backups");
    std::fs::create_dir(&parent).unwrap();
    let path = parent.join("today");
    let command = ["backup", path.to_str().unwrap()];
    if app.is_on_postgres() {
        app.run(&["site", "list"]).await;
        app.set("PATH", parent.to_str().unwrap());
        assert!(app.refusal(&command).await.contains("needs pg_dump on the PATH"));
    } else {
        assert!(app.refusal(&command).await.contains("there is no database at"));
        assert!(!app.data_dir().exists());
        app.run(&["site", "list"]).await;
    }
    app.set("WEBNAV_MASTER_KEY", "long enough, but not the key of this database");
    assert!(app.refusal(&command).await.contains("another master key"));
    assert_eq!(parent.read_dir().unwrap().count(), 0);
}
