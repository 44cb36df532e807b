//! A database that is not this build's, or not this key's, is refused and left alone.

use std::collections::BTreeMap;

use crate::support::{SITE, TestApp};

/// The data folder's files, byte for byte. SQLite's side files come and go with any reader.
fn files(app: &TestApp) -> BTreeMap<String, Vec<u8>> {
    let files = std::fs::read_dir(app.data_dir()).into_iter().flatten().map(Result::unwrap);
    let files =
        files.map(|file| (file.file_name().into_string().unwrap(), std::fs::read(file.path()).unwrap()));
    files.filter(|(name, bytes)| !name.ends_with("-shm") && !bytes.is_empty()).collect()
}

async fn assert_refused(app: &TestApp, cause: &str) {
    let before = (app.everything_stored().await, files(app));
    for command in [&["site", "add", SITE][..], &["serve"]] {
        let said = app.refusal(command).await;
        assert!(said.contains(cause), "{said}");
    }
    assert!(before == (app.everything_stored().await, files(app)), "something has changed");
}

/// With no site, so that there is no secret to try a key on.
async fn opened_once() -> TestApp {
    let app = TestApp::blank().await;
    app.run(&["site", "list"]).await;
    app
}

#[tokio::test]
async fn a_newer_database_is_refused() {
    let app = opened_once().await;
    app.sql("INSERT INTO migrations SELECT MAX(version) + 1, 'from the future' FROM migrations").await;
    assert_refused(&app, "a newer Webnav has written it").await;
}

#[tokio::test]
async fn a_database_from_a_build_with_another_schema_is_refused() {
    let app = opened_once().await;
    app.sql("UPDATE migrations SET checksum = 'other' WHERE version = 1").await;
    assert_refused(&app, "a different migration 1").await;
}

#[tokio::test]
async fn a_wrong_master_key_is_refused() {
    let mut app = opened_once().await;
    app.set("WEBNAV_MASTER_KEY", "long enough, but not the key of this database");
    assert_refused(&app, "another master key than the one in WEBNAV_MASTER_KEY").await;
}

#[tokio::test]
async fn a_missing_master_key_is_not_replaced_by_a_new_one() {
    let mut app = opened_once().await;
    if app.env.remove("WEBNAV_MASTER_KEY").is_some() {
        return assert_refused(&app, "needs WEBNAV_MASTER_KEY").await;
    }
    let file = app.data_dir().join("master.key");
    let key = std::fs::read_to_string(&file).unwrap();
    std::fs::remove_file(&file).unwrap();
    assert_refused(&app, "its master key is missing").await;
    std::fs::write(&file, key.to_lowercase()).unwrap();
    assert_refused(&app, "master.key. Nothing was changed").await;
    std::fs::write(&file, key.replace('\n', "\r\n")).unwrap();
    app.run(&["site", "list"]).await;
}

#[tokio::test]
async fn a_migration_that_fails_leaves_no_table_and_no_key() {
    let app = TestApp::blank().await;
    app.load("CREATE TABLE calls (of_another_program TEXT)").await;
    assert_refused(&app, "migration 1 failed").await;
    assert_eq!(app.tables().await, ["calls"]);
}

#[tokio::test]
async fn a_bad_database_address_is_named_without_its_password() {
    let mut app = TestApp::blank().await;
    app.set("WEBNAV_DATABASE_URL", "mysql://me:hunter2@database.invalid/shop");
    let said = app.refusal(&["serve"]).await;
    assert!(said.contains("postgres://USER") && !said.contains("hunter2"), "{said}");
}
